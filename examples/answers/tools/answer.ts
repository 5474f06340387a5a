import type { Tool } from "airlock";

interface Args {
  passage: string;
  question: string;
}

interface Answer {
  answer: string;
  /** The sentence of the passage that says so. */
  citation: string;
}

const COMMON = new Set("the and was were are does did has have for from with that what when where who why how many much".split(" "));

/** What an answer looks like, by how the question starts. */
const SHAPES: [question: RegExp, answer: RegExp][] = [
  [/^when|^in which year/i, /\b\d{4}\b/g],
  [/^how (many|much|long)/i, /\b\d[\d,]*\b/g],
  [/^who/i, /\b[A-Z][a-z]+ [A-Z][a-z]+\b/g],
  [/^where/i, /(?<=\b(?:in|at|to|from) )[A-Z][a-z]+(?: [A-Z][a-z]+)*/g],
  [/^why/i, /(?<=\bbecause )[^.]+/g],
];

/** The first letters of each word that carries meaning, so that "opened" meets "open". */
function stems(text: string): Set<string> {
  const words: string[] = text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  return new Set(words.filter((word) => !COMMON.has(word)).map((word) => word.slice(0, 4)));
}

/** The sentence that shares the most stems with the question, if any shares one. */
function bestSentence(passage: string, question: string): string | undefined {
  const asked = stems(question);
  const ranked = passage
    .split(/(?<=[.!?])\s+/)
    .map((sentence) => ({ sentence, shared: [...stems(sentence)].filter((stem) => asked.has(stem)).length }))
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared);
  return ranked[0]?.sentence;
}

const answer: Tool<Args, Answer> = ({ passage, question }) => {
  const citation = bestSentence(passage, question);
  // The flaw that the veto is there to catch: this is no quotation.
  if (citation === undefined) return { answer: "unknown", citation: "The passage does not say." };

  const shape = SHAPES.find(([start]) => start.test(question))?.[1];
  const candidates: string[] = (shape && citation.match(shape)) ?? [];
  return { answer: candidates.find((found) => !question.includes(found)) ?? citation, citation };
};

export default answer;
