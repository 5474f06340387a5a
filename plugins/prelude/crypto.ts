// Random values from the host: fresh in a live call, repeatable in an evaluation.

import { bytesOf } from "./encoding";
import { native } from "./native";

export const crypto: Crypto = {
  getRandomValues(array) {
    if (!/^\[object (Big)?(Int|Uint)\d/.test(Object.prototype.toString.call(array))) {
      throw new DOMException("getRandomValues needs an array of integers", "TypeMismatchError");
    }
    if (array.byteLength > 65536) throw new DOMException("getRandomValues fills at most 65,536 bytes", "QuotaExceededError");
    bytesOf(array).set(native.random(array.byteLength));
    return array;
  },

  randomUUID() {
    const bytes = native.random(16);
    bytes[6] = (bytes[6] & 0x0f) | 0x40; // version 4
    bytes[8] = (bytes[8] & 0x3f) | 0x80; // the variant of RFC 9562
    return bytes.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};
