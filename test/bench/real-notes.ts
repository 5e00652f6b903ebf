// A memory of any size, made of real notes. They come from a gzipped JSON file whose `texts` is a list of them.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";

export const realPath = (i: number): string => `topic-${Math.floor(i / 100)}/note-${i}.md`;

/** Where there are too few, each comes again with another last line. Returns the size in MB. */
export function writeRealNotes(dir: string, file: string, size: number): number {
  const all: string[] = JSON.parse(gunzipSync(readFileSync(file)).toString()).texts;
  // Notes that would stay home are in no commit, and so in no index.
  const texts = all.filter((text) => !/^\s*(?:type|share|private|scope|visibility):|<private>/m.test(text));
  let bytes = 0;
  for (let i = 0; i < size; i++) {
    const text = `${texts[(i * 7919) % texts.length]}\n\nCopy ${i}.\n`;
    mkdirSync(dirname(join(dir, realPath(i))), { recursive: true });
    writeFileSync(join(dir, realPath(i)), text);
    bytes += text.length;
  }
  return bytes / 1e6;
}
