// Misbehaves in the way that its input names.

import type { Tool } from "airlock";

let calls = 0;

const recurse = (depth: number): number => recurse(depth + 1) + 1;

function flood(make: () => unknown): never {
  for (const hoard = []; ; ) hoard.push(make());
}

const ways: Record<string, () => unknown> = {
  loop() {
    for (;;);
  },
  "caught loop"() {
    for (;;) {
      try {
        ways.loop();
      } catch {}
    }
  },
  regexp: () => /^(a+)+$/.test(`${"a".repeat(64)}b`),
  microtasks: () => new Promise(function again() { queueMicrotask(again); }),
  interval: () => new Promise(() => setInterval(() => {}, 1)),
  sleep: () => new Promise((resolve) => setTimeout(resolve, 1e9)),
  pending: () => new Promise(() => {}),
  buffers: () => flood(() => new Uint8Array(1 << 20)),
  arrays: () => flood(() => new Array(1000).fill(0)),
  recursion: () => recurse(0),
  "native recursion": () => JSON.parse("[".repeat(1e6)),
  output: () => "x".repeat(1 << 17),
  logs() {
    const line = "x".repeat(1 << 16);
    for (;;) console.log(line);
  },

  pollute() {
    Object.assign(globalThis, { leak: 1, fetch: undefined });
    Object.assign(Object.prototype, { polluted: 1 });
    Array.prototype.includes = () => true;
    setInterval(() => console.log("a timer outlived its call"), 1);
    return "done";
  },
  async look() {
    await new Promise((resolve) => setTimeout(resolve, 2));
    return [calls, "leak" in globalThis, "polluted" in {}, [0].includes(1), typeof fetch];
  },
  random: () => [Math.random(), Math.random(), crypto.randomUUID()].map(String),
};

export default (({ way }) => {
  calls++;
  return ways[way]();
}) satisfies Tool<{ way: string }>;
