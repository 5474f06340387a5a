// The web's globals that QuickJS lacks. It has its own atob, btoa, DOMException,
// performance and queueMicrotask.

import { AbortController, AbortSignal } from "./abort";
import { structuredClone } from "./clone";
import { console } from "./console";
import { crypto } from "./crypto";
import { TextDecoder, TextEncoder } from "./encoding";
import { fetch, Headers, Request, Response } from "./fetch";
import { URLSearchParams } from "./params";
import { clearTimer, setInterval, setTimeout } from "./timers";
import { URL } from "./url";

const classes = { AbortController, AbortSignal, Headers, Request, Response, TextDecoder, TextEncoder, URL, URLSearchParams };

// The type holds these to what sdk/airlock.d.ts promises.
const globals: Partial<typeof globalThis> = {
  ...classes,
  clearInterval: clearTimer,
  clearTimeout: clearTimer,
  console,
  crypto,
  fetch,
  self: globalThis,
  setInterval,
  setTimeout,
  structuredClone,
};

export function install(): void {
  for (const [name, type] of Object.entries(classes)) {
    Object.defineProperty(type, "name", { value: name }); // the bundler renames classes
    Object.defineProperty(type.prototype, Symbol.toStringTag, { value: name, configurable: true });
  }
  Object.assign(globalThis, globals);
}
