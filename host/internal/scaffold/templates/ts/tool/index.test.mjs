// Run this with "node --test". It calls the plugin in Airlock's sandbox, so it needs
// airlock on PATH, and no compiler or package. It is not bundled into the plugin.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

/** Calls the plugin, and returns its result or throws its error. */
function invoke(input, ...flags) {
  const args = ["run", ".", "--export", "invoke", "--input-file", "-", "--json", ...flags];
  const run = spawnSync("airlock", args, { cwd: new URL(".", import.meta.url), input: JSON.stringify(input) });
  if (run.error) throw run.error;
  const { output, error } = JSON.parse(run.stdout);
  if (error) throw new Error(error.message);
  return JSON.parse(output);
}

test("ranks words by their count", () => {
  const { keywords } = invoke({ text: "The cat saw the dog, and the dog ran.", limit: 2 });
  assert.deepEqual(keywords, [{ word: "dog", count: 2 }, { word: "cat", count: 1 }]);
});

test("leaves out what the operator ignores", () => {
  const { keywords } = invoke({ text: "dog eat dog" }, "--config", "ignore=dog");
  assert.deepEqual(keywords, [{ word: "eat", count: 1 }]);
});

test("refuses a negative limit", () => {
  assert.throws(() => invoke({ limit: -1 }), /cannot be negative/);
});
