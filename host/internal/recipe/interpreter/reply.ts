// Reads what a model wrote.

import { faults, type Schema } from "./schema"

/** A reply's value, and what is wrong with it. */
export interface Reading {
  value?: unknown
  problems: string[]
}

/** Takes off the reasoning that local models put before their answer. */
export const answerOf = (text: string): string => text.replace(/^\s*<think>[^]*?<\/think>/, "").trim()

/** Returns the place after the bracket that closes the one at start, or -1. */
function closing(text: string, start: number): number {
  const tokens = /"(?:[^"\\\n]|\\.)*"|[{}[\]]/g
  tokens.lastIndex = start
  for (let depth = 0, token; (token = tokens.exec(text)); ) {
    if ("{[".includes(token[0])) depth++
    else if ("}]".includes(token[0]) && --depth === 0) return tokens.lastIndex
  }
  return -1
}

/** Returns the outermost objects and lists amid prose. No piece of a broken one counts. */
function bracketed(text: string): string[] {
  const [found, opening] = [[] as string[], /[{[]/g]
  for (let open; (open = opening.exec(text)); ) {
    const end = closing(text, open.index)
    if (end > 0) found.push(text.slice(open.index, (opening.lastIndex = end)))
    else if (/^.\s*["{[]/.test(text.slice(open.index))) return [...found, text.slice(open.index)]
  }
  return found
}

function parse(text: string): unknown {
  return JSON.parse(text, (_, value) => {
    if (typeof value === "number" && !isFinite(value)) throw new RangeError("a number is too large")
    return value
  })
}

function read(text: string, schema: Schema): Reading {
  try {
    const value = parse(text)
    return { value, problems: faults(schema, value, "reply") }
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error
    return { problems: [`the reply must be JSON (${error.message})`] }
  }
}

const takesText = (schema: Schema): boolean => schema.type === "string" || !!schema.enum?.every((each) => typeof each === "string")

/**
 * Finds the JSON in a reply: all of it, else that in code fences, else that amid
 * prose. Of several that fit, the last counts, since a correction follows its draft.
 */
export function readJSON(text: string, schema: Schema): Reading {
  const whole = read(text, schema)
  const bare = whole.problems.length > 0 && typeof whole.value !== "string" && !text.startsWith("```")
  if (bare && takesText(schema)) return { value: text, problems: faults(schema, text, "reply") } // it needs no quotes
  if ("value" in whole) return whole
  const fenced = [...text.matchAll(/```[\w-]*\s([^]*?)```/g)].map((fence) => fence[1])
  const pieces = [...bracketed(text), ...fenced]
  const readings = pieces.map((piece) => read(piece, schema))
  const longest = pieces.reduce((best, piece, i) => (piece.trim().length > pieces[best].trim().length ? i : best), 0)
  return readings.findLast((reading) => !reading.problems.length) ?? readings[longest] ?? { problems: ["the reply must be JSON"] }
}
