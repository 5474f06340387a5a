// Run this with "node --test". It calls the plugin in Airlock's sandbox, so it needs
// airlock on PATH, and no compiler or package. It is not bundled into the plugin.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

/** Calls the plugin, and returns its result or throws its error. */
function critique(input, ...flags) {
  const args = ["run", ".", "--export", "critique", "--input-file", "-", "--json", ...flags];
  const run = spawnSync("airlock", args, { cwd: new URL(".", import.meta.url), input: JSON.stringify(input) });
  if (run.error) throw run.error;
  const { output, error } = JSON.parse(run.stdout);
  if (error) throw new Error(error.message);
  return JSON.parse(output);
}

const review = (output) =>
  critique({ input: {}, output, schema: { required: ["city"] }, config: { placeholders: ["0000"] }, trace: [] });

test("finds nothing in a complete output", () => {
  assert.deepEqual(review({ city: "Oslo" }), { missing: [], wrong: [], confidence: 1 });
});

test("finds what is missing, and placeholders", () => {
  assert.deepEqual(review({ name: "N/A", zip: "0000" }), {
    missing: ["city"],
    wrong: [
      { path: "name", reason: '"N/A" is a placeholder' },
      { path: "zip", reason: '"0000" is a placeholder' },
    ],
    confidence: 0.8,
  });
});
