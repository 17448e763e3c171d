// The SDK as /sdk.js, which knows where its server is.

import { type ClientOptions, createClient as create } from "./index.js";

export * from "./index.js";

export const createClient = (options?: ClientOptions) =>
  create({ baseUrl: import.meta.url.replace(/\/sdk\.js.*/, ""), ...options });
