// This scorer judges the order of a list, such as a ranking or the steps of a plan:
// it is the share of pairs of items that come in the same order as in the label.

import type { Scorer } from "airlock";

const pairsOf = (n: number): number => (n * (n - 1)) / 2;

const order: Scorer<unknown> = ({ output, expected }) => {
  if (!Array.isArray(expected)) throw new Error("the label is not a list");
  if (!Array.isArray(output)) return { score: 0, reason: "the output is not a list" };

  const got = output.map((item) => JSON.stringify(item));
  const places = [...new Set(expected.map((item) => JSON.stringify(item)))].map((item) => got.indexOf(item));

  // A missing item loses all of its pairs, and an extra one adds pairs that cannot be right.
  const pairs = pairsOf(places.length + got.length - places.filter((place) => place >= 0).length);
  if (pairs === 0) return got.length === places.length;

  let right = 0;
  places.forEach((place, i) => {
    if (place >= 0) right += places.slice(i + 1).filter((later) => later > place).length;
  });
  return { score: right / pairs, reason: `${right} of ${pairs} pairs are in order` };
};

export default order;
