// What each line of a text is, and which lines belong together. This follows CommonMark, but where that would surprise
// the author it reads what was meant: a fence may be indented any amount and its code need not be, and `---` under several
// lines of prose is a rule.

import { headOf } from "./frontmatter.js";
import { splitLines, withoutEnd } from "./lines.js";

/** "fence" opens a code block and "code" is the rest of it, closing line included. "field" is a line of frontmatter. */
export type LineKind = "blank" | "heading" | "item" | "row" | "rule" | "text" | "fence" | "code" | "field";

export interface MarkdownLine {
  /** With its end. */
  text: string;
  kind: LineKind;
  /** Of a heading; otherwise 0. */
  level: number;
}

/** A paragraph, an item, a piece of code, or any other line alone. It has the kind and level of its first line. */
export interface Block extends Omit<MarkdownLine, "text"> {
  /** Its first line, from 0. */
  start: number;
  lines: [MarkdownLine, ...MarkdownLine[]];
  /** Those that it stands under, outermost first. A heading is the last of its own. */
  headings: readonly Block[];
}

export const BULLET = String.raw`(?:[-*+]|\d{1,9}[.)])`;
const FENCE = new RegExp(`^([ \\t>]*(?:${BULLET} +){0,9})(\`{3,}(?=[^\`]*$)|~{3,})`);
const HEADING = /^ {0,3}(#{1,6})(?:\s|$)/;
const UNDERLINE = /^ {0,3}(?:(=+)|-{2,})\s*$/;
const RULE = /^ {0,3}([-*_=])(?: ?\1){2,200}\s*$/;
const ITEM = new RegExp(String.raw`^[ \t>]*${BULLET}(?:\s|$)`);
const MARKER = new RegExp(String.raw`^[\s>]*(?:(?:${BULLET}|#{1,6})\s+)?(?:\[[ xX]\]\s+)?`);

export const isCode = ({ kind }: { kind: LineKind }): boolean => kind === "fence" || kind === "code";

export const isProse = ({ kind }: { kind: LineKind }): boolean => kind === "text" || kind === "item";

export const indentOf = ({ text }: MarkdownLine): number => text.search(/\S/);

export const isTableDelimiter = (line: string): boolean => /^(?=.*\|)(?=.*-)[\s|:-]+$/.test(line);

/** A line without the marks that make it a quote, a heading, an item or a task. */
export const withoutMarker = (line: string): string => line.replace(MARKER, "");

const quotesIn = (prefix: string): number => prefix.split(">").length - 1;
const widthOf = (prefix: string): number => prefix.replaceAll("\t", "    ").length;

/** The index after the last line of the code block that opens at `start`. It ends with its quote, or with the text. */
function endOfCode(lines: string[], start: number): number {
  const [, opener = "", fence = ""] = FENCE.exec(lines[start] ?? "") ?? [];
  const [quotes, deepest] = [quotesIn(opener), widthOf(opener) + 3];
  for (let i = start + 1; i < lines.length; i++) {
    const [, prefix = "", run = "", rest] = /^([ \t>]*)(`+|~+)?\s*(.?)/.exec(lines[i] ?? "") ?? [];
    if (quotesIn(prefix) < quotes) return i;
    if (!rest && run.startsWith(fence) && quotesIn(prefix) === quotes && widthOf(prefix) <= deepest) return i + 1;
  }
  return lines.length;
}

function kindOf(line: string, above: MarkdownLine | undefined, below: string): LineKind {
  if (FENCE.test(line)) return "fence";
  if (HEADING.test(line)) return "heading";
  if (RULE.test(line) || (above?.kind === "heading" && !HEADING.test(above.text) && UNDERLINE.test(line)))
    return "rule";
  if (ITEM.test(line)) return "item";
  if (line.includes("|") && (above?.kind === "row" || /^\s*\|/.test(line) || isTableDelimiter(below))) return "row";
  const isAlone = above?.kind !== "text" && above?.kind !== "item";
  return isAlone && /^ {0,3}[^\s>]/.test(line) && UNDERLINE.test(below) ? "heading" : "text";
}

/** Every line of a text that has no BOM. Its first lines, those of `head`, are frontmatter. */
export function readLines(text: string, head = headOf(text)): MarkdownLine[] {
  const texts = splitLines(text);
  const lines = texts.map(withoutEnd);
  const [read, bodyStart]: [MarkdownLine[], number] = [[], splitLines(head).length];
  let codeEnd = 0;
  for (const [i, line] of lines.entries()) {
    const below = lines[i + 1] ?? "";
    let kind: LineKind = "code";
    if (i >= codeEnd)
      kind = /^[ \t]*$/.test(line) ? "blank" : i < bodyStart ? "field" : kindOf(line, read.at(-1), below);
    if (kind === "fence") codeEnd = endOfCode(lines, i);
    const level = kind === "heading" ? (HEADING.exec(line)?.[1]?.length ?? (below.includes("=") ? 1 : 2)) : 0;
    read.push({ text: texts[i] ?? "", kind, level });
  }
  return read;
}

/** Whether a line is more of the code, paragraph or item above it. */
export function runsOn(line: MarkdownLine, { lines }: Block): boolean {
  return line.kind === "code" || (line.kind === "text" && isProse(lines.at(-1) as MarkdownLine));
}

/** Every line is in one block. `belongs` says whether a line joins the block above it. */
export function readBlocks(lines: MarkdownLine[], belongs = runsOn): Block[] {
  const blocks: Block[] = [];
  for (const [start, line] of lines.entries()) {
    const above = blocks.at(-1);
    if (above && belongs(line, above)) {
      above.lines.push(line);
      continue;
    }
    const { kind, level } = line;
    const block: Block = { kind, level, start, lines: [line], headings: above?.headings ?? [] };
    if (kind === "heading") block.headings = [...block.headings.filter((outer) => outer.level < level), block];
    blocks.push(block);
  }
  return blocks;
}
