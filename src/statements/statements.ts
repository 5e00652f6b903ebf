import { isCode, type MarkdownLine, readLines, withoutMarker } from "../markdown/blocks.js";
import { withoutBom } from "../markdown/lines.js";

export interface Statement {
  readonly text: string;
  /** Where it starts, from 1. */
  readonly line: number;
  /** The nearest heading above it. */
  readonly heading?: string;
  /** The bullet that it is nested under, or the line ending in a colon that introduces its list. */
  readonly parent?: string;
  /** The headings that its own stands under, outermost first. */
  readonly outer?: readonly string[];
  /** The line of its heading, which tells two sections of one name apart. */
  readonly section?: number;
  /** It is in a numbered list, or has a box to tick. */
  readonly isStep?: boolean;
}

type Place = Pick<Statement, "heading" | "outer" | "section">;

/** A bullet or a paragraph, with its wrapped lines. */
interface Block extends Pick<Statement, "line" | "parent" | "isStep"> {
  readonly lines: string[];
  readonly isBullet: boolean;
  readonly place: Place;
}

const NOT_PROSE = /^(?:\||<\/?[a-zA-Z]|!?\[!?\[|!\[|\[[^\]]+\]:\s|(?:[-*_=] ?){3,}$)/;
const FIELD = /^(?:\*\*[^*]+(?:\*\*:|:\*\*)|[A-Z][\w ]{0,24}:\s)/;
const MAY_END_SENTENCE = /[.!?]\s|。/;
const SENTENCE_END = /`[^`]*`|(?<!\b(?:e\.g|i\.e|vs|etc|[A-Z]))[.!?]\s+(?=[\p{Lu}`*])|。/gu;

/** The bullets and sentences of an entry. Frontmatter, code, comments, tables and headings are left out. */
export function statementsOf(markdown: string): Statement[] {
  return blocksOf(markdown).flatMap(sentencesOf);
}

function blocksOf(markdown: string): Block[] {
  const blocks: Block[] = [];
  let headings: { level: number; title: string }[] = [];
  let place: Place = {};
  let parents: { indent: number; text: string }[] = [];
  let open: Block | undefined;

  for (const [at, { text: line, kind, level }] of proseLines(markdown).entries()) {
    const text = line.trim();
    const indent = line.length - line.trimStart().length;
    const bare = withoutMarker(text);
    if (text !== "" && (kind === "heading" || (text.startsWith("#") && bare !== text))) {
      headings = headings.filter((above) => above.level < (level || 7));
      place = {
        heading: bare,
        section: at + 1,
        outer: headings.length > 0 ? headings.map(({ title }) => title) : undefined,
      };
      headings.push({ level: level || 7, title: bare });
      [parents, open] = [[], undefined];
    } else if (text === "" || kind === "rule" || NOT_PROSE.test(text)) {
      open = undefined;
    } else if (kind === "item") {
      parents = parents.filter((parent) => parent.indent < indent);
      const isStep = /^(?:\d|. +\[[ xX]\])/.test(text) || undefined;
      open = { lines: [bare], line: at + 1, place, parent: parents.at(-1)?.text, isStep, isBullet: true };
      parents.push({ indent, text: bare });
      blocks.push(open);
    } else if (open && !FIELD.test(text)) {
      open.lines.push(text);
      if (!open.isBullet && indent === 0) parents = introduction(text);
    } else if (indent < 4 || parents.some((parent) => parent.indent >= 0)) {
      open = { lines: [text], line: at + 1, place, isBullet: false };
      blocks.push(open);
      if (indent === 0) parents = introduction(text);
    }
  }
  return blocks;
}

function introduction(text: string): { indent: number; text: string }[] {
  return /(?::|\*\*)$/.test(text) ? [{ indent: -1, text }] : [];
}

/** The lines of an entry without quote marks; those of frontmatter, fenced code and comments are blank. */
function proseLines(markdown: string): MarkdownLine[] {
  let isInComment = false;
  return readLines(withoutBom(markdown)).map((line) => {
    const text = line.text.replace(/^ {0,3}(?:> ?)+/, "");
    const isSkipped = isInComment || isCode(line) || line.kind === "field";
    isInComment = (isInComment || (!isSkipped && /^\s*<!--/.test(text))) && !text.includes("-->");
    line.text = isSkipped || isInComment ? "" : text.replace(/<!--[^<>]*-->/g, "");
    return line;
  });
}

function sentencesOf({ lines, line, place: { heading, outer, section }, parent, isStep }: Block): Statement[] {
  const whole = lines.join("\n");
  // Most blocks are one sentence, and looking is many times quicker than splitting.
  const ends = MAY_END_SENTENCE.test(whole)
    ? [...whole.matchAll(SENTENCE_END)].filter(([found]) => !found.startsWith("`"))
    : [];
  const statements: Statement[] = [];
  let start = 0;
  let current = line;
  for (const end of [...ends.map((match) => match.index + match[0].length), whole.length]) {
    const wrapped = ends.length === 0 ? lines : whole.slice(start, end).split("\n");
    const text = wrapped.join(" ").trim();
    if (saysSomething(text)) statements.push({ text, line: current, heading, outer, section, parent, isStep });
    current += wrapped.length - 1;
    start = end;
  }
  return statements;
}

/** A lone word, a question and the introduction to a list assert nothing. */
function saysSomething(text: string): boolean {
  return (
    /\S\s+\S|[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]/u.test(text) && /\p{L}/u.test(text) && !/[:?]\**$/.test(text)
  );
}
