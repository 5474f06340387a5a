// This tool finds the words that a text uses most.

import type { Tool } from "airlock";

interface Args {
  text?: string;
  limit?: number;
}

interface Result {
  keywords: { word: string; count: number }[];
}

const words = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

const keywords: Tool<Args, Result> = ({ text = "", limit = 5 }, host) => {
  if (limit < 0) throw new Error("limit cannot be negative");

  const counts = new Map<string, number>();
  for (const word of words(text)) counts.set(word, (counts.get(word) ?? 0) + 1);

  const ignored = host.config("ignore"); // the operator's, from airlock.yaml or --config
  for (const word of words(ignored ?? "a an and in is of the to")) counts.delete(word);

  const ranked = [...counts].sort(([x, m], [y, n]) => n - m || (x < y ? -1 : 1));
  return { keywords: ranked.slice(0, limit).map(([word, count]) => ({ word, count })) };
};

export default keywords;
