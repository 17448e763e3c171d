import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import type { Schemas } from "../../sdk";

type Problem = Schemas["Problem"];

export const stepOf = ({ path: [section, id] }: Problem) =>
  section === "nodes" && id ? String(id) : undefined;

export function Problems({
  problems,
  onPick,
}: {
  problems: Problem[];
  onPick: (problem: Problem) => void;
}) {
  return (
    <div className="problems" role="status" aria-label="Problems">
      {problems.length === 0 && (
        <span className="good">
          <CircleCheck size={15} /> No problems
        </span>
      )}
      {problems.map((problem, index) => (
        <button
          key={index}
          className={problem.warning ? "warning" : "problem"}
          onClick={() => onPick(problem)}
        >
          {problem.warning ? <TriangleAlert size={15} /> : <CircleAlert size={15} />}
          <span>
            <b>{stepOf(problem) ?? `Line ${problem.line}`}:</b> {problem.cause} {problem.remedy}
          </span>
        </button>
      ))}
    </div>
  );
}
