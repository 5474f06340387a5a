// The console, which writes to the call's trace. Values look much as they do in
// Node, but stay on one line.

import { native } from "./native";
import { frames } from "./stack";

const maxDepth = 4;
const maxItems = 100;

function quote(text: string): string {
  const json = JSON.stringify(text);
  return text.includes("'") ? json : `'${json.slice(1, -1).replaceAll('\\"', '"')}'`;
}

/** Shows a value that lies inside `parents`. */
function inspect(value: unknown, parents: object[] = []): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return value.name ? `[Function: ${value.name}]` : "[Function (anonymous)]";
  if (typeof value !== "object" || !value) return Object.is(value, -0) ? "-0" : String(value);
  if (parents.includes(value)) return "[Circular]";
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value instanceof RegExp || value instanceof URL) return `${value}`;

  const name = value.constructor?.name || "Object";
  if (parents.length > maxDepth) return `[${name}]`;
  const show = (inner: unknown) => inspect(inner, [...parents, value]);
  if (value instanceof Error) {
    const extra = properties(value, show);
    if (value.cause !== undefined && !Object.keys(value).includes("cause")) extra.push(`[cause]: ${show(value.cause)}`);
    return `${value}${extra.length ? ` ${enclose(extra)}` : ""}${parents.length ? "" : frames(value)}`;
  }
  if (Array.isArray(value)) return enclose(first(value, show), "[]");
  if (value instanceof Set) return `${name}(${value.size}) ${enclose(first(value, show))}`;
  if (value instanceof Map || value instanceof Headers || value instanceof URLSearchParams) {
    const entries = first<unknown[]>(value, (entry) => entry.map(show).join(" => "));
    return `${name}${value instanceof Map ? `(${value.size})` : ""} ${enclose(entries)}`;
  }
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) {
    return `${name}(${(value as Uint8Array).length}) ${enclose(first(value as Uint8Array, show), "[]")}`;
  }
  return (name === "Object" ? "" : `${name} `) + enclose(properties(value, show));
}

/** Shows an object's own properties, without running its getters. */
function properties(object: object, show: (value: unknown) => string): string[] {
  return first(Object.keys(object), (key) => {
    const { get, value } = Object.getOwnPropertyDescriptor(object, key)!;
    return `${/^[a-z_]\w*$/i.test(key) ? key : quote(key)}: ${get ? "[Getter]" : show(value)}`;
  });
}

function first<T>(items: Iterable<T>, show: (item: T) => string): string[] {
  const shown: string[] = [];
  for (const item of items) {
    if (shown.length === maxItems) return [...shown, "..."];
    shown.push(show(item));
  }
  return shown;
}

function enclose(items: string[], brackets = "{}"): string {
  return items.length ? `${brackets[0]} ${items.join(", ")} ${brackets[1]}` : brackets;
}

const plain = (value: unknown) => (typeof value === "string" ? value : inspect(value));

const specifiers: Record<string, (value: any) => string> = {
  s: plain,
  d: (value) => inspect(typeof value === "bigint" ? value : Number(value)),
  i: (value) => inspect(typeof value === "bigint" ? value : parseInt(value)),
  f: (value) => inspect(parseFloat(value)),
  j: (value) => JSON.stringify(value),
  o: inspect,
  O: inspect,
  c: () => "",
};

function format(values: unknown[]): string {
  if (typeof values[0] === "string" && values.length > 1) {
    values[0] = values[0].replace(/%([sdifjoOc%])/g, (whole, letter: string) => {
      if (letter === "%") return letter;
      return values.length > 1 ? specifiers[letter](values.splice(1, 1)[0]) : whole;
    });
  }
  return values.map(plain).join(" ");
}

function logger(level: Parameters<typeof native.log>[0]) {
  return (...values: unknown[]) => native.log(level, format(values));
}

const [debug, info, warn, error] = (["debug", "info", "warn", "error"] as const).map(logger);
const started = new Map<string, number>();

export const console: Console = {
  debug,
  info,
  warn,
  error,
  log: info,
  trace: debug,
  dir: (value) => info(inspect(value)),
  table: (rows) => info(rows),
  assert(holds, ...values) {
    if (!holds) error(values.length ? `Assertion failed: ${format(values)}` : "Assertion failed");
  },
  time: (label = "default") => void started.set(label, native.monotonic()),
  timeEnd(label = "default") {
    const start = started.get(label);
    if (start === undefined) return warn(`no console.time is running for ${quote(label)}`);
    started.delete(label);
    info(`${label}: ${(native.monotonic() - start).toFixed(3)}ms`);
  },
};
