// Run this with "node --test". It calls the plugin in Airlock's sandbox, so it needs
// airlock on PATH, and no compiler or package. It is not bundled into the plugin.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

/** Calls the plugin, and returns its result or throws its error. */
function score(input, ...flags) {
  const args = ["run", ".", "--export", "score", "--input-file", "-", "--json", ...flags];
  const run = spawnSync("airlock", args, { cwd: new URL(".", import.meta.url), input: JSON.stringify(input) });
  if (run.error) throw run.error;
  const { output, error } = JSON.parse(run.stdout);
  if (error) throw new Error(error.message);
  return JSON.parse(output);
}

const scoreOf = (output) => score({ input: {}, output, expected: ["a", "b", "c", "d"], config: {}, trace: [] }).score;

test("one swap loses one pair", () => assert.equal(scoreOf(["b", "a", "c", "d"]), 5 / 6));

test("a missing item loses its pairs", () => assert.equal(scoreOf(["a", "b", "c"]), 3 / 6));

test("an extra item adds pairs", () => assert.equal(scoreOf(["a", "b", "c", "d", "d"]), 6 / 10));
