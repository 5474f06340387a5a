// The raw functions of the host and of QuickJS, and the means to pass them bytes.
// host/internal/quickjs/bridge.go lists them, with their signatures.

type Raw = (...args: unknown[]) => any

const global = globalThis as { __airlock?: Record<string, Raw> }
export const sys = global.__airlock!
delete global.__airlock

export const context: number = sys.qjs_get_context_ptr()

/** Room for the structures that raw functions read and fill in, and its address. */
export const scratch = new DataView(new ArrayBuffer(128))
export const scratchAt: number = sys.JS_GetUint8Array(context, 8, new Uint8Array(scratch.buffer))

/** The address of an array's bytes, which is good while the array is in use. */
export function address(bytes: Uint8Array): number {
  return bytes.length && sys.JS_GetUint8Array(context, 8, bytes)
}

export function decode(bytes: Uint8Array): string {
  return sys.JS_NewStringLen(context, address(bytes), bytes.length)
}

export function encode(text: string): Uint8Array {
  return withText(text, copy)
}

const copy = (at: number, size: number): Uint8Array => sys.JS_NewUint8ArrayCopy(context, at, size)
const read = (at: number, size: number): string => sys.JS_NewStringLen(context, at, size)

/** Lends the text to use, as UTF-8. */
export function withText<T>(text: string, use: (at: number, size: number) => T): T {
  const at = sys.JS_ToCStringLen2(context, scratchAt, text, 0)
  if (!at) throw sys.JS_GetException(context)
  try {
    return use(at, scratch.getUint32(0, true))
  } finally {
    sys.JS_FreeCString(context, at)
  }
}

// A block is bytes that the host holds. The empty block is 0.

export const storeText = (text: string): number => withText(text, sys.store)
export const storeBytes = (bytes?: Uint8Array): number => (bytes ? sys.store(address(bytes), bytes.length) : 0)
export const takeText = (block: number) => take(block, read)
export const takeBytes = (block: number) => take(block, copy)

/** Lends a block's bytes to use, and frees it. */
export function take<T>(block: number, use: (at: number, size: number) => T): T | undefined {
  if (!block) return undefined
  const at = sys.load(block)
  try {
    return use(at, sys.length(block))
  } finally {
    sys.wasm_free(at)
    sys.free(block)
  }
}

export function configBlock(key: string): number {
  const name = storeText(key)
  const value = sys.config_get(name)
  sys.free(name)
  return value
}

export function failure(code: string, message: string): Error {
  return Object.assign(new Error(message), { code })
}
