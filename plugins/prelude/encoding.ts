// UTF-8. The bulk of the work is left to QuickJS's C code, since a loop over
// bytes is slow in an interpreter.

import { native } from "./native";

const replacement = "\ufffd";

export function encode(text: string): Uint8Array {
  return native.encode(text.toWellFormed());
}

/** Views binary data as bytes, without copying. */
export function bytesOf(data: BufferSource): Uint8Array {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw new TypeError("expected an ArrayBuffer, a typed array or a DataView");
}

/** The length of the sequence that a byte starts, or 0 if it starts none. */
function sequenceLength(lead: number): number {
  return lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
}

/** Counts the bytes from `at` that could belong to one character; at least 1. */
function matched(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  // These bounds on the second byte rule out overlong forms, surrogates, and all past U+10FFFF.
  let low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  let high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  let count = 1;
  for (const length = sequenceLength(lead); count < length && bytes[at + count] >= low && bytes[at + count] <= high; count++) {
    low = 0x80;
    high = 0xbf;
  }
  return count;
}

/** Decodes bytes that are plainly valid. QuickJS replaces others by rules of its own, and lets surrogates through. */
function decodeQuickly(bytes: Uint8Array): string | undefined {
  const text = native.decode(bytes);
  const again = native.encode(text);
  const replaced = again.includes(0xef) && text.includes(replacement); // searching bytes is far quicker
  return !replaced && again.length === bytes.length && text.isWellFormed() ? text : undefined;
}

function decodeCarefully(bytes: Uint8Array, fatal: boolean): string {
  const runs: string[] = [];
  let start = 0;
  for (let at = 0; ; ) {
    while (bytes[at] < 0x80) at++;
    if (at === bytes.length) break;
    const count = matched(bytes, at);
    if (count !== sequenceLength(bytes[at])) {
      if (fatal) throw new TypeError(`invalid UTF-8 at byte ${at}`);
      runs.push(native.decode(bytes.subarray(start, at)));
      start = at + count;
    }
    at += count;
  }
  runs.push(native.decode(bytes.subarray(start)));
  return runs.join(replacement);
}

/** Decodes any bytes. Each invalid sequence becomes U+FFFD, or throws if `fatal`. */
export function decode(bytes: Uint8Array, fatal = false): string {
  return decodeQuickly(bytes) ?? decodeCarefully(bytes, fatal);
}

export function withoutBOM(text: string): string {
  return text[0] === "\ufeff" ? text.slice(1) : text;
}

/** Where a character starts that the end of `bytes` cuts short; else their length. */
function completeLength(bytes: Uint8Array): number {
  for (let at = Math.max(bytes.length - 3, 0); at < bytes.length; at++) {
    const left = bytes.length - at;
    if (sequenceLength(bytes[at]) > left && matched(bytes, at) === left) return at;
  }
  return bytes.length;
}

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array {
    return encode(`${text}`);
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    const bytes = encode(text.slice(0, target.length + 1)).subarray(0, target.length);
    const whole = bytes.subarray(0, completeLength(bytes));
    target.set(whole);
    return { read: native.decode(whole).length, written: whole.length };
  }
}

export class TextDecoder {
  readonly encoding = "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held = new Uint8Array(); // the start of a character, from the last chunk
  #atStart = true;

  constructor(label = "utf-8", options: { fatal?: boolean; ignoreBOM?: boolean } = {}) {
    if (!/^\s*utf-?8\s*$/i.test(label)) throw new RangeError(`TextDecoder has only UTF-8, not "${label}"`);
    this.fatal = !!options.fatal;
    this.ignoreBOM = !!options.ignoreBOM;
  }

  decode(data: BufferSource = new Uint8Array(), { stream = false } = {}): string {
    const chunk = bytesOf(data);
    const bytes = new Uint8Array(this.#held.length + chunk.length);
    bytes.set(this.#held);
    bytes.set(chunk, this.#held.length);
    const end = stream ? completeLength(bytes) : bytes.length;
    const atStart = this.#atStart;
    this.#held = bytes.slice(end);
    this.#atStart = !stream || (atStart && end === 0);
    const text = decode(bytes.subarray(0, end), this.fatal);
    return atStart && !this.ignoreBOM ? withoutBOM(text) : text;
  }
}
