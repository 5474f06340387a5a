// What the host offers, as plain synchronous functions. A failure throws an Error
// whose code is "denied", an errno name such as "ENOENT", or "plugin_error".

import { configBlock, decode, encode, failure, storeBytes, storeText, sys, takeBytes, takeText } from "./sys"
import { listDir, mkdir, monotonic, random, readFile, remove, rename, sleep, stat, writeFile } from "./wasi"

type Headers = Record<string, string>

const config = (key: string) => takeText(configBlock(key))

/** Throws if the latest HTTP, state, model or tool operation failed. */
function checkLatest(): void {
  const error = config("airlock:error")
  if (error === undefined) return
  const colon = error.indexOf(": ")
  throw failure(error.slice(0, colon), error.slice(colon + 2))
}

export const native = {
  log(level: "debug" | "info" | "warn" | "error", text: string): void {
    sys["log_" + level](storeText(text))
  },

  step(name: string, json: string): void {
    sys.step(storeText(name), storeText(json))
  },

  getVar(key: string): Uint8Array | undefined {
    const value = takeBytes(sys.var_get(storeText(key)))
    checkLatest()
    return value
  },

  /** An empty value deletes the key, as undefined does. */
  setVar(key: string, value: Uint8Array | undefined): void {
    sys.var_set(storeText(key), storeBytes(value))
    checkLatest()
  },

  http(r: { method: string; url: string; headers: Headers; body?: Uint8Array }): { status: number; headers: Headers; body: Uint8Array } {
    const head = JSON.stringify({ method: r.method, url: r.url, headers: r.headers, catch: true })
    const body = takeBytes(sys.http_request(storeText(head), storeBytes(r.body))) ?? new Uint8Array(0)
    checkLatest()
    return { status: sys.http_status_code(), headers: JSON.parse(takeText(sys.http_headers()) ?? "{}"), body }
  },

  /** Asks a model or tool. The body and the reply are JSON. */
  ask(op: "complete" | "embed" | "call_tool", name: string, body: string): string | undefined {
    const reply = takeText(sys[op](storeText(name), storeText(body)))
    checkLatest()
    return reply
  },

  config,
  readFile, writeFile, listDir, stat, mkdir, remove, rename,
  random, monotonic, sleep,
  encode, decode,
}
