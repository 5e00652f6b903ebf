// Whether a text was made from an older version of its note, as by an editor that had the file open during a pull.

import { splitLines } from "../markdown/lines.js";
import { linksOf } from "../markdown/links.js";
import { wordsOf } from "../markdown/wording.js";

/** A new line that keeps this share of a lost line's letters, in whole words, is an edit of it. */
const REWORDED = 0.4;
/** With this share it is the same line. Less will not do where both have links: an index says much in like words. */
const NEARLY_ALL = 0.8;
/** An addition to a line is missed from so many words on. Taking out fewer is a correction. */
const FEWEST_WORDS_ADDED = 3;
const MOST_COMPARED = 200;
/** What any two writers may add alike: a fence, a rule, a label such as "Why:", or the day's stamp. */
const ROUTINE = /^(?:```|~~~)|^[^\p{L}\p{N}]*$|^.{1,20}[:：][*_]*$|^[\w-]+: ["']?\d{4}-\d\d-\d\d/u;

const linesOf = (text: string): Set<string> => new Set(splitLines(text).flatMap((line) => line.trim() || []));
const onlyIn = (a: Set<string>, b: Set<string>): string[] => [...a].filter((item) => !b.has(item));
const wordsIn = (lines: string[]): Set<string> => new Set(lines.flatMap(wordsOf));
const lettersIn = (words: string[]): number => words.join("").length;
const shareIn = (words: string[], others: Set<string>): number =>
  words.length === 0 ? 1 : lettersIn(words.filter((word) => others.has(word))) / lettersIn(words);

/** How many lines only one of two texts has. */
export function distance(a: string, b: string): number {
  const [left, right] = [linesOf(a), linesOf(b)];
  return onlyIn(left, right).length + onlyIn(right, left).length;
}

/** A line that links to a note is about that note, in whatever words. `usual` words prove nothing: like rows repeat them. */
function rewordingIn(lines: string[], usual = new Set<string>()): (line: string) => boolean {
  const links = new Set(linksOf(lines.join("\n")).map(({ target }) => target));
  const candidates = lines
    .slice(0, MOST_COMPARED)
    .map((line) => ({ has: new Set(wordsOf(line)), isLinked: linksOf(line).length > 0 }));
  return (line) => {
    const [all, own] = [wordsOf(line), linksOf(line)];
    const unusual = all.filter((word) => !usual.has(word));
    // A line that is set apart by a number alone is the same line with another number.
    const words = unusual.some((word) => /\p{L}/u.test(word)) ? unusual : all;
    const keeps = ({ has, isLinked }: (typeof candidates)[number]): boolean =>
      shareIn(words, has) >= (isLinked && own.length > 0 ? NEARLY_ALL : REWORDED);
    return candidates.some(keeps) || own.some(({ target }) => links.has(target));
  };
}

/** True when `written` shows no trace of what led from `older` to `current`, and some sign of having undone it. */
export function isStaleCopy(older: string, current: string, written: string): boolean {
  const [old, now, mine] = [linesOf(older), linesOf(current), linesOf(written)];
  if (onlyIn(now, old).some((line) => !ROUTINE.test(line)))
    for (const lines of [old, now, mine]) for (const line of lines) if (ROUTINE.test(line)) lines.delete(line);
  const [brought, replaced, fresh] = [onlyIn(now, old), onlyIn(old, now), onlyIn(mine, now)];
  if (brought.some((line) => mine.has(line))) return false;
  // A note that is written afresh is a copy of no version.
  const common = [...old].filter((line) => now.has(line));
  const isEdited = common.length === 1 && common.some(rewordingIn(fresh));
  if (common.filter((line) => mine.has(line)).length * 2 < common.length && !isEdited) return false;

  if (replaced.length > 0 && replaced.filter((line) => mine.has(line)).length * 2 >= replaced.length) return true;
  const [oldWords, newWords, myWords] = [wordsIn(replaced), wordsIn(brought), wordsIn(fresh)];
  const [dropped, added] = [onlyIn(oldWords, newWords), onlyIn(newWords, oldWords)];
  if (dropped.length > 0 && dropped.every((word) => myWords.has(word)) && !added.some((word) => myWords.has(word)))
    return true;
  // Words were added to a line, which is there in its old words and without them.
  const isOldLine = replaced.length > 0 && shareIn([...oldWords], myWords) >= 1 - REWORDED;
  if (isOldLine && added.length >= FEWEST_WORDS_ADDED && shareIn(added, myWords) < 1 - NEARLY_ALL) return true;
  // Lines were added, and they are neither there nor reworded.
  const missing = brought.length - brought.filter(rewordingIn(fresh, wordsIn(common))).length;
  return common.length > 0 && missing > replaced.length && missing * 2 > brought.length;
}
