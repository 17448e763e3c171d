import { useSearchParams } from "react-router";

/** State that lives in the address, so that it can be linked to and gone back to. */
export function useParameter(name: string, usual = "") {
  const [parameters, setParameters] = useSearchParams();
  function set(value: string) {
    const changed = new URLSearchParams(parameters);
    if (value === usual) changed.delete(name);
    else changed.set(name, value);
    setParameters(changed);
  }
  return [parameters.get(name) ?? usual, set] as const;
}
