// The keywords of JSON Schema 2020-12 that ../schema.go lets through.

import { patterns } from "./program"
import { characters, equal, isObject, show } from "./value"

export interface Schema {
  $ref?: string
  $defs?: Record<string, Part>
  type?: string | string[]
  enum?: unknown[]
  const?: unknown
  allOf?: Part[]
  anyOf?: Part[]
  oneOf?: Part[]
  not?: Part

  minimum?: number
  maximum?: number
  exclusiveMinimum?: number
  exclusiveMaximum?: number

  minLength?: number
  maxLength?: number
  pattern?: string

  prefixItems?: Part[]
  items?: Part
  minItems?: number
  maxItems?: number
  uniqueItems?: boolean

  properties?: Record<string, Part>
  additionalProperties?: Part
  required?: string[]
  minProperties?: number
  maxProperties?: number
}

type Part = Schema | boolean

const typeOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value)

/** Says how a value that is known as name breaks a schema, in words for a model. */
export function faults(schema: Schema, value: unknown, name: string): string[] {
  const checker = new Checker(schema)
  checker.check(schema, value, name)
  return checker.faults
}

class Checker {
  readonly faults: string[] = []

  constructor(private readonly root: Schema) {}

  check(schema: Part, value: unknown, name: string): void {
    if (typeof schema === "boolean") return this.must(schema, name, "be left out")
    if (schema.$ref) this.check(schema.$ref === "#" ? this.root : this.root.$defs![schema.$ref.slice("#/$defs/".length)], value, name)
    if (schema.type) {
      const types = [schema.type].flat()
      const fits = types.includes(typeOf(value)) || (types.includes("integer") && Number.isInteger(value))
      if (!fits) return this.must(false, name, `be of type ${types.join(" or ")}, not ${typeOf(value)}`)
    }
    if (schema.enum?.every((each) => !equal(each, value))) this.must(false, name, `be one of ${show(schema.enum)}, not ${show(value)}`)
    if ("const" in schema && !equal(schema.const, value)) this.must(false, name, `be ${show(schema.const)}`)
    this.combined(schema, value, name)
    if (typeof value === "number") this.number(schema, value, name)
    else if (typeof value === "string") this.text(schema, value, name)
    else if (Array.isArray(value)) this.list(schema, value, name)
    else if (isObject(value)) this.object(schema, value, name)
  }

  private must(holds: boolean, name: string, what: string): void {
    if (!holds) this.faults.push(`${name} must ${what}`)
  }

  private combined(schema: Schema, value: unknown, name: string): void {
    const firstFault = (part: Part): string | undefined => {
      const apart = new Checker(this.root)
      apart.check(part, value, name)
      return apart.faults[0]
    }
    schema.allOf?.forEach((part) => this.check(part, value, name))
    if (schema.not !== undefined && !firstFault(schema.not)) this.must(false, name, `not fit ${show(schema.not)}`)
    for (const [parts, most] of [[schema.anyOf, Infinity], [schema.oneOf, 1]] as const) {
      if (!parts) continue
      const found = parts.map(firstFault)
      const fitting = found.filter((fault) => !fault).length
      if (fitting === 0) this.faults.push(found.join(", or "))
      this.must(fitting <= most, name, `fit only one of the alternatives, not ${fitting}`)
    }
  }

  private between(count: number, min = 0, max = Infinity, name: string, unit: string): void {
    if (count < min) this.must(false, name, `have at least ${min} ${unit}, not ${count}`)
    if (count > max) this.must(false, name, `have at most ${max} ${unit}, not ${count}`)
  }

  private number(schema: Schema, value: number, name: string): void {
    const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = schema
    if (value < minimum) this.must(false, name, `be at least ${minimum}, not ${value}`)
    if (value > maximum) this.must(false, name, `be at most ${maximum}, not ${value}`)
    if (value <= exclusiveMinimum) this.must(false, name, `be over ${exclusiveMinimum}, not ${value}`)
    if (value >= exclusiveMaximum) this.must(false, name, `be under ${exclusiveMaximum}, not ${value}`)
  }

  private text(schema: Schema, value: string, name: string): void {
    this.between(characters(value), schema.minLength, schema.maxLength, name, "characters")
    if (schema.pattern !== undefined) this.must(patterns.get(schema.pattern)!.test(value), name, `match /${schema.pattern}/`)
  }

  private list(schema: Schema, value: unknown[], name: string): void {
    this.between(value.length, schema.minItems, schema.maxItems, name, "items")
    if (schema.uniqueItems) this.must(value.every((item, i) => value.findIndex((other) => equal(item, other)) === i), name, "have no item twice")
    value.forEach((item, i) => this.check(schema.prefixItems?.[i] ?? schema.items ?? true, item, `${name}.${i}`))
  }

  private object(schema: Schema, value: Record<string, unknown>, name: string): void {
    const { properties = {}, additionalProperties = true, required = [] } = schema
    const keys = Object.keys(value)
    this.between(keys.length, schema.minProperties, schema.maxProperties, name, "keys")
    for (const key of required) if (!Object.hasOwn(value, key)) this.must(false, name, `have the key ${show(key)}`)
    for (const key of keys) this.check(Object.hasOwn(properties, key) ? properties[key] : additionalProperties, value[key], `${name}.${key}`)
  }
}
