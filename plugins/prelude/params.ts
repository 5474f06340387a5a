// URLSearchParams, and what it shares with Headers.

import { percentDecode, percentEncode, unsafe } from "./percent";

export type Pair = [name: string, value: string];

/** Reads the names and values from a list of pairs, or from an object. */
export function pairsOf(init: PairsInit): Pair[] {
  if (typeof init !== "object") throw new TypeError("expected an object or a list of [name, value] pairs");
  return Array.from(Symbol.iterator in init ? init : Object.entries(init), (item) => {
    const pair = typeof item === "object" ? [...item] : [];
    if (pair.length !== 2) throw new TypeError("each item must be a [name, value] pair");
    return pair as Pair;
  });
}

export const byName = ([a]: Pair, [b]: Pair) => (a < b ? -1 : +(a > b));

/** The ways to iterate over names and values. */
export abstract class Pairs {
  abstract entries(): IterableIterator<Pair>;

  [Symbol.iterator]() {
    return this.entries();
  }

  *keys() {
    for (const [name] of this) yield name;
  }

  *values() {
    for (const [, value] of this) yield value;
  }

  forEach(visit: (value: string, name: string, parent: this) => void, thisArg?: unknown): void {
    for (const [name, value] of this) visit.call(thisArg, value, name, this);
  }
}

const text = (value: string) => `${value}`.toWellFormed();

function parse(query: string): Pair[] {
  return query.replace(/^\?/, "").replaceAll("+", " ").split("&").filter(Boolean).map((field) => {
    const [name, ...value] = field.split("=");
    return [percentDecode(name), percentDecode(value.join("="))];
  });
}

/** Fills `params` from a URL's query, and has it report each later change. */
export let bind: (params: URLSearchParams, query: string, changed: (query: string) => void) => void;

export class URLSearchParams extends Pairs {
  #pairs: Pair[];
  #changed?: (query: string) => void;

  static {
    bind = (params, query, changed) => {
      params.#pairs = parse(query);
      params.#changed = changed;
    };
  }

  constructor(init?: string | PairsInit) {
    super();
    this.#pairs = init && typeof init === "object" ? pairsOf(init).map((pair) => pair.map(text) as Pair) : parse(text(init ?? ""));
  }

  #update(pairs: Pair[]): void {
    this.#pairs = pairs;
    this.#changed?.(`${this}`);
  }

  #matching(name: string, value?: string): (pair: Pair) => boolean {
    name = text(name);
    return (pair) => pair[0] === name && (value === undefined || pair[1] === text(value));
  }

  get size(): number {
    return this.#pairs.length;
  }

  get(name: string): string | null {
    return this.#pairs.find(this.#matching(name))?.[1] ?? null;
  }

  getAll(name: string): string[] {
    return this.#pairs.filter(this.#matching(name)).map((pair) => pair[1]);
  }

  has(name: string, value?: string): boolean {
    return this.#pairs.some(this.#matching(name, value));
  }

  append(name: string, value: string): void {
    this.#pairs.push([text(name), text(value)]);
    this.#update(this.#pairs);
  }

  set(name: string, value: string): void {
    const matches = this.#matching(name);
    const kept = this.#pairs.find(matches);
    if (!kept) return this.append(name, value);
    kept[1] = text(value);
    this.#update(this.#pairs.filter((pair) => pair === kept || !matches(pair)));
  }

  delete(name: string, value?: string): void {
    const matches = this.#matching(name, value);
    this.#update(this.#pairs.filter((pair) => !matches(pair)));
  }

  sort(): void {
    this.#update(this.#pairs.sort(byName));
  }

  *entries(): IterableIterator<Pair> {
    for (let i = 0; i < this.#pairs.length; i++) yield [...this.#pairs[i]];
  }

  toString(): string {
    const fields = this.#pairs.map((pair) => pair.map((part) => percentEncode(part, unsafe.form)).join("="));
    return fields.join("&").replaceAll("%20", "+");
  }
}
