// This critic finds the fields of an output that are missing, or hold a placeholder.

import type { Critic } from "airlock";

/** The critic's config in airlock.yaml. */
interface Config {
  /** Beside the usual ones. */
  placeholders?: string[];
}

const usual = ["", "?", "n/a", "tbd", "todo", "unknown"];

// It needs no label, so it can judge any call.
const review: Critic<Record<string, unknown> | null, Config> = ({ output, schema, config }) => {
  if (typeof output !== "object" || output === null || Array.isArray(output)) {
    return { wrong: [{ path: "", reason: "the output is not an object" }], confidence: 1 };
  }
  const required = (schema as { required?: string[] } | undefined)?.required ?? [];
  const missing = required.filter((key) => output[key] === undefined || output[key] === null);

  const placeholders = [...usual, ...(config.placeholders ?? [])].map((text) => text.toLowerCase());
  const wrong = Object.entries(output)
    .filter(([, value]) => typeof value === "string" && placeholders.includes(value.trim().toLowerCase()))
    .map(([path, value]) => ({ path, reason: `${JSON.stringify(value)} is a placeholder` }));

  return { missing, wrong, confidence: wrong.length > 0 ? 0.8 : 1 }; // a placeholder may be the real value
};

export default review;
