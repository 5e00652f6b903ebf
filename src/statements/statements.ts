import { UNSPACED } from "../core/split-words.js";
import {
  type Block,
  indentOf,
  isCode,
  isProse,
  type MarkdownLine,
  readBlocks,
  readLines,
  runsOn,
  withoutMarker,
} from "../markdown/blocks.js";
import { withoutBom } from "../markdown/lines.js";

export interface Statement {
  readonly path: string;
  readonly text: string;
  /** Where it starts, from 1. */
  readonly line: number;
  /** Those that it stands under, outermost first. */
  readonly headings: readonly string[];
  /** The line of its heading, which tells two sections of one name apart. */
  readonly section?: number;
  /** The bullet that it is nested under, or the line ending in a colon that introduces its list. */
  readonly parent?: string;
  /** It is in a numbered list, or has a box to tick. */
  readonly isStep?: boolean;
}

const NOT_PROSE = /^(?:\||<\/?[a-zA-Z]|!?\[!?\[|!\[|\[[^\]]+\]:\s|(?:[-*_=] ?){3,}$)/;
const FIELD = /^(?:\*\*[^*]+(?:\*\*:|:\*\*)|[A-Z][\w ]{0,24}:\s)/;
const SEVERAL_WORDS = new RegExp(String.raw`\S\s+\S|[${UNSPACED}]`, "u");
const MAY_END_SENTENCE = /[.!?]\s|。/;
const SENTENCE_END = /`[^`]*`|(?<!\b(?:e\.g|i\.e|vs|etc|[A-Z]))[.!?]\s+(?=[\p{Lu}`*])|。/gu;

/** The bullets and sentences of an entry. Frontmatter, code, comments, tables and headings are left out. */
export function splitStatements(path: string, markdown: string): Statement[] {
  /** What a bullet may stand under. A line that introduces a list is further out than any bullet. */
  let parents: { indent: number; text: string }[] = [];
  const blocks = readBlocks(
    proseLines(markdown),
    (line, above) => runsOn(line, above) && !FIELD.test(line.text.trim()),
  );
  return blocks.flatMap((block) => {
    const [first] = block.lines;
    if (block.kind === "heading") parents = [];
    if (!isProse(block)) return [];
    const [indent, lines] = [indentOf(first), block.lines.map(({ text }) => withoutMarker(text).trim())];
    if (block.kind === "item") {
      parents = parents.filter((parent) => parent.indent < indent);
      const parent = parents.at(-1)?.text;
      parents.push({ indent, text: lines[0] ?? "" });
      return splitBlock(block, lines, {
        path,
        parent,
        isStep: /^\s*(?:\d|. +\[[ xX]\])/.test(first.text) || undefined,
      });
    }
    const last = lines.at(-1) ?? "";
    if (indent === 0) parents = /(?::|\*\*)$/.test(last) ? [{ indent: -1, text: last }] : [];
    const isIndentedCode = indent >= 4 && !parents.some((parent) => parent.indent >= 0);
    return isIndentedCode ? [] : splitBlock(block, lines, { path });
  });
}

/** The lines of an entry without quote marks or comments. One that is left with no prose counts as blank. */
function proseLines(markdown: string): MarkdownLine[] {
  let isInComment = false;
  return readLines(withoutBom(markdown)).map((line) => {
    const unquoted = line.text.replace(/^ {0,3}(?:> ?)+/, "");
    const isSkipped = isInComment || isCode(line) || line.kind === "field";
    isInComment = (isInComment || (!isSkipped && /^\s*<!--/.test(unquoted))) && !unquoted.includes("-->");
    const text = isSkipped || isInComment ? "" : unquoted.replace(/<!--[^<>]*-->/g, "");
    // A heading in a quote is under any other.
    if (text && (line.level > 0 || /^\s*#{1,6}\s/.test(text))) return { text, kind: "heading", level: line.level || 7 };
    return text.trim() === "" || NOT_PROSE.test(text.trim())
      ? { text: "", kind: "blank", level: 0 }
      : { ...line, text };
  });
}

function splitBlock(block: Block, lines: string[], where: Pick<Statement, "path" | "parent" | "isStep">): Statement[] {
  const headings = block.headings.map(({ lines: [{ text }] }) => withoutMarker(text).trim());
  const nearest = block.headings.at(-1);
  const place = { headings, section: nearest && nearest.start + 1, ...where };
  const whole = lines.join("\n");
  // Most blocks are one sentence, and looking is many times quicker than splitting.
  const ends = MAY_END_SENTENCE.test(whole)
    ? [...whole.matchAll(SENTENCE_END)].filter(([found]) => !found.startsWith("`"))
    : [];
  const statements: Statement[] = [];
  let start = 0;
  let line = block.start + 1;
  for (const end of [...ends.map((match) => match.index + match[0].length), whole.length]) {
    const wrapped = ends.length === 0 ? lines : whole.slice(start, end).split("\n");
    const text = wrapped.join(" ").trim();
    if (saysSomething(text)) statements.push({ text, line, ...place });
    line += wrapped.length - 1;
    start = end;
  }
  return statements;
}

/** A lone word, a question and the introduction to a list assert nothing. */
function saysSomething(text: string): boolean {
  return SEVERAL_WORDS.test(text) && /\p{L}/u.test(text) && !/[:?]\**$/.test(text);
}
