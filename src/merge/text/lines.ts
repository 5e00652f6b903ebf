import { isProse, isTableDelimiter, type MarkdownLine, readLines } from "../../markdown/blocks.js";

/**
 * A line with something on it. Blank lines only space the others, so they are kept beside them and never compared;
 * in a code block they are lines like any other.
 */
export interface Line extends MarkdownLine {
  /** In its file, from 1. */
  number: number;
  /** The blank lines above it. */
  before: string;
  indent: number;
  /** Carries on a sentence from the line above. */
  wrapped: boolean;
  /** The heading, list item, table header, code fence or unfinished sentence that it belongs to. */
  parent?: Line;
  previous: Line | undefined;
  next?: Line;
}

export interface Document {
  /** The frontmatter with its two delimiters, or nothing. */
  head: Line[];
  body: Line[];
  /** The blank lines at the end. */
  tail: string;
}

const SENTENCE_END = /[.!?:。！？][*_`"'”’)\]]*$/;
/** A line this long that stops mid-sentence was probably wrapped, even if the next starts with a capital. */
const FULL_LINE = 60;

export const textsOf = (items: readonly { text: string }[]): string[] => items.map(({ text }) => text);

/** The lines with the blank ones between them. */
export const render = (lines: readonly Line[]): string =>
  lines.map((line, i) => (i === 0 ? line.text : line.before + line.text)).join("");

/** The line with "-" for its bullet or number, since renumbering an item says nothing about it. */
export const unnumbered = ({ kind, text }: Line): string =>
  kind === "item" ? text.replace(/^(\s*)(?:\d+[.)]|[*+])/, "$1-") : text;

export const sameText = (a: readonly { text: string }[], b: readonly { text: string }[]): boolean =>
  a.length === b.length && a.every(({ text }, i) => text === b[i]?.text);

export const isTableHeader = ({ kind, next }: Line): boolean => kind === "row" && isTableDelimiter(next?.text ?? "");

/** Whether the line is tied to the one above, with no blank line between. */
export const isTight = (line: Line | undefined): boolean => line?.before === "" && line.previous !== undefined;

const endsSentence = ({ text }: Line): boolean => SENTENCE_END.test(text.trimEnd().slice(-8));

const HTML_HEADING = /^\s*(?:<(?:tr|thead|details)>\s*){0,2}<(?:h\d|th|summary|dt)[ >]/;

/** An item, also with a bullet that was pasted from a word processor, or a definition's colon. */
const isListed = ({ kind, text }: Line): boolean => kind === "item" || /^\s*(?:[•◦▪‣・●○]|[–:] )/.test(text);

/** Whether the line is more of the paragraph or item that the line above belongs to. */
export function continuesProse(line: Line | undefined): line is Line {
  if (line?.kind !== "text" || isListed(line) || !["text", "item"].includes(line.previous?.kind ?? "")) return false;
  return line.before === "" || line.parent?.kind === "item";
}

/** A line that introduces what follows, as a heading does: "Never:", a line in bold, a few words above a list. */
export function isLabel(line: Line): boolean {
  const { kind, text, next } = line;
  if (!isProse(line) || !next || next.wrapped || next.parent === line) return false;
  if (/[:：][*_]*\s*$/.test(text.slice(-8))) return true;
  if (kind === "item" || line.wrapped) return false;
  if (HTML_HEADING.test(text)) return true;
  if (text.length > FULL_LINE || isListed(line)) return false;
  return /^\s*(\*\*?|__?)[^*_]+\1\s*$/.test(text) || (isListed(next) && line.indent === 0 && !endsSentence(line));
}

/** Tells wrapped prose from notes kept one to a line, which have no full stop to reach. */
function markWrapped(lines: Line[]): void {
  let reachesStop = false;
  for (const above of lines.toReversed()) {
    const line = above.next;
    if (line?.kind !== "text" || !isTight(line) || !isProse(above)) {
      reachesStop = false;
      continue;
    }
    reachesStop ||= endsSentence(line);
    const runsOn =
      above.text.length >= FULL_LINE ||
      /^[\s>]*[\p{Ll}\p{Lo}\p{N}]/u.test(line.text) ||
      /[\p{N},，、]\n/u.test(above.text.slice(-3));
    line.wrapped = reachesStop && runsOn && !endsSentence(above);
  }
}

function holds(parent: Line, line: Line): boolean {
  if (parent.kind === "heading") return line.kind !== "heading" || line.level > parent.level;
  if (parent.kind === "fence") return line.kind === "code";
  if (parent.kind === "row") return line.kind === "row" && isTight(line);
  return line.wrapped || line.kind === "code" || (line.kind !== "heading" && line.indent > parent.indent);
}

function markParents(lines: Line[]): void {
  const open: Line[] = [];
  for (const line of lines) {
    for (let top = open.at(-1); top && !holds(top, line); top = open.at(-1)) open.pop();
    line.parent = open.at(-1);
    const startsSentence = !line.wrapped && line.next?.wrapped;
    if (["heading", "item", "fence", "field"].includes(line.kind) || isTableHeader(line) || startsSentence) {
      open.push(line);
    }
  }
}

/** Reads text whose every line ends in "\n", and that starts with `frontmatter`. */
export function parseDocument(source: string, frontmatter?: string): Document {
  const head: Line[] = [];
  const body: Line[] = [];
  let before = "";
  let previous: Line | undefined;

  readLines(source, frontmatter).forEach(({ text, kind, level }, i) => {
    if (kind === "blank") {
      before += text;
      return;
    }
    const indent = text.search(/[^ \t]/);
    const line: Line = { text, kind, number: i + 1, before, indent, level, wrapped: false, previous };
    (kind === "field" ? head : body).push(line);
    if (previous) previous.next = line;
    previous = line;
    before = "";
  });

  markWrapped(body);
  markParents(head);
  markParents(body);
  return { head, body, tail: before };
}

/** Splits consecutive lines into blocks: a line with all that belongs to it, such as a section or a list item. */
export function nestedBlocks(lines: readonly Line[]): NestedBlock[] {
  const blocks: NestedBlock[] = [];
  const members = new Set<Line | undefined>();
  for (const line of lines) {
    if (members.has(line.parent)) blocks.at(-1)?.push(line);
    else blocks.push([line]);
    members.add(line);
  }
  return blocks;
}

export type NestedBlock = [head: Line, ...rest: Line[]];
