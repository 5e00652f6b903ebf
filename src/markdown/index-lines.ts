// The lines of an index that exist to list a note, as against the rules in it that only cite one.
import { Buckets } from "../core/buckets.js";
import { indentOf, type MarkdownLine, readLines, withoutMarker } from "./blocks.js";
import { splitLines, withoutBom } from "./lines.js";
import type { Link } from "./link-graph.js";
import { findLinks, type PlacedLink } from "./links.js";

/** A link that opens its line and is not the subject of a sentence: nothing follows it, or a separator does. */
const LISTING =
  /^[^\p{L}\p{N}[]{0,8}(?:\[\[[^\]]*\]\]|\[(?:[^[\]]|\[[^[\]]*\])*\](?:\((?:[^()]|\([^()]*\))*\)))[*_]{0,3}(?:\s*(?:$|[:|(–—→·：（])|\s+-+\s)/u;

/** A file whose job is to list the notes in and below its folder. */
export function isIndex(path: string): boolean {
  return /(?:^|\/)(?:memory|index)\.md$/i.test(path);
}

/** The index that Claude Code loads by itself. Lines of it may stay home while the rest is shared. */
export function isSharedInPart(path: string): boolean {
  return /(?:^|\/)memory\.md$/i.test(path);
}

/** Whether the line is an item or a row that lists a note, and is not a rule that only cites one. */
export function isListing({ kind, text }: MarkdownLine): boolean {
  return (kind === "item" || kind === "row") && LISTING.test(withoutMarker(text.slice(0, 2000)));
}

/** Where the item or row at `start` ends, if it lists a note. One with items or code under it holds more than that. */
function endOfListing(lines: MarkdownLine[], start: number): number | undefined {
  const first = lines[start] as MarkdownLine;
  if (!isListing(first)) return undefined;
  let end = start + 1;
  const isUnder = (line: MarkdownLine | undefined): boolean => line !== undefined && indentOf(line) > indentOf(first);
  while (lines[end]?.kind === "text" && isUnder(lines[end])) end++;
  return isUnder(lines[lines[end]?.kind === "blank" ? end + 1 : end]) ? undefined : end;
}

export interface Listing {
  /** The link that opens it. */
  link: PlacedLink;
  /** From 0. */
  lines: number[];
}

/** The items and rows of an index that list a note that `isGone`. One that also links elsewhere is not among them. */
export function indexLinesIn(text: string, isGone: (link: Link) => boolean): Listing[] {
  const lines = readLines(withoutBom(text));
  const links = new Buckets<number, PlacedLink>();
  const all = findLinks(text);
  for (const link of all) links.add([link.line], link);
  return all.flatMap((link) => {
    const end = links.get(link.line)[0] === link ? endOfListing(lines, link.line) : undefined;
    if (end === undefined) return [];
    const span = Array.from({ length: end - link.line }, (_, i) => link.line + i);
    // An address is no link of the graph's, and may be all that the line is for.
    const isOnlyListing = (at: number): boolean => !lines[at]?.text.includes("://") && links.get(at).every(isGone);
    return span.every(isOnlyListing) ? { link, lines: span } : [];
  });
}

export function withoutLines(text: string, dropped: ReadonlySet<number>): string {
  const body = withoutBom(text);
  const kept = splitLines(body).filter((_, at) => !dropped.has(at));
  return text.slice(0, text.length - body.length) + kept.join("");
}

export function withoutIndexLines(text: string, isGone: (link: Link) => boolean): string {
  return withoutLines(text, new Set(indexLinesIn(text, isGone).flatMap(({ lines }) => lines)));
}
