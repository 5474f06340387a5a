// Runs a recipe's steps in order.

import type { Tool } from "airlock"
import { askModels, callTool } from "./attempt"
import { patterns, type Program, type Step, Stop } from "./program"
import { broken } from "./rule"
import { fill, fillText, type Scope } from "./template"
import { clip, show } from "./value"

const MAX_ITEMS = 100
/** Of one result's JSON. All of a recipe's steps then fit in what a trace may hold. */
const MAX_TRACED = 10_000

export function load(program: Program): Tool<unknown> {
  for (const [pattern, source] of Object.entries(program.patterns)) patterns.set(pattern, new RegExp(source, "u"))
  return (args, host) => {
    const scope: Scope = { host, args, params: program.params ?? {}, steps: Object.create(null) }
    let last: unknown = null
    for (const step of program.steps) {
      blaming(step.at, `step ${step.name}`, () => {
        if (applies(step, scope)) last = scope.steps[step.name] = traced(step, scope)
      })
    }
    const { result } = program
    return result ? blaming("", "result", () => fill(result, scope)) : last
  }
}

/** Words a failure by the recipe's own line, and leaves out the interpreter's. */
function blaming<Result>(at: string, what: string, run: () => Result): Result {
  try {
    return run()
  } catch (thrown) {
    const stop = thrown instanceof Stop ? thrown : new Stop(String(thrown))
    const message = [stop.at ?? at, what, stop.why].filter(Boolean).join(": ")
    throw Object.assign(new Error(message), { name: "", stack: "" })
  }
}

function applies(step: Step, scope: Scope): boolean {
  const unmet = step.if?.find((rule) => broken(rule, scope) !== undefined)
  if (unmet) scope.host.log(`${step.name}: skipped by the condition at ${unmet.at}`)
  return !unmet
}

function traced(step: Step, scope: Scope): unknown {
  const result = step.for_each ? runEach(step, scope) : runOnce(step, scope)
  const json = JSON.stringify(result)
  scope.host.step(step.name, json.length > MAX_TRACED ? clip(json, MAX_TRACED) : result)
  return result
}

function runOnce(step: Step, scope: Scope): unknown {
  if (step.prompt) return askModels(step, scope)
  if (step.tool) return callTool(step, scope)
  throw new Stop(fillText(step.error!, scope))
}

function runEach(step: Step, scope: Scope): unknown[] {
  const items = fill(step.for_each!, scope)
  if (!Array.isArray(items)) throw new Stop(`for_each must be a list, not ${show(items)}`)
  if (items.length > MAX_ITEMS) throw new Stop(`for_each has ${items.length} items, over the limit of ${MAX_ITEMS}`)
  return items.map((item, i) => {
    try {
      return runOnce(step, { ...scope, item })
    } catch (thrown) {
      throw thrown instanceof Stop ? new Stop(`item ${i}: ${thrown.why}`, thrown.at) : thrown
    }
  })
}
