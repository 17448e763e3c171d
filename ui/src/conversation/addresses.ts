/** A flow's address as a page may use it. A path is on the chat's server, not on the widget's host. */
export function resolved(address: string | null | undefined, baseUrl: string): string | undefined {
  if (!address) return undefined;
  if (/^\/[^/\\\s]/.test(address)) return baseUrl + address;
  return /^(https?:\/\/|mailto:|tel:)/i.test(address) ? address : undefined;
}

/** The last part of its path, if that looks like the name of a file. */
export function fileNameIn(address: string): string | undefined {
  const name = /^[^?#]*\/\/[^?#]*\/([^/?#]+\.\w{1,8})(?:[?#]|$)/.exec(address)?.[1];
  try {
    return name && decodeURIComponent(name);
  } catch {
    return name;
  }
}
