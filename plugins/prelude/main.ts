// Loads the script, before the snapshot, and serves each call of it.

import { install } from "./globals"
import { host } from "./host"
import { frames } from "./stack"
import { configBlock, context, decode, storeText, sys, take, withText } from "./sys"
import { runNextTimer } from "./timers"
import { transfer } from "./wasi"

const { parse, stringify } = JSON

/** A way of failing that needs no stack trace. */
class Misuse {
  constructor(readonly message: string) {}
}

// Math.random is seeded at its first use in each call. A script that uses it as it
// loads thus draws from the host, which then knows not to reuse that snapshot.
const RANDOM_STATE = 280 // its offset in QuickJS's context
const nextRandom = Math.random
let seeded = false
Math.random = function random() {
  if (!seeded) sys.random_get(context + RANDOM_STATE, 8)
  seeded = true
  return nextRandom()
}

function runJobs(): void {
  for (let status; (status = sys.qjs_execute_pending_job()); ) {
    if (status < 0) throw sys.JS_GetException(context)
  }
}

/** Runs jobs and timers until the value, if it is a promise, has settled. */
function settle(value: any, what: string): any {
  let outcome: (() => unknown) | undefined
  if (typeof value?.then === "function") {
    value.then(
      (result: unknown) => (outcome ??= () => result),
      (error: unknown) => (outcome ??= () => { throw error }),
    )
  } else {
    outcome = () => value
  }
  for (runJobs(); !outcome; runJobs()) {
    if (!runNextTimer()) throw new Misuse(`${what} a promise that never settles: nothing is left that could resolve it`)
  }
  return outcome()
}

function readInput(): unknown {
  const bytes = new Uint8Array(sys.input_length())
  if (bytes.length === 0) return {}
  transfer("read", 0, bytes, "the input")
  try {
    return parse(decode(bytes))
  } catch (error) {
    throw error instanceof SyntaxError ? new Misuse(`the input is not JSON: ${error.message}`) : error
  }
}

function toJSON(result: unknown): string {
  if (result === undefined) throw new Misuse("the result is undefined: return a value, or null")
  if (typeof result === "number" && !isFinite(result)) throw new Misuse(`the result is ${result}, which is not JSON`)
  if (result instanceof Map || result instanceof Set) throw new Misuse("the result is a Map or Set, which is not JSON: return an object or array")
  let json
  try {
    json = stringify(result)
  } catch (error) {
    throw error instanceof TypeError ? new Misuse(`the result is not JSON: ${error.message}`) : error
  }
  if (json === undefined) throw new Misuse(`the result is a ${typeof result}, which is not JSON`)
  return json
}

const setOutput = (at: number, size: number) => sys.output_set(sys.store(at, size), size)

function describe(thrown: unknown): string {
  if (thrown instanceof Misuse) return thrown.message
  if (thrown instanceof Error) return String(thrown).slice(0, 3000) + frames(thrown)
  return `it threw ${(typeof thrown === "object" && stringify(thrown)) || String(thrown)}`
}

function fail(thrown: unknown): void {
  sys.error_set(storeText(describe(thrown) || "it threw an empty error"))
}

/** Leaves the heap so that a small call neither collects garbage nor grows the memory. */
function tidy(): void {
  const ROOM = 1 << 20
  sys.qjs_run_gc()
  const room = sys.wasm_malloc(ROOM)
  sys.wasm_free(room)
  sys.qjs_set_gc_threshold(room + ROOM) // the heap holds less than its top address
}

function load(): void {
  Object.assign(Error, { stackTraceLimit: 32 }) // enough to lead out of a package, to the author's code
  install()
  const { default: plugin } = settle(take(configBlock("airlock:js/code"), sys.evaluate), "the script awaits")
  if (typeof plugin !== "function") {
    throw new Misuse("the default export is not a function: write export default (args, host) => result")
  }
  sys.serve(() => {
    seeded = false
    try {
      withText(toJSON(settle(plugin(readInput(), host), "the result is")), setOutput)
    } catch (thrown) {
      fail(thrown)
    }
  })
  tidy()
}

try {
  load()
} catch (thrown) {
  fail(thrown)
}
