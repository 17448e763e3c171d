/** The time if it is today, and otherwise the day too. */
export function moment(at: string | number): string {
  const [date, now] = [new Date(at), new Date()];
  const today = date.toDateString() === now.toDateString();
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  const day = today ? {} : ({ month: "short", day: "numeric", year } as const);
  return date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
