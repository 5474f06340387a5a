// Fills in templates. Values are only ever copied, so none is read as a template.

import type { Host } from "airlock"
import { Stop, type Template } from "./program"
import { asText, clip, isObject } from "./value"

/** What templates can refer to. */
export interface Scope {
  host: Host
  args: unknown
  params: unknown
  steps: Record<string, unknown>
  item?: unknown
  reply?: unknown
}

/** Returns the value under a key or an index, and never one that is inherited. */
function under(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return /^\d+$/.test(key) ? value[Number(key)] : undefined
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined
}

function follow(path: string[], scope: Scope): unknown {
  return path[0] === "config" ? scope.host.config(path[1]) : path.reduce(under, scope)
}

function choose(template: Template, scope: Scope): unknown {
  let value
  for (const path of template.first!) value ??= follow(path, scope)
  return "default" in template ? (value ?? template.default) : value
}

function whyMissing(path: string[], scope: Scope): string {
  if (path[0] === "config") return "the tool's config has no such key"
  if (path[0] === "steps" && !Object.hasOwn(scope.steps, path[1])) return "that step was skipped"
  const known = path.slice(0, path.findIndex((_, i) => follow(path.slice(0, i + 1), scope) === undefined))
  const [name, value] = [known.join("."), follow(known, scope)]
  if (Array.isArray(value)) return `${name} is a list of ${value.length}`
  if (isObject(value)) return `${name} has ${clip(Object.keys(value).join(", "), 200) || "no keys"}`
  if (typeof value === "string") return `${name} is text` + (known.length === 2 && path[0] === "steps" || name === "reply" ? ", and a reply is JSON only in a step with a schema" : "")
  return `${name} is ${value}`
}

export function fill(template: Template, scope: Scope): unknown {
  if (template.text) return template.text.map((part) => fillText(part, scope)).join("")
  if (template.list) return template.list.map((item) => fill(item, scope))
  if (template.object) return Object.fromEntries(template.object.map(({ key, value }) => [key, fill(value, scope)]))
  if (!template.first) return template.value
  const value = choose(template, scope)
  if (value !== undefined) return value
  const path = template.first.at(-1)!
  throw new Stop(`there is no ${path.join(".")}: ${whyMissing(path, scope)}. If it is optional, give a default after ??`, template.at)
}

export const fillText = (template: Template, scope: Scope): string => asText(fill(template, scope))

/** Is fill for the value that a rule tests, which is null if it is missing. */
export function fillOrNull(template: Template, scope: Scope): unknown {
  return template.first ? (choose(template, scope) ?? null) : fill(template, scope)
}
