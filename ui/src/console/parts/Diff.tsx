import { diffLines } from "diff";
import { Empty } from "./layout";

export function Diff({ before, after }: { before: string; after: string }) {
  if (before === after) return <Empty>There is no difference.</Empty>;
  return (
    <pre className="diff" tabIndex={0}>
      {diffLines(before, after).map(({ added, removed, value }, index) => {
        const [Tag, sign] = added
          ? (["ins", "+"] as const)
          : removed
            ? (["del", "−"] as const)
            : (["span", " "] as const);
        return <Tag key={index}>{value.replace(/\n$/, "").replace(/^/gm, `${sign} `)}</Tag>;
      })}
    </pre>
  );
}
