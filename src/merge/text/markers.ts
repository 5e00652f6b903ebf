import { BOM } from "../../core/encoding.js";
import type { MergeResult, Versions } from "./types.js";

const USUAL_SIZE = 7;

function longestLookAlike(texts: string[]): number {
  let longest = 0;
  for (const text of texts) {
    for (const [, run = ""] of text.matchAll(/^\uFEFF?(<+|\|+|=+|>+)/gm)) longest = Math.max(longest, run.length);
  }
  return longest;
}

/** The merge in git's diff3 style, with markers longer than any line of the text that looks like one. */
export function withMarkers(result: MergeResult, labels: Versions<string>): { text: string; markerSize: number } {
  const texts = result.chunks.flatMap((c) => (c.kind === "agreed" ? [c.text] : [c.ours, c.base, c.theirs]));
  const markerSize = Math.max(USUAL_SIZE, longestLookAlike(texts) + 1);
  const eol = [result.text, ...texts].join("").match(/\r?\n/)?.[0] ?? "\n";
  const marker = (sign: string, label = "") =>
    `${sign.repeat(markerSize)} ${label.replace(/[\r\n]+/g, " ")}`.trimEnd() + eol;
  const ended = (text: string) => (text === "" || text === BOM || text.endsWith("\n") ? text : text + eol);

  const parts = result.chunks.map((chunk) =>
    chunk.kind === "agreed"
      ? chunk.text
      : marker("<", labels.ours) +
        ended(chunk.ours) +
        marker("|", labels.base) +
        ended(chunk.base) +
        marker("=") +
        ended(chunk.theirs) +
        marker(">", labels.theirs),
  );
  return { text: parts.join(""), markerSize };
}

/** Whether any marker of exactly this size is left. */
export function hasMarkers(text: string, markerSize: number): boolean {
  const n = `{${markerSize}}`;
  return new RegExp(`^\uFEFF?(?:(?:<${n}|\\|${n}|>${n})(?: .*)?|=${n}[ \\t]*)$`, "m").test(text);
}
