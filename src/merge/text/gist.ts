import { isCode, withoutMarker } from "../../markdown/blocks.js";
import { isNumeric, isQuantity, LOOK_ALIKE, negationsIn, overlap, plainWords, withoutFiller } from "./likeness.js";
import { type Line, type NestedBlock, render } from "./lines.js";
import { compareTopics, nested, partsOf } from "./topics.js";

/** What a block says, in the form needed to ask whether another block says it differently. */
export interface Gist {
  head: Line;
  words: string[];
  /** Its words that carry meaning. */
  terms: Set<string>;
  /** What it is about, when its form says so: a row's first cell, a leading link, a label. */
  subject: string | undefined;
  /** Where a row points, when a cell holds nothing but a link. */
  link: string | undefined;
  /** Its place in a sequence that Markdown does not number: `Step 2:`, `b)`, `## 2. Build`. */
  ordinal: string | undefined;
  /** Its words with every number blanked. */
  shape: string;
}

/** Blocks with different subjects are different entries, unless one is the other under a new name. */
const RENAMED = 0.8;
/** Bounds the cost of comparing two huge headings or cells. */
const MAX_NAME = 200;

const SUBJECTS = [
  /^[*_]{0,2}\[[^\]]{1,200}\]\(([^)\s]{1,500})/,
  /^\[([^\]]{1,200})\]:/,
  /^\[\[([^\]|]{1,200})/,
  /^(\S{1,200}) (?:[—–]|-+) /,
  /^[*_]{0,2}`([^`]{1,200})`[*_]{0,2}\s*(?:[:=—–(]|-+\s)/,
  /^\*\*([^*]{1,200})(?::\*\*|\*\*\s*(?:[:—–]|-+\s))/,
  /^((?:[^\s:=]{1,60} ){0,2}[^\s:=]{1,60})(?::\s| ?= ?)/,
];
const ORDINAL =
  /^[*_(]{0,2}((?:\p{L}{1,12} ?)?\p{Nd}{1,2}|\p{Ll}(?=[.)])|[①-⑳一二三四五六七八九十])(?:[.):]\**\s|[、．：）]| [—–-] |(?<=[①-⑳]))/u;
const LINK_CELL = /\| ?\[[^\]]{1,200}\]\(([^)\s]{1,500})\) *\|/;
/** Labels that say what kind of remark follows, not what it is about. */
const REMARK =
  /^(?:notes?|todo|fixme|tip|warning|important|example|why|how to apply|fix|fixed|feat|added|changed|docs|chore|bug|decision|gotcha|lesson|learned|see|see also|q)$/;

/** A rule, a tag, a code block or a label such as "Example:" is rightly repeated by each side. */
export const isStatement = (line: Line): boolean =>
  !isCode(line) && plainWords(line.text).length > 0 && !(line.kind === "text" && /^\s*<|:[*_]*\s*$/.test(line.text));

function subjectOf(head: Line): string | undefined {
  const text = withoutMarker(head.text);
  if (head.kind === "heading") return /^\[?v?(\d+(?:\.\d+){2,})/.exec(text)?.[1] ?? plainWords(text).join(" ");
  if (isCode(head)) return undefined;
  const patterns = head.kind === "row" ? [/^\|?([^|]*)/] : SUBJECTS;
  const words = plainWords(patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean) ?? "");
  const subject = words.join(" ");
  // A date or a running number tells when an entry was made, and two entries can share it.
  return words.every(isNumeric) || REMARK.test(subject) ? undefined : subject;
}

export function gistOf(block: NestedBlock): Gist {
  const words = block.flatMap(({ kind, text }) => (kind === "fence" ? [] : plainWords(text)));
  const shape = words.map((word) => (isNumeric(word) ? "#" : word)).join(" ");
  const [head] = block;
  const link = head.kind === "row" ? LINK_CELL.exec(head.text)?.[1] : undefined;
  const ordinal =
    head.kind === "heading" || head.kind === "text" ? ORDINAL.exec(withoutMarker(head.text))?.[1] : undefined;
  return { head, words, terms: new Set(withoutFiller(words)), subject: subjectOf(head), link, ordinal, shape };
}

/** They open with the same words and go on to different values: numbers, dates, or whatever follows "is". */
function partAtValue(a: string[], b: string[]): boolean {
  const fork = a.findIndex((word, i) => word !== b[i]);
  if (fork < 2) return false;
  if (isQuantity(a[fork] ?? "") && isQuantity(b[fork] ?? "")) return true;
  const opening = a.slice(0, fork);
  const lastTerm = opening.lastIndexOf(withoutFiller(opening).at(-1) ?? "");
  return lastTerm >= 0 && /^(?:is|are)$/.test(opening[lastTerm + 1] ?? "");
}

function resemble(a: Gist, b: Gist): boolean {
  const shared = overlap(a.terms, b.terms);
  const oneName = () =>
    nested(partsOf(a.subject?.slice(0, MAX_NAME) ?? ""), partsOf(b.subject?.slice(0, MAX_NAME) ?? ""));
  if (a.head.kind === "heading" || b.head.kind === "heading") {
    return a.terms.size > 6 && (shared >= RENAMED || (shared >= LOOK_ALIKE && oneName()));
  }
  if (a.subject && b.subject && a.subject !== b.subject) return shared >= RENAMED && a.terms.size > 6 && oneName();
  if (shared === 0 && a.shape !== b.shape) return false;
  const topics = isCode(a.head) || isCode(b.head) ? undefined : compareTopics(a.words, b.words);
  if (topics) return topics === "rivals";
  if (shared >= LOOK_ALIKE || (a.shape === b.shape && a.shape !== "")) return true;
  const [[first], [second]] = [a.terms, b.terms];
  return (shared >= 0.5 && first === second) || partAtValue(a.words, b.words);
}

/**
 * Whether the two may be rival versions of one statement. What their `neighbours` already have in common with each
 * other is the pattern of that list, and no sign of rivalry.
 */
export function lookAlike(a: Gist, b: Gist, neighbours: Gist[] = []): boolean {
  const repeats = (test: (neighbour: Gist) => boolean) => neighbours.filter(test).length >= 2;
  const share = (key: "subject" | "link" | "ordinal") =>
    a[key] && a[key] === b[key] && !repeats((other) => other[key] === a[key]);
  if (share("subject") || share("link") || share("ordinal")) return true;
  if (!resemble(a, b)) return false;
  const shared = [...a.terms].filter((term) => b.terms.has(term));
  // In a list of "Use …", two more may still be two choices for one job.
  if (shared.some((term) => /^(?:use|prefer)s?$/.test(term)) && a.terms.size === shared.length + 1) return true;
  return !repeats((other) => shared.every((term) => other.terms.has(term)) && resemble(other, a) && resemble(other, b));
}

/** Whether `long` says all that `short` does, word for word, and then adds to it without taking it back. */
export function elaborates(long: NestedBlock, short: NestedBlock): boolean {
  if (long.some(isCode) || long[0].kind === "heading" || long[0].kind === "row") return false;
  const flat = (block: NestedBlock) =>
    render(block)
      .trimEnd()
      .replace(/^(\s*)[*+] /, "$1- ")
      .replace(/\s+/g, " ");
  const [whole, part] = [flat(long), flat(short)];
  if (whole === part) return true;
  const stem = part.replace(/\.$/, "");
  const rest = whole.slice(stem.length);
  // Any word that joins the sentence itself may turn it round.
  const standsAlone = /^[.,;]? [—–(]|^[.;] |^\.?$/.test(rest);
  return whole.startsWith(stem) && standsAlone && negationsIn(rest).length === 0;
}
