// A text as its words alone, so that it is the same after it has been wrapped, quoted, restyled or made a list.
import { isCode, isTableDelimiter, readLines, withoutMarker } from "./blocks.js";
import { fieldsOf, findFrontmatter, headOf } from "./frontmatter.js";

/** A paragraph, an item, a row, a heading, a block of code, or a header's value that is prose. */
export interface Passage {
  words: string[];
  /** In scripts without spaces, long clauses too. */
  sentences: string[][];
  /** A few words such as "How to apply:" or "npm test", which any two notes may have in common. */
  isLabel: boolean;
}

const MOST_WORDS_IN_LABEL = 4;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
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

let segmenter: Intl.Segmenter | undefined;

function segmented(characters: string): string[] {
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return Array.from(segmenter.segment(characters), ({ segment }) => segment).filter((one) => !/^[-./_@]$/.test(one));
}

export function wordsOf(text: string): string[] {
  const plain = text.replace(NOT_WORDING, " ").normalize("NFKC").toLowerCase();
  if (!HAS_UNSPACED.test(plain)) return plain.match(WORD) ?? [];
  const stretches = plain.replace(WRAP, "").match(WORD) ?? [];
  return stretches.flatMap((word) => (HAS_UNSPACED.test(word) ? segmented(word) : word));
}

/** Every three words in a row. */
export function runsOf(words: string[]): string[] {
  return words.slice(2).map((third, i) => `${words[i]} ${words[i + 1]} ${third}`);
}

function passageOf(text: string, mayBeLabel: boolean): Passage {
  const texts = text.split(SENTENCE_END);
  const sentences = texts.map(wordsOf);
  const words = sentences.flat();
  for (const sentence of texts.filter((one) => CLAUSE_END.test(one)))
    for (const clause of sentence.split(CLAUSE_END).map(wordsOf))
      if (clause.length >= FEWEST_WORDS_IN_CLAUSE) sentences.push(clause);
  return { words, sentences, isLabel: mayBeLabel && words.length <= MOST_WORDS_IN_LABEL };
}

export function readPassages(text: string): Passage[] {
  const head = headOf(text);
  // Ids, dates and names are not prose, and notes of one session have the same.
  const values = fieldsOf(findFrontmatter(head).yaml)
    .flatMap((field) => (/^.*:\s*\n\s+[\w-]+:/.test(field.text) ? field.text.split("\n") : field.text))
    .map((field) => field.slice(field.indexOf(":") + 1).trim())
    .filter((value) => !/^(?:[[{].*|[!-~]*|[\d\s:.TZ+"'-]*)$/s.test(value));
  const blocks: { text: string; isProse: boolean }[] = [];
  let isOpen = false;
  const lines = readLines(text.slice(head.length), "");
  for (const [i, line] of lines.entries()) {
    const isCells = line.kind === "row" && !isTableDelimiter(lines[i + 1]?.text ?? "");
    const last = blocks.at(-1);
    const own = line.kind === "fence" ? "" : isCode(line) ? line.text : withoutMarker(line.text);
    if (last && (line.kind === "code" || (line.kind === "text" && isOpen))) last.text += own;
    else blocks.push({ text: own, isProse: line.kind === "text" || line.kind === "item" || isCells });
    isOpen = line.kind === "text" || line.kind === "item";
  }
  return [
    ...values.map((value) => passageOf(value, true)),
    ...blocks.map((block) => passageOf(block.text, !block.isProse || LEADS_ON.test(block.text))),
  ].filter(({ words }) => words.length > 0);
}

/** The passages that a note is known by: all but its labels, unless it has nothing else. */
export function tellingPassages(text: string): Passage[] {
  const passages = readPassages(text);
  return passages.every(({ isLabel }) => isLabel) ? passages : passages.filter(({ isLabel }) => !isLabel);
}
