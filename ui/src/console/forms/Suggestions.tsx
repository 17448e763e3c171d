/** For the `list` of an input. */
export function Suggestions({ id, values }: { id: string; values?: string[] }) {
  if (!values) return null;
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}
