import { useMay } from "./roles";

export const PAGE_SIZE = 100;

export function Pager({
  offset,
  count,
  labels: [back, on] = ["Newer", "Older"],
  onChange,
}: {
  offset: number;
  count: number;
  labels?: [string, string];
  onChange: (offset: number) => void;
}) {
  if (!offset && count < PAGE_SIZE) return null;
  return (
    <div className="buttons">
      <button className="button" disabled={!offset} onClick={() => onChange(offset - PAGE_SIZE)}>
        {back}
      </button>
      <button
        className="button"
        disabled={count < PAGE_SIZE}
        onClick={() => onChange(offset + PAGE_SIZE)}
      >
        {on}
      </button>
    </div>
  );
}

export function Unmask({
  value,
  onChange,
}: {
  value: boolean;
  onChange: (value: boolean) => void;
}) {
  if (!useMay("admin")) return null;
  return (
    <label className="tick">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />{" "}
      Show personal values
    </label>
  );
}
