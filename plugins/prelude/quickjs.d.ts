// What QuickJS has, and TypeScript's library does not yet describe.

interface Uint8Array {
  toHex(): string;
}

interface Uint8ArrayConstructor {
  fromHex(hex: string): Uint8Array;
}
