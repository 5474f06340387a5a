import type { Scorer } from "airlock";

interface Summary {
  low: number;
  high: number;
  umbrella: boolean;
}

/** Gives a third for each field that is right. A temperature may be off by `degrees`. */
const close: Scorer<Summary, { degrees?: number }> = ({ output, expected, config: { degrees = 0 } }) => {
  if (!expected) throw new Error("the case has no label");
  const right = {
    low: Math.abs(output.low - expected.low) <= degrees,
    high: Math.abs(output.high - expected.high) <= degrees,
    umbrella: output.umbrella === expected.umbrella,
  };
  const wrong = Object.entries(right).flatMap(([field, ok]) => (ok ? [] : [field]));
  return { score: 1 - wrong.length / 3, reason: wrong.map((field) => `${field} is wrong`).join(", ") };
};

export default close;
