// This scorer measures how far the words of an output are those of its label.

import type { Scorer } from "airlock";

/** The scorer's config in airlock.yaml. */
interface Config {
  match_case?: boolean;
}

/** Lists the words in a JSON value, without its keys. */
function words(value: unknown, config: Config): string[] {
  if (value === null || value === undefined) return [];
  if (typeof value === "object") return Object.values(value).flatMap((member) => words(member, config));
  if (typeof value !== "string") return [String(value)];
  return (config.match_case ? value : value.toLowerCase()).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

const overlap: Scorer<unknown, Config> = ({ output, expected, config }) => {
  // Throwing makes the whole run inconclusive. A bad output gets a low score instead.
  if (expected === undefined) throw new Error("the case has no label");

  const got = words(output, config);
  const want = words(expected, config);
  if (got.length + want.length === 0) return { score: 1 };

  const unmatched = new Map<string, number>();
  for (const word of want) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  let shared = 0;
  for (const word of got) {
    const left = unmatched.get(word);
    if (!left) continue;
    unmatched.set(word, left - 1);
    shared++;
  }
  // Extra words cost as much as missing ones, or a tool would gain by padding.
  return {
    score: (2 * shared) / (got.length + want.length),
    reason: `${shared} of ${want.length} words found, and ${got.length - shared} extra`,
  };
};

export default overlap;
