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

const scoreOf = (output, config = {}) => score({ input: {}, output, expected: "red fox", config, trace: [] }).score;

test("finds the words in any order or shape", () => {
  assert.equal(scoreOf({ animal: "Fox", colours: ["red"] }), 1);
});

test("counts extra words against the output", () => {
  assert.equal(scoreOf("red fox hen owl cat dog"), 0.5);
});

test("can tell capitals apart", () => {
  assert.equal(scoreOf("Red fox", { match_case: true }), 0.5);
});

test("needs a label", () => {
  assert.throws(() => score({ input: {}, output: "red fox", config: {}, trace: [] }), /no label/);
});
