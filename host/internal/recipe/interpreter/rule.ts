// Conditions and checks.

import { patterns, type Rule, Stop, type Test } from "./program"
import { faults, type Schema } from "./schema"
import { fill, fillOrNull, fillText, type Scope } from "./template"
import { characters, equal, isObject, show } from "./value"

/** Returns a number itself, the length of text or a list, or NaN, which is within no bound. */
function measure(value: unknown): number {
  if (typeof value === "string") return characters(value)
  return Array.isArray(value) ? value.length : typeof value === "number" ? value : NaN
}

function holds(whole: unknown, part: unknown): boolean {
  if (Array.isArray(whole)) return whole.some((item) => equal(item, part))
  return typeof whole === "string" && (typeof part === "string" || typeof part === "number") && whole.includes(String(part))
}

function bound(side: string, limit: number, value: unknown): string {
  if (typeof value === "string") return `have ${side} ${limit} characters (it has ${measure(value)})`
  return Array.isArray(value) ? `have ${side} ${limit} items (it has ${value.length})` : `be ${side} ${limit} (it is ${show(value)})`
}

/** Returns whether a value passes a test, and what that asks of it, to follow "must". */
function apply(op: Test["op"], operand: unknown, value: unknown, at: string): [boolean, string] {
  switch (op) {
    case "equals":
      return [equal(value, operand), `be ${show(operand)}`]
    case "contains":
      return [holds(value, operand), `contain ${show(operand)}`]
    case "in":
      return [holds(operand, value), `${Array.isArray(operand) ? "be one of" : "be a part of"} ${show(operand)} (it is ${show(value)})`]
    case "matches":
      return [typeof value === "string" && patterns.get(operand as string)!.test(value), `match /${operand}/`]
    case "schema": {
      const found = faults(operand as Schema, value, "it")
      return [!found.length, `fit ${show(operand)}` + (found.length ? ` (${found[0]})` : "")]
    }
  }
  if (typeof operand !== "number") throw new Stop(`${op} must be a number, not ${show(operand)}`, at)
  if (op === "min") return [measure(value) >= operand, bound("at least", operand, value)]
  return [measure(value) <= operand, bound("at most", operand, value)]
}

const isEmpty = (value: unknown): boolean => !value || ((Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0)

/** Says how a rule is broken, if it is. */
export function broken(rule: Rule, scope: Scope): string | undefined {
  const value = fillOrNull(rule.value, scope)
  const unmet = rule.tests.length === 0 && isEmpty(value) ? ["not be missing, false, 0 or empty"] : []
  for (const { op, operand, not = false } of rule.tests) {
    const [passes, asked] = apply(op, fill(operand, scope), value, rule.at)
    if (passes === not) unmet.push(not ? `not ${asked}` : asked)
  }
  if (!unmet.length) return undefined
  return rule.message ? fillText(rule.message, scope) : `${rule.value.first?.[0].join(".") ?? "the value"} must ${unmet.join(" and ")}`
}
