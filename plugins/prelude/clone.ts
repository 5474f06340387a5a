// structuredClone, without transfer.

const errorTypes = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

export function structuredClone<T>(root: T): T {
  const copies = new Map<unknown, unknown>();

  function clone(value: any): any {
    if (Object(value) !== value && typeof value !== "symbol") return value;
    if (copies.has(value)) return copies.get(value);
    const copy = shell(value);
    copies.set(value, copy);
    if (copy instanceof Map) for (const [key, item] of value) copy.set(clone(key), clone(item));
    else if (copy instanceof Set) for (const item of value) copy.add(clone(item));
    else if (copy instanceof Error && "cause" in value) define(copy, "cause", clone(value.cause), false);
    else if (Array.isArray(copy) || copy.constructor === Object) {
      for (const key of Object.keys(value)) define(copy, key, clone(value[key]), true);
    }
    return copy;
  }

  /** Copies a value but for the other values that it holds. */
  function shell(value: any): object {
    if (Array.isArray(value)) return new Array(value.length);
    if (ArrayBuffer.isView(value)) {
      const view = value as Uint8Array;
      const View = (globalThis as any)[view[Symbol.toStringTag]];
      return new View(clone(view.buffer), view.byteOffset, view.length ?? view.byteLength);
    }
    if (value instanceof Error) {
      const Type = errorTypes.find((type) => type.name === value.name) ?? Error;
      return Object.assign(new Type(value.message), { stack: value.stack });
    }
    if (value instanceof Map) return new Map();
    if (value instanceof Set) return new Set();
    if (value instanceof Date) return new Date(+value);
    if (value instanceof RegExp) return new RegExp(value);
    if (value instanceof ArrayBuffer) return value.slice(0);
    if ([Boolean, Number, String, BigInt].some((type) => value instanceof type)) return Object(value.valueOf());
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind !== "Object") throw new DOMException(`a ${kind} cannot be cloned`, "DataCloneError");
    return {};
  }

  return clone(root);
}

/** Unlike assignment, this keeps a key named __proto__ as data. */
function define(object: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}
