import fc from "fast-check";
import { COMPATIBLE, CONFLICTS } from "./examples.js";

export const SEEDED = { seed: 1, numRuns: 2000 };

const sentences = [...CONFLICTS, ...COMPATIBLE].flatMap((pair) => pair.slice(0, 2));
const word = fc.constantFrom(...new Set(sentences.join(" ").split(" ")), "(", ")", "-", ",", "not");
const edit = fc.record({ at: fc.nat(8), drop: fc.nat(1), insert: fc.array(word, { maxLength: 2 }) });
const edits = fc.array(edit, { maxLength: 3 });

/** Two garbled versions of one sentence: random texts would never come close enough to reach the rules. */
export const nearPair = fc.tuple(fc.constantFrom(...sentences), edits, edits).map(([sentence, ...versions]) => {
  const [a = "", b = ""] = versions.map((changes) =>
    changes
      .reduce((words, { at, drop, insert }) => words.toSpliced(at, drop, ...insert), sentence.split(" "))
      .join(" "),
  );
  return [a, b] as const;
});
