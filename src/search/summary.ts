// What a note says, in a line. The reader already sees its path, so nothing that the path says is said again.
import { splitWords } from "../core/split-words.js";
import { isCode, type MarkdownLine, readLines, withoutMarker } from "../markdown/blocks.js";
import { isIndex } from "../markdown/index-lines.js";
import { linkedPaths } from "../markdown/links.js";
import { textOfField } from "../model/fact/fields.js";
import type { ParsedNote } from "./parsed-note.js";
import { stem } from "./terms.js";

/** In characters. Enough for any line of a briefing. */
const LONGEST = 200;
/** A summary is taken from this much of a note's start. */
const OPENING = 4000;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const LABEL = /^([^:：.`]{1,30})(?::\s+|：|:$)/;
const DATE = /\b(?:19|20)\d\d\b/;
/** A labelled value of fewer words, such as an author or a status, describes the note and not its subject. */
const FEWEST_WORDS = 6;
/** A title this long states the point, and what follows it is the background. */
const WHOLE_STATEMENT = 9;

export const withoutComments = (text: string): string => text.replace(COMMENT, "");

const plain = (text: string): string =>
  withoutMarker(text)
    .replace(/!\[[^[\]]*\]\([^()]*\)|^\[![A-Z]+\]/g, "")
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/\*\*(\S[^*]*)\*\*/g, "$1")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^([*_])(.+)\1$/, "$2");

const stemsOf = (text: string): string[] => splitWords(text).map(stem);

/** Whether a text has anything to add to another. Words as short as "a" and "of" do not count, but numbers do. */
function adds(text: string, known: string): boolean {
  const old = new Set(stemsOf(known));
  return stemsOf(text).some((word) => !old.has(word) && !/^(?:[a-z]{1,2}|the|and|for)$/.test(word));
}

/** A path or a name with dashes counts as one, and a date or an aside as none. */
function countWords(text: string): number {
  return splitWords(text.replace(/\([^()]*\)|(?<![!-~])\d[!-~]*/g, " ").replace(/[!-~]*[A-Za-z][!-~]*/g, "x")).length;
}

function isAboutTheNote(line: string): boolean {
  const value = line.replace(LABEL, "");
  const [words, isSentence] = [countWords(value), /[.!。]$/.test(value)];
  if (words >= FEWEST_WORDS) return false;
  return DATE.test(value) ? value !== line || !isSentence || words < 3 : value !== line && !isSentence;
}

/** Paragraphs and items, with their wrapped lines joined. A row of a table, or an item that starts with a link, is none. */
function proseOf(lines: MarkdownLine[]): string[] {
  const prose: string[] = [];
  let isOpen = false;
  for (const { kind, text } of lines) {
    const line = kind === "text" || (kind === "item" && !withoutMarker(text).startsWith("[")) ? plain(text) : "";
    const continues: boolean = isOpen && kind === "text" && !(/^[\s>]*\*\*/.test(text) && LABEL.test(line));
    if (line && continues) prose[prose.length - 1] += ` ${line}`;
    else if (line) prose.push(line);
    isOpen = line !== "" && !isAboutTheNote(prose.at(-1) ?? "");
  }
  return prose;
}

/** Its description, or else its title and the first words that say something. */
export function summaryOf({ path, parts, fact }: ParsedNote): string {
  if (fact) return fact.text.slice(0, LONGEST);
  const description = textOfField(parts, "description") ?? textOfField(parts, "summary") ?? "";
  if (adds(description, path)) return description.slice(0, LONGEST);
  const lines = readLines(withoutComments(parts.body.slice(0, OPENING)), "");
  const heading = plain(textOfField(parts, "title") ?? lines.find(({ kind }) => kind === "heading")?.text ?? "");
  // Such a label is a serial number or a kind of note, as in "ADR-12: Use Postgres".
  const label = LABEL.exec(heading)?.[1] ?? "";
  const rest = (/\d/.test(label) || !adds(label, path) ? heading.replace(LABEL, "") : heading).trim();
  const title = adds(rest, path) ? rest : "";
  if (countWords(title) >= WHOLE_STATEMENT) return title.slice(0, LONGEST);
  const prose = proseOf(lines).filter((line) => adds(line, `${path} ${heading}`));
  const telling = prose.filter((line) => !isAboutTheNote(line));
  const said = telling.length > 0 ? telling : prose.filter((line) => !DATE.test(line));
  const text = said.map((line) => (/[.!?:;。]$/.test(line) || line === said.at(-1) ? line : `${line};`)).join(" ");
  // Where a note is all tables or code, its sections say what is in it.
  const sections = lines.flatMap(({ kind, text }) => (kind === "heading" ? plain(text) : [])).slice(1);
  return [title, text || sections.join("; ")].filter(Boolean).join(": ").slice(0, LONGEST);
}

/** What an index says of each note that it links to, in its order. Empty where it only names the note. */
export function indexLinesOf(path: string, index: string): [path: string, said: string][] {
  const said = new Map<string, string>();
  for (const line of isIndex(path) ? readLines(withoutComments(index)) : []) {
    if (isCode(line) || line.kind === "field" || !line.text.includes("](")) continue;
    const text = line.text.slice(0, OPENING).trim();
    const [linked, words] = [linkedPaths(path, text), plain(text.replace(/\[[^[\]]*\]\([^()]*\)/g, ""))];
    const isTelling = linked.length === 1 && line.kind !== "row" && adds(words, linked[0] ?? "");
    for (const target of linked)
      if (!said.get(target)) said.set(target, isTelling ? plain(text).slice(0, LONGEST) : "");
  }
  return [...said];
}
