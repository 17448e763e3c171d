import { useFolded } from "../../../conversation/useFolded";
import type { Fields, Path } from "../../forms/schema";
import { expressionFor } from "./samples";

const KEYS_AT_FIRST = 25;
const OPEN_LEVELS = 4;

interface Props {
  values: Fields | unknown[];
  at?: Path;
  onPick: (at: Path, value: unknown) => void;
}

/** JSON, with every key a button. A list shows its first item, since the others are like it. */
export function ValueTree({ values, at = [], onPick }: Props) {
  const isList = Array.isArray(values);
  const entries: [string | number, unknown][] = isList
    ? [...values.entries()].slice(0, 200)
    : Object.entries(values);
  const [shown, unfold] = useFolded(entries, isList ? 1 : KEYS_AT_FIRST);
  return (
    <ul className="value-tree">
      {shown.map(([key, value]) => {
        const here = [...at, key];
        const inner = value && typeof value === "object" ? (value as Props["values"]) : undefined;
        const tree = inner && <ValueTree values={inner} at={here} onPick={onPick} />;
        return (
          <li key={key}>
            <button
              type="button"

              onClick={() => onPick(here, value)}
            >
              <span className="unseen">Pick {expressionFor(here)}: </span>
              <b>{key}</b>
              <span>
                {Array.isArray(value)
                  ? `a list of ${value.length}`
                  : inner
                    ? ""
                    : JSON.stringify(value).slice(0, 200)}
              </span>
            </button>
            {!tree || here.length < OPEN_LEVELS ? (
              tree
            ) : (
              <details>
                <summary>More</summary>
                {tree}
              </details>
            )}
          </li>
        );
      })}
      {unfold && <li>{unfold}</li>}
    </ul>
  );
}
