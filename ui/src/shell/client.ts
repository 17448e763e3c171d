import { createClient } from "../sdk";

// From the page's own address, so that it also works under a path of a proxy.
const baseUrl = new URL(".", location.href).href;

export const client = createClient({ baseUrl, session: true, pauseWhenHidden: true });
