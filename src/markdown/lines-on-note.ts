// Every line that may tell of one note. It errs towards too many, since what it misses gives the note away.
import { indentOf, type MarkdownLine, readLines } from "./blocks.js";
import { joinLines, splitLines } from "./lines.js";
import { type Mention, mentionSpans } from "./mentions.js";

/** Counted from 0: each passage with a mention that `names` picks, and the lines that are indented under it. */
function linesNaming(text: string, names: (mention: Mention) => boolean): Set<number> {
  const lines = readLines(text);
  const found = new Set<number>();
  // Read as an index, so that every line counts.
  for (const { start, lines: own, mentions } of mentionSpans("MEMORY.md", lines)) {
    if (!mentions.some(names)) continue;
    const isUnder = (line?: MarkdownLine): boolean =>
      line !== undefined && indentOf(line) > indentOf(own[0]) && !line.text.includes("](");
    for (let at = start; at < start + own.length || isUnder(lines[at]); at++) found.add(at);
  }
  return found;
}

/** An index that says of a note just what `earlier` did, which by default is nothing. */
export function revertLinesNaming(text: string, names: (mention: Mention) => boolean, earlier = ""): string {
  const [lines, old] = [splitLines(text), splitLines(earlier)];
  const [own, had] = [linesNaming(text, names), [...linesNaming(earlier, names)]];
  const pick = (from: string[], numbers: Iterable<number>): string => Array.from(numbers, (at) => from[at]).join("");
  const restored = pick(old, had);
  if (restored === pick(lines, own)) return text;
  const [first = 0] = had;
  const above = first === 0 ? -1 : lines.indexOf(old[first - 1] ?? "");
  const [place = above < 0 && first > 0 ? lines.length : above + 1] = own;
  const rest = lines.slice(place).filter((_, at) => !own.has(place + at));
  return joinLines([...lines.slice(0, place), ...splitLines(restored), ...rest]);
}
