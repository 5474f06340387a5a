// Wants every field that the schema requires, in upper case.

import type { Critic } from "airlock";

export default (({ output, schema }) => {
  const fields = Object.entries(output);
  return {
    missing: (schema as { required: string[] }).required.filter((name) => !(name in output)),
    wrong: fields.filter(([, value]) => value !== value.toUpperCase()).map(([path]) => ({ path, reason: "lower case" })),
    corrected: Object.fromEntries(fields.map(([name, value]) => [name, value.toUpperCase()])),
    confidence: 1,
  };
}) satisfies Critic<Record<string, string>>;
