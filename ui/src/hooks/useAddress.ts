import { useEffect, useState } from "react";

export interface Address {
  agent: string | null;
  conversation: string | null;
}

function read(): Address {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { agent: fields.get("agent"), conversation: fields.get("conversation") };
}

function write({ agent, conversation }: Address): string {
  const fields = new URLSearchParams({
    ...(agent && { agent }),
    ...(conversation && { conversation }),
  });
  return `#${fields}`;
}

/**
 * Keeps the conversation in the address's fragment, so that reloading and going back find it, and
 * no server log does. `visit` changes whenever another conversation should be shown.
 */
export function useAddress() {
  const [current, setCurrent] = useState(() => ({ ...read(), visit: 0 }));

  useEffect(() => {
    const follow = () => setCurrent(({ visit }) => ({ ...read(), visit: visit + 1 }));
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);

  return {
    ...current,
    remember: (address: Address) => history.replaceState(null, "", write(address)),
    begin: (agent: string) => {
      history.pushState(null, "", write({ agent, conversation: null }));
      setCurrent(({ visit }) => ({ agent, conversation: null, visit: visit + 1 }));
    },
  };
}
