// The lines of an index that exist to list a note, as against the rules in it that only cite one.
import { type MarkdownLine, readLines, withoutMarker } from "./blocks.js";
import { withoutBom } from "./lines.js";
import type { Link } from "./link-graph.js";
import { findLinks, type PlacedLink } from "./links.js";

/** A link that opens its line and is not the subject of a sentence: nothing follows it, or a separator does. */
const LISTING =
  /^[^\p{L}\p{N}[]{0,8}(?:\[\[[^\]]*\]\]|\[(?:[^[\]]|\[[^[\]]*\])*\](?:\((?:[^()]|\([^()]*\))*\)))[*_]{0,3}(?:\s*(?:$|[:|(–—→·：（])|\s+-+\s)/u;

const indentOf = ({ text }: MarkdownLine): number => text.search(/\S/);

/** Where the item or row at `start` ends, if it lists a note. One with items or code under it holds more than that. */
function endOfListing(lines: MarkdownLine[], start: number): number | undefined {
  const first = lines[start] as MarkdownLine;
  if (first.kind !== "item" && first.kind !== "row") return undefined;
  if (!LISTING.test(withoutMarker(first.text.slice(0, 2000)))) return undefined;
  let end = start + 1;
  const isUnder = (line: MarkdownLine | undefined): boolean => line !== undefined && indentOf(line) > indentOf(first);
  while (lines[end]?.kind === "text" && isUnder(lines[end])) end++;
  return isUnder(lines[lines[end]?.kind === "blank" ? end + 1 : end]) ? undefined : end;
}

/** An index without the items and rows that list a note that `isGone`. One that also links elsewhere stays. */
export function withoutIndexLines(text: string, isGone: (link: Link) => boolean): string {
  const body = withoutBom(text);
  const lines = readLines(body);
  const links = new Map<number, PlacedLink[]>();
  for (const link of findLinks(text)) if (!links.get(link.line)?.push(link)) links.set(link.line, [link]);
  const dropped = new Set<number>();
  for (const start of links.keys()) {
    const span = Array.from({ length: (endOfListing(lines, start) ?? start) - start }, (_, i) => start + i);
    // An address is no link of the graph's, and may be all that the line is for.
    const hasAddress = span.some((at) => lines[at]?.text.includes("://"));
    if (!hasAddress && span.every((at) => (links.get(at) ?? []).every(isGone))) for (const at of span) dropped.add(at);
  }
  const kept = lines.flatMap((line, at) => (dropped.has(at) ? [] : line.text));
  return text.slice(0, text.length - body.length) + kept.join("");
}
