// A checked recipe, as ../program.go writes it, and what its parts share.

import type { Schema } from "./schema"

export interface Program {
  params?: object
  steps: Step[]
  result?: Template
  patterns: Record<string, string>
}

export interface Step {
  name: string
  at: string
  if?: Rule[]
  for_each?: Template
  schema?: Schema
  check?: Rule[]
  retries: number
  error?: Template

  tool?: string
  args?: Template

  prompt?: Template
  system?: Template
  model: string
  escalate?: string[]
  temperature?: number
  max_tokens?: number
  reflect?: Template
  critic?: { model?: string; prompt: Template }
}

export interface Rule {
  at: string
  value: Template
  message?: Template
  tests: Test[]
}

export interface Test {
  op: "equals" | "in" | "contains" | "matches" | "min" | "max" | "schema"
  operand: Template
  not?: boolean
}

export interface Template {
  value?: unknown
  text?: Template[]
  list?: Template[]
  object?: { key: string; value: Template }[]
  first?: string[][]
  default?: unknown
  at?: string
}

/** Ends the call. Without a place of its own, it is blamed on its step. */
export class Stop {
  constructor(
    readonly why: string,
    readonly at?: string,
  ) {}
}

/** The program's regular expressions, by what the recipe says. */
export const patterns = new Map<string, RegExp>()
