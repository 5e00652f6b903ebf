// Format 1 knew a note at home by checksums of its longest lines, and an index line by its hash, and kept no text.
import { crc32 } from "node:zlib";
import { textOf } from "../../core/encoding.js";
import type { HomeCause, LocalState } from "../../core/types.generated.js";
import { LARGEST_ENTRY } from "../../folder/replace.js";
import { withoutMarker } from "../../markdown/blocks.js";
import { isSharedInPart } from "../../markdown/index-lines.js";
import { splitLines, trimmedLines } from "../../markdown/lines.js";
import { deriveId } from "../../model/objects.js";
import type { Session } from "../session.js";
import type { HomeHistory } from "./history.js";

function holdsMostOf(lines: string[], sample: Record<string, number>): boolean {
  const sums = new Set(lines.map((line) => String(crc32(withoutMarker(line).trim()))));
  return Object.entries(sample).reduce((lead, [sum, length]) => lead + (sums.has(sum) ? length : -length), 0) > 0;
}

/** Finds those notes and lines in the folder. The next scan puts the notes' texts into the home history. */
export function migrateKeptNotes({ state, folder, folderTree, objects, context }: Session, history: HomeHistory): void {
  const { personal = [], keptLines = {} } = state;
  const notes: NonNullable<LocalState["keptNotes"]> = {
    ...Object.fromEntries(personal.map((path) => [path, { reason: "marked" as const }])),
    ...state.keptNotes,
  };
  state.personal = state.keptNotes = state.keptLines = undefined;
  if (Object.keys(notes).length + Object.keys(keptLines).length === 0) return;

  state.atHome ??= {};
  for (const [path, { reason, isNew }] of Object.entries(notes)) state.atHome[path] = { reason, isNew };
  const gone = Object.entries(notes).filter(([path]) => folder.read(path, 0) === null);
  for (const path of folder.list().paths) {
    const raw = Object.hasOwn(notes, path) ? null : folder.read(path, LARGEST_ENTRY);
    if (!Buffer.isBuffer(raw)) continue;
    const [texts, last] = [splitLines(textOf(raw)), folderTree.version(path)];
    const original = last ? undefined : gone.find(([, { lines = {} }]) => holdsMostOf(texts, lines));
    if (original) state.atHome[path] = { reason: original[1].reason, isNew: true };
    const shared = new Set(last && trimmedLines(textOf(objects.blob(last))));
    const lines = texts.flatMap((text, i): [number, HomeCause][] => {
      const from = shared.has(text.trim()) ? undefined : keptLines[deriveId(text.trim())];
      return from === undefined
        ? []
        : [[i + 1, isSharedInPart(from) ? { reason: "earlier" } : { reason: "link", from }]];
    });
    const cause = lines[0]?.[1];
    // Any other file goes whole now, or waits whole.
    if (cause && isSharedInPart(path))
      history.add({ path, ...cause, time: context.now(), lines: Object.fromEntries(lines) }, raw);
  }
}
