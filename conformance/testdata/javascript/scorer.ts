// Answers in each form that a scorer may, as its config says.

import type { Scorer } from "airlock";

export default (async ({ input, output, expected, config, trace }) => {
  if (config.form === "boolean") return output === expected;
  if (config.form === "number") return output / input.of;
  return { score: 0.5, pass: true, reason: `expected ${expected}`, metrics: { events: trace.length } };
}) satisfies Scorer<number, { form?: string }, { of: number }>;
