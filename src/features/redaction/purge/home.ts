// What stays on this machine is its owner's alone, so they are only told where it holds an erased text.
import { decode, encode } from "../../../core/encoding.js";
import { pathWord } from "../../../core/words.js";
import type { Session } from "../../../engine/session.js";
import { splitLines } from "../../../markdown/lines.js";
import type { TextEraser } from "./text-eraser.js";

/** After a scan of the folder. `lines` is empty where only a name or a past version holds it. */
export function placesAtHome({ files, keptNotes }: Session, eraser: TextEraser): { path: string; lines: number[] }[] {
  const places = new Map<string, number[]>();
  for (const version of keptNotes.history.versions) {
    const { path, lines } = version;
    const bytes = keptNotes.history.read(version);
    const found = bytes ? eraser.linesIn(bytes).filter((line) => !lines || lines[line]) : [];
    if (found.length > 0 || (!lines && eraser.path(path) !== path)) places.set(path, []);
  }
  for (const [path, local] of files.atHome) {
    const isKept = (line: number): boolean => local.personal || local.kept.some((kept) => kept.line === line);
    const lines = eraser.linesIn(local.raw).filter(isKept);
    if (lines.length > 0) places.set(path, lines);
  }
  return Array.from(places, ([path, lines]) => ({ path, lines }));
}

/** The home history keeps an index whole, with the lines that were the team's. */
export function eraseFromHomeIndexes({ keptNotes }: Session, eraser: TextEraser): void {
  keptNotes.history.amend((bytes, { lines }) => {
    if (!lines || eraser.bytes(bytes) === bytes) return bytes;
    const { text, encoding } = decode(bytes);
    const erased = splitLines(text).map((line, i) => (lines[i + 1] ? line : eraser.text(line)));
    return encode(erased.join(""), { charset: encoding.charset, bom: encoding.bom });
  });
}

export function warnOfHomeText({ report }: Session, path: string): void {
  report.warn(
    "still-at-home",
    `${path} has or had the text in a part that stays on this machine. Take it out, then run: tmem gc --erase ${pathWord(path)}`,
    path,
  );
}
