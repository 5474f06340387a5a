// JSON values.

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

export function equal(a: unknown, b: unknown): boolean {
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => equal(item, b[i]))
  if (!isObject(a) || !isObject(b)) return a === b
  const keys = Object.keys(a)
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]))
}

/** Counts characters, where length counts the halves of some. */
export const characters = (text: string): number => text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, ".").length

export const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value))

export const clip = (text: string, length: number): string => (text.length > length ? text.slice(0, length).toWellFormed() + "…" : text)

/** Quotes a value in a message. */
export const show = (value: unknown): string => clip(JSON.stringify(value), 200)
