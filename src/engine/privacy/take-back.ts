// When a note comes home, what its text left behind in the folder and in unpushed commits is put right.
import { textOf } from "../../core/encoding.js";
import { Originals } from "../../guards/descent.js";
import { tellingPassages } from "../../markdown/wording.js";
import { type Change, diffFiles } from "../../model/tree-diff.js";
import type { Session } from "../session.js";
import { HomeText } from "./home-text.js";
import { meetIgnoredNotes } from "./ignored-notes.js";
import { withdrawNotes } from "./withdraw.js";

type Edit = Change & { bytes?: Buffer | null };

/** A look at some files misses the name that a marked note was moved from. */
function goneUnpushed({ objects, base, folder, folderTree }: Session): Change[] {
  return diffFiles(objects.treeOf(base), folderTree)
    .filter(({ path, after }) => after && folder.covers(path) && folder.read(path, 0) === null)
    .map(({ path, after }) => ({ path, before: after, after: null }));
}

/** Whether an edit takes home text out of a version that is not pushed yet, as the second half of a move does. */
function leavesHomeText({ objects, base, settings, keptNotes }: Session, edits: Edit[], homeText: HomeText): boolean {
  if (!settings.remote || keptNotes.history.versions.length === 0) return false;
  const pushed = objects.treeOf(base);
  return edits.some(({ path, before }) => {
    const teams = pushed.version(path);
    return before && before !== teams && homeText.sourceOf(textOf(objects.blob(before)), teams);
  });
}

function isMadeOf(original: Buffer, text: Buffer): boolean {
  const originals = new Originals<true>();
  originals.add(tellingPassages(textOf(original)), true);
  return originals.makeUp(textOf(text));
}

/** True if the head or the folder tree changed, so that the `edits` of this scan must be found again. */
export function takeBack(session: Session, edits: Edit[], unrecorded: Edit[], isWholeScan: boolean): boolean {
  const { objects, folderTree, keptNotes, files } = session;
  if (isWholeScan) meetIgnoredNotes(session, edits);
  const paths = keptNotes.takeNew(isWholeScan);
  const isDeleting = edits.some(({ after }) => after === null);
  const waiting = files.atHome
    .map(([path]) => path)
    .filter((path) => isDeleting && keptNotes.get(path) && !keptNotes.isAtHome(path) && !folderTree.version(path));
  const homeText = new HomeText(session, edits);
  const isWithdrawing = paths.length > 0 || leavesHomeText(session, edits, homeText);
  if (!isWithdrawing && waiting.length === 0) return false;

  let originals: Originals<string> | undefined;
  const isTaken = (bytes: Buffer): boolean => {
    if (!originals) {
      originals = new Originals();
      for (const path of [...paths, ...waiting]) {
        const raw = files.homeAt(path)?.raw ?? keptNotes.history.read({ blob: keptNotes.get(path)?.version ?? null });
        if (raw) originals.add(tellingPassages(textOf(raw)), path);
      }
    }
    return originals.makeUp(textOf(bytes));
  };
  // The file that takes the name may have another home note's text.
  const isStillIn = (old: Buffer, now: Buffer): boolean => isTaken(now) && isMadeOf(old, now);
  // To move a note to where it stays home takes nothing from the team, whose version is written here again.
  const isMoved = ({ before, after, bytes }: Edit): boolean =>
    before !== null &&
    isTaken(objects.blob(before)) &&
    !(after && isStillIn(objects.blob(before), bytes ?? objects.blob(after)));
  const moved = [...edits, ...unrecorded, ...(isWholeScan ? [] : goneUnpushed(session))].filter(isMoved);
  for (const { path, after } of moved) if (after === null) folderTree.put(path, null);
  if (!isWithdrawing) return moved.length > 0;
  const names = [...paths, ...moved.map(({ path }) => path)];
  return withdrawNotes(session, names, isMoved, homeText) || moved.length > 0;
}
