// Whether a text was made from an older version of its note, as by an editor that had the file open during a pull.

import { splitLines } from "../markdown/lines.js";
import { linksOf } from "../markdown/links.js";
import { wordsOf } from "../markdown/wording.js";

/** A new line that keeps this share of a lost line's letters, in whole words, is an edit of it. */
const REWORDED = 0.4;
const MOST_COMPARED = 200;

const linesOf = (text: string): Set<string> => new Set(splitLines(text).flatMap((line) => line.trim() || []));
const onlyIn = (a: Set<string>, b: Set<string>): string[] => [...a].filter((item) => !b.has(item));
const wordsIn = (lines: string[]): Set<string> => new Set(lines.flatMap(wordsOf));
const lettersIn = (words: string[]): number => words.join("").length;

/** How many lines only one of two texts has. */
export function distance(a: string, b: string): number {
  const [left, right] = [linesOf(a), linesOf(b)];
  return onlyIn(left, right).length + onlyIn(right, left).length;
}

/** A line that links to a note is about that note, in whatever words. */
function rewordingIn(lines: string[]): (line: string) => boolean {
  const links = new Set(linksOf(lines.join("\n")).map(({ target }) => target));
  const candidates = lines.slice(0, MOST_COMPARED).map((line) => new Set(wordsOf(line)));
  return (line) => {
    const words = wordsOf(line);
    const keeps = (other: Set<string>): boolean =>
      lettersIn(words.filter((word) => other.has(word))) >= lettersIn(words) * REWORDED;
    return candidates.some(keeps) || linksOf(line).some(({ target }) => links.has(target));
  };
}

/** True when `written` shows no trace of what led from `older` to `current`, and some sign of having undone it. */
export function isStaleCopy(older: string, current: string, written: string): boolean {
  const [old, now, mine] = [linesOf(older), linesOf(current), linesOf(written)];
  const [brought, replaced, fresh] = [onlyIn(now, old), onlyIn(old, now), onlyIn(mine, now)];
  if (brought.some((line) => mine.has(line))) return false;
  // A note that is written afresh is a copy of no version.
  const common = [...old].filter((line) => now.has(line));
  if (common.filter((line) => mine.has(line)).length * 2 < common.length) return false;

  if (replaced.length > 0 && replaced.filter((line) => mine.has(line)).length * 2 >= replaced.length) return true;
  const [oldWords, newWords, myWords] = [wordsIn(replaced), wordsIn(brought), wordsIn(fresh)];
  const [dropped, added] = [onlyIn(oldWords, newWords), onlyIn(newWords, oldWords)];
  if (dropped.length > 0 && dropped.every((word) => myWords.has(word)) && !added.some((word) => myWords.has(word)))
    return true;
  // Lines were added, and they are neither there nor reworded.
  const missing = brought.length - brought.filter(rewordingIn(fresh)).length;
  return common.length > 0 && missing > replaced.length && missing * 2 > brought.length;
}
