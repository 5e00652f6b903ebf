// A text as its words alone, so that it is the same after it has been wrapped, quoted, restyled or made a list.
import { segmented, UNSPACED } from "../core/split-words.js";
import { isProse, isTableDelimiter, type MarkdownLine, readBlocks, readLines, withoutMarker } from "./blocks.js";
import { fieldsOf, findFrontmatter, headOf } from "./frontmatter.js";

/** The words of a paragraph, an item, a row, a heading, a block of code, or a header's value that is prose. */
export interface Wording {
  words: string[];
  /** In scripts without spaces, long clauses too. */
  sentences: string[][];
  /** A few words such as "How to apply:" or "npm test", which any two notes may have in common. */
  isLabel: boolean;
}

const MOST_WORDS_IN_LABEL = 4;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
/** A path, a date or an address is one word. The limits are for the segmenter, which is slow on a long string. */
const WORD = /[\p{L}\p{N}\p{M}]{1,200}(?:[-./_@][\p{L}\p{N}\p{M}]{1,50}){0,20}/gu;
/** Where a link to a note leads changes when either is moved, and a text is the same without its `<private>` tags. */
const NOT_WORDING = /\]\((?!https?:)[^()\n]{0,1000}\)|\[\[[^\][|\n]{1,200}|<\/?private>/gi;
const SENTENCE_END = /[.!?]["'*_)]*\s|[。！？।؟]/;
/** Chinese and Japanese run sentences together with commas, and Thai ends one with nothing but a space. */
const CLAUSE_END = new RegExp(`[，、；]|(?<=[${UNSPACED}])[ ។။]+(?=[${UNSPACED}])`, "u");
/** A shorter clause is a turn of phrase. */
const FEWEST_WORDS_IN_CLAUSE = 6;
/** Such a script is wrapped anywhere, also within a word. */
const WRAP = new RegExp(String.raw`(?<=[${UNSPACED}])\r?\n(?=[${UNSPACED}])`, "gu");
/** Words that only lead to what follows, or to another note. */
const LEADS_ON = /[:：][*_]{0,3}\s{0,9}$|\]\((?!https?:)|\[\[/;

const isWord = (segment: string): boolean => !/^[-./_@]$/.test(segment);

export function wordsOf(text: string): string[] {
  const plain = text.replace(NOT_WORDING, " ").normalize("NFKC").toLowerCase();
  if (!HAS_UNSPACED.test(plain)) return plain.match(WORD) ?? [];
  const stretches = plain.replace(WRAP, "").match(WORD) ?? [];
  return stretches.flatMap((word) => (HAS_UNSPACED.test(word) ? segmented(word).filter(isWord) : word));
}

/** How much of a word a piece of text starts with. A character of a script without spaces is less than one. */
function weightOf(piece: string): number {
  if (piece.charCodeAt(0) < 128 || !STARTS_UNSPACED.test(piece)) return 1;
  return /^\p{sc=Han}/u.test(piece) ? 3 / 4 : /^[\u3040-\u30ff]/.test(piece) ? 1 / 2 : 3 / 8;
}

/**
 * Every three words in a row. In scripts without spaces an edit moves the ends of the words around it, so there a run starts
 * at every character, and is as long as three words: four Chinese characters, six kana or eight Thai letters.
 */
export function runsOf(words: string[]): string[] {
  if (!hasUnspaced(words)) return words.slice(2).map((third, i) => `${words[i]} ${words[i + 1]} ${third}`);
  const pieces = words.flatMap((word) => (HAS_UNSPACED.test(word) ? [...word] : word));
  const weights = pieces.map(weightOf);
  return pieces.flatMap((_, start) => {
    let [end, weight] = [start, 0];
    while (weight < 3 && end < pieces.length) weight += weights[end++] ?? 0;
    return weight < 3 ? [] : pieces.slice(start, end).join(" ");
  });
}

export function hasUnspaced(words: string[]): boolean {
  return words.some((word) => HAS_UNSPACED.test(word));
}

/** Their number, with runs of characters counted as the runs of words that they come to. */
export function countRuns(runs: Iterable<string>): number {
  let count = 0;
  for (const run of runs) count += weightOf(run);
  return count;
}

function passageOf(text: string, mayBeLabel: boolean): Wording {
  const texts = text.split(SENTENCE_END);
  const sentences = texts.map(wordsOf);
  const words = sentences.flat();
  for (const sentence of texts.filter((one) => CLAUSE_END.test(one)))
    for (const clause of sentence.split(CLAUSE_END).map(wordsOf))
      if (clause.length >= FEWEST_WORDS_IN_CLAUSE) sentences.push(clause);
  return { words, sentences, isLabel: mayBeLabel && words.length <= MOST_WORDS_IN_LABEL };
}

function withoutMarkup({ kind, text }: MarkdownLine): string {
  return kind === "fence" ? "" : kind === "code" ? text : withoutMarker(text);
}

export function readPassages(text: string): Wording[] {
  const head = headOf(text);
  // Ids, dates and names are not prose, and notes of one session have the same.
  const values = fieldsOf(findFrontmatter(head).yaml)
    .flatMap((field) => (/^.*:\s*\n\s+[\w-]+:/.test(field.text) ? field.text.split("\n") : field.text))
    .map((field) => field.slice(field.indexOf(":") + 1).trim())
    .filter((value) => !/^(?:[[{].*|[!-~]*|[\d\s:.TZ+"'-]*)$/s.test(value));
  const lines = readLines(text.slice(head.length), "");
  const body = readBlocks(lines).map((block) => {
    const own = block.lines.map(withoutMarkup).join("");
    const isCells = block.kind === "row" && !isTableDelimiter(lines[block.start + 1]?.text ?? "");
    return passageOf(own, !(isProse(block) || isCells) || LEADS_ON.test(own));
  });
  return [...values.map((value) => passageOf(value, true)), ...body].filter(({ words }) => words.length > 0);
}

/** The passages that a note is known by: all but its labels, unless it has nothing else. */
export function tellingPassages(text: string): Wording[] {
  const passages = readPassages(text);
  return passages.every(({ isLabel }) => isLabel) ? passages : passages.filter(({ isLabel }) => !isLabel);
}
