import { type ReactNode, useState } from "react";
import { Empty } from "./layout";

type Plain = string | number | null | undefined;

/** A value; or a value to sort by, and how to show the row. */
export type Column<Row> =
  ((row: Row) => Plain) | [sortBy: ((row: Row) => Plain) | null, show: (row: Row) => ReactNode];

interface Props<Row> {
  rows: Row[];
  columns: Record<string, Column<Row>>;
  empty: ReactNode;
}

export function Table<Row>({ rows, columns, empty }: Props<Row>) {
  const [order, setOrder] = useState<{ by: string; sign: number }>();
  if (!rows.length) return <Empty>{empty}</Empty>;
  const parts = Object.entries(columns).map(([name, column]) => {
    const [value, show] = Array.isArray(column)
      ? column
      : [column, (row: Row) => column(row)?.toLocaleString() ?? "–"];
    return { name, value, show };
  });
  const value = parts.find(({ name }) => name === order?.by)?.value;
  const sorted =
    order && value ? rows.toSorted((a, b) => compare(value(a), value(b)) * order.sign) : rows;
  return (
    <div className="grid" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {parts.map(({ name, value }) => (
              <th
                key={name}
                aria-sort={
                  order?.by === name ? (order.sign > 0 ? "ascending" : "descending") : undefined
                }
              >
                {value ? (
                  <button
                    onClick={() =>
                      setOrder({ by: name, sign: order?.by === name ? -order.sign : 1 })
                    }
                  >
                    {name}
                  </button>
                ) : (
                  <span className={name === "Actions" ? "unseen" : undefined}>{name}</span>
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted.map((row, index) => (
            <tr key={index}>
              {parts.map(({ name, show }) => (
                <td key={name}>{show(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function compare(a: Plain, b: Plain): number {
  // A blank is less than any value.
  if (a == null) return b == null ? 0 : -1;
  if (b == null) return 1;
  return typeof a === "number" && typeof b === "number"
    ? a - b
    : String(a).localeCompare(String(b));
}
