// Leads from a stack trace of the bundle back to the author's files.

import { native } from "./native"

/** For each line of the bundle, runs of three numbers: from this column on, that file and line. */
interface Lines {
  files: string[]
  lines: number[][]
}

let table: Lines | undefined // fetched at the first error, so that other calls do not pay for it

function place(line: number, column: number): string | undefined {
  table ??= JSON.parse(native.config("airlock:js/lines")!) as Lines
  const runs = table.lines[line - 1]
  if (!runs?.length) return undefined
  let i = 0
  while (runs[i + 3] < column) i += 3
  return `${table.files[runs[i + 1]]}:${runs[i + 2]}`
}

/** Lists the author's frames of an error's stack, each on a line after a line break. */
export function frames(error: Error): string {
  const found = new Set<string>() // a recursion is told once
  for (const [, name, line, column] of String(error.stack).matchAll(/^ +at (?:(.*) \()?<bundle>:(\d+):(\d+)/gm)) {
    const where = place(+line, +column)
    if (where) found.add(!name || name[0] === "<" || name.endsWith("_default") ? `\n    at ${where}` : `\n    at ${name} (${where})`)
  }
  return [...found].join("")
}
