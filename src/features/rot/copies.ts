import { Buckets } from "../../core/buckets.js";
import { headOf } from "../../markdown/frontmatter.js";
import { splitLines } from "../../markdown/lines.js";

export interface Copy {
  path: string;
  original: string;
  isExact: boolean;
}

interface Body {
  path: string;
  lines: Set<string>;
  size: number;
}

/** Of the longer note's text, in lines that both have. */
const NEARLY = 0.9;
/** In bytes. A shorter body is a stub, such as "TODO". */
const SHORTEST = 20;

const sizeOf = (lines: string[]): number => Buffer.byteLength(lines.join(""));

/** The notes whose body an earlier one has too, whatever their frontmatter, case and spacing. */
export function copies(notes: Iterable<{ path: string; text: string }>): Copy[] {
  const [byText, byLine] = [new Map<string, string>(), new Buckets<string, Body>()];
  // The copy is likely to have the longer name, as in "deploy copy.md".
  const ordered = [...notes].sort(({ path: a }, { path: b }) => a.length - b.length || (a < b ? -1 : 1));
  return ordered.flatMap(({ path, text }): Copy[] => {
    const plain = splitLines(text.slice(headOf(text).length)).map((line) =>
      line.toLowerCase().replace(/\s+/g, " ").trim(),
    );
    const lines = new Set(plain.filter(Boolean));
    const [whole, size] = [plain.filter(Boolean).join(" "), sizeOf([...lines])];
    if (size < SHORTEST) return [];
    const same = byText.get(whole);
    if (same) return [{ path, original: same, isExact: true }];
    byText.set(whole, path);

    // A near copy must have some of the longest lines, which keeps the comparisons few.
    const longest = [...lines].sort((a, b) => b.length - a.length).slice(0, 8);
    const like = [...byLine.near(longest)].find(
      (other) => sizeOf([...lines].filter((line) => other.lines.has(line))) >= NEARLY * Math.max(size, other.size),
    );
    if (like) return [{ path, original: like.path, isExact: false }];
    byLine.add(longest, { path, lines, size });
    return [];
  });
}

export function describeCopy({ original, isExact }: Copy): string {
  return `is ${isExact ? "" : "nearly "}a copy of ${original}. Keep one of them.`;
}
