import { count } from "../../core/words.js";

export interface Section {
  heading: string;
  /** The most of the budget that it may take, so that the sections after it get some. */
  share: number;
  /** What it tells of, first things first: paths, mostly. Nothing is told in two sections. */
  keys: string[];
  /** `used` is the part of the section's room that is taken, from 0 to 1. */
  linesFor(key: string, used: number): string[];
  /** Says how many of its keys did not fit. */
  more?(n: number): string;
}

export interface Layout {
  lines: string[];
  named: Set<string>;
}

/** Bytes rather than characters, since most scripts but Latin take more tokens. */
export const BYTES_PER_TOKEN = 4;

/** As in JSON, where the two quotes stand for the escaped line end. */
export function sizeOf(lines: string[]): number {
  return lines.reduce((sum, line) => sum + Buffer.byteLength(JSON.stringify(line)), 0);
}

export const textOf = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

/** Teammates wrote it and an agent reads it, so it can neither start a line of its own nor hold what people cannot see. */
export function oneLine(text: string, longest = 1000): string {
  const plain = text.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\p{Cs}\p{Default_Ignorable_Code_Point}]/gu, "");
  const letters = [...plain.trim()];
  if (letters.length <= longest) return letters.join("");
  return `${letters
    .slice(0, longest - 3)
    .join("")
    .replace(/[\s,;:.]+\S{0,15}$/, "")}...`;
}

export function leftOutLine(n: number, isPutOff: boolean): string {
  const what = isPutOff ? "not listed, as those that bear on your task come with it" : "left out";
  return `${count(n, "note")} ${what}. To search, use the tool recall, or run: tmem recall TEXT`;
}

/** As much of the sections as so many bytes hold, in whole lines. */
export function layOut(sections: Section[], bytes: number): Layout {
  const [lines, named] = [[] as string[], new Set<string>()];
  let free = bytes;
  for (const { heading, share, keys, linesFor, more } of sections) {
    const waiting = keys.filter((key) => !named.has(key));
    const closing = (n: number): string[] => (more && n > 0 ? [more(n)] : []);
    const room = Math.min(free, bytes * share) - sizeOf([heading, ...closing(waiting.length)]);
    const block = [heading];
    let [used, taken] = [0, 0];
    for (const key of waiting) {
      const own = linesFor(key, used / room);
      used += sizeOf(own);
      if (used > room) break;
      block.push(...own);
      named.add(key);
      taken++;
    }
    block.push(...closing(waiting.length - taken));
    if (block.length === 1 || sizeOf(block) > free) continue;
    free -= sizeOf(block);
    for (const line of block) lines.push(line);
  }
  return { lines, named };
}
