// Finds the links in a text. link-graph.ts says where they lead.
import { isCode, readLines } from "./blocks.js";
import { splitLines, withoutBom, withoutEnd } from "./lines.js";
import { destinationOf, type Link, leavesMemory, pathFrom } from "./link-graph.js";

const CODE_OR_COMMENT = /(?<!`)(`{1,8})(?!`)(?:(?!\n\n)[\s\S]){1,2000}?(?<!`)\1(?!`)|<!--[\s\S]{0,2000}?-->/g;
const TARGET = String.raw`(?:<([^<>\n]{1,1000})>|((?:\\.|[^\s()\\]|\([^\s()]{0,200}\)){1,1000}))`;
const LABEL = String.raw`(?<!\\)\[(?:[^[\]]|\[[^[\]]{0,200}\]){0,1000}\]`;
const TITLE = `(?:\\s+(?:"[^"]{0,500}"|'[^']{0,500}'))?`;
// The look-ahead lets an image inside a link's text be found as well as the link.
const INLINE = String.raw`(?=${LABEL}\(\s{0,8}${TARGET}${TITLE} {0,8}\))\[`;
const DEFINITION = String.raw`^[ >]{0,8}\[(?!\^)[^\]\n]{1,200}\]:\s{0,8}${TARGET}${TITLE}[ \t]*$`;
const HTML = String.raw`<(?:a|img)\s[^<>]{0,300}?\b(?:href|src)=(?:"([^"\n]{1,1000})"|'([^'\n]{1,1000})')`;
const LINK = new RegExp(`${INLINE}|${DEFINITION}|${HTML}`, "dgm");
/** In a table, the bar before a label is escaped. */
const WIKI_LINK = /\[\[([^[\]|#\n]{1,200}?)(?:(?:\\?\||#)[^[\]\n]{0,200})?\]\](?!\()/dg;
/** A header holds links only as Obsidian writes them: `related: "[[note]]"`. */
const IN_HEADER = /(?<=["'])(\[\[[^[\]\n]{1,400}\]\])(?=["'])|[^\n]/g;

/** Blanks what holds no links. What is left keeps its line and column. */
function proseOf(markdown: string): string {
  let [isInList, isInParagraph] = [false, false];
  const lines = readLines(withoutBom(markdown)).map((line) => {
    const { text, kind } = line;
    const isIndentedCode = /^(?: {4}|\t)/.test(text) && !isInList && !isInParagraph;
    if (!isIndentedCode && (kind === "item" || (kind !== "code" && /^\S/.test(text)))) isInList = kind === "item";
    isInParagraph = kind === "text" && !isIndentedCode;
    if (kind === "field" && text.includes("[[")) return withoutEnd(text).replace(IN_HEADER, (_, link) => link ?? " ");
    return isCode(line) || kind === "field" || isIndentedCode ? "" : withoutEnd(text);
  });
  return lines.join("\n").replace(CODE_OR_COMMENT, (code) => code.replace(/[^\n]/g, "c"));
}

export interface PlacedLink extends Link {
  /** Where its target starts. Both count from 0, in a text without its BOM. */
  line: number;
  column: number;
}

/** Every link of a text that may lead to a file, in order. Addresses and bare anchors are left out. */
export function findLinks(text: string): PlacedLink[] {
  if (!/\][(:\]]|<(?:a|img)\s/.test(text)) return [];
  const [prose, lines] = [proseOf(text), splitLines(withoutBom(text))];
  const spans = [LINK, WIKI_LINK].flatMap((pattern) =>
    Array.from(prose.matchAll(pattern), ({ indices }) => {
      const [start = 0, end = 0] = indices?.slice(1).find(Boolean) ?? [];
      return { start, end, isWiki: pattern === WIKI_LINK };
    }),
  );
  let [line, lineStart, lineEnd] = [0, 0, prose.indexOf("\n")];
  return spans
    .sort((a, b) => a.start - b.start)
    .flatMap(({ start, end, isWiki }) => {
      for (; lineEnd >= 0 && lineEnd < start; lineEnd = prose.indexOf("\n", lineStart))
        [line, lineStart] = [line + 1, lineEnd + 1];
      const column = start - lineStart;
      const target = lines[line]?.slice(column, end - lineStart) ?? "";
      return (isWiki ? target.trim() : destinationOf(target)) ? { target, isWiki, line, column } : [];
    });
}

/** A text's links, each once. They do not depend on where the text is, so they can be stored by its version. */
export function linksOf(text: string): Link[] {
  const links = findLinks(text).map(({ target, isWiki }) => [`${isWiki} ${target}`, { target, isWiki }] as const);
  return [...new Map(links).values()];
}

/** The paths that the relative links of the entry at `path` spell inside the memory, whether or not they exist. */
export function linkedPaths(path: string, text: string): string[] {
  const paths = findLinks(text).flatMap(({ target, isWiki }) => {
    const file = isWiki ? undefined : destinationOf(target);
    const linked = file && !file.startsWith("/") && pathFrom(path, file);
    return linked && !leavesMemory(linked) ? linked + (file.endsWith("/") ? "/" : "") : [];
  });
  return [...new Set(paths)];
}
