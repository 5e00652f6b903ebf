// The part of `restore` that takes its texts from the home history.
import { TmemError } from "../core/errors.js";
import type { HomeVersion } from "../core/types.generated.js";
import { pathWord } from "../core/words.js";
import { findLocalEdits } from "../engine/local-edits.js";
import { broughtBack, lastLost } from "../engine/privacy/earlier-texts.js";
import { onlyWaits } from "../engine/privacy/kept-notes.js";
import type { Session } from "../engine/session.js";
import { LARGEST_ENTRY } from "../folder/replace.js";
import { lastChangeTo } from "../git/ledger/history.js";
import { checkPath } from "../guards/paths.js";
import { isSharedInPart } from "../markdown/index-lines.js";
import { versionOf } from "../model/objects.js";
import { isWithin } from "../model/tree-diff.js";

/** A folder gets back the notes that were deleted so lately. One that went before was meant to go. */
const LATELY_MS = 24 * 3_600_000;

function onDisk({ folder }: Session, path: string): Buffer | null {
  const reading = folder.read(path, LARGEST_ENTRY);
  return Buffer.isBuffer(reading) ? reading : null;
}

/** What the file has is in one history or the other by now. A text that was at home is there again. */
export async function putAtHome(session: Session, target: string, to: Buffer | null, was?: HomeVersion): Promise<void> {
  const { keptNotes, replacer, files, report } = session;
  const [path, disk] = [checkPath(target), onDisk(session, target)];
  const blocked = (problem: string): TmemError =>
    new TmemError("edits-collide", `${session.guards.shown(target)} ${problem}.`, {
      hint: "Correct or move the file first.",
    });
  if (typeof path !== "string") throw blocked("is a name that tmem does not write");
  const waiting = files.problemAt(path);
  if (disk && waiting) throw blocked(`has an edit that is not in history (${waiting.reason}), and would be lost`);
  await session.save();
  const replacement = { path, from: versionOf(disk), size: disk?.length, to: to && (() => to) };
  const result = versionOf(disk) === versionOf(to) ? "replaced" : (await replacer.apply([replacement])).get(path);
  replacer.finish();
  if (result !== "replaced") throw blocked(`cannot be written (${result})`);
  if (to && was && !was.lines && !onlyWaits(was) && !was.isShared) keptNotes.remember(path, { reason: was.reason }, to);
  await findLocalEdits(session, new Map([[path, to]]));
  report.withdraw("kept-home", path);
  const what = !to ? "the team's text" : was?.lines ? "its lines that stay home" : "an earlier text";
  report.warn(
    "restored-at-home",
    `${path} has ${what} again. For its other versions: tmem log ${pathWord(path)}`,
    path,
  );
}

export function restoreVersion(session: Session, version: HomeVersion, path = version.path): Promise<void> {
  return putAtHome(session, path, broughtBack(session.keptNotes.history, version, onDisk(session, path)), version);
}

/** Whether the last that happened to a path happened at home. `changed` are the team's files with uncommitted edits. */
export function isLastAtHome(session: Session, path: string, changed: Set<string>): boolean {
  const { keptNotes, objects, head } = session;
  if (keptNotes.get(path)) return true;
  const last = keptNotes.history.of(path).at(-1);
  if (last?.blob !== null || changed.has(path)) return false;
  return last.time >= (lastChangeTo(objects, head, path)?.time ?? 0) * 1000;
}

/** Takes back the last change to a file that stays home whole. False if there was none. */
export async function restoreNote(session: Session, path: string): Promise<boolean> {
  const { keptNotes, folderTree } = session;
  const version = lastLost(keptNotes.history, path, onDisk(session, path));
  // Without the file, the update writes the team's version.
  const isTeams = keptNotes.get(path) && !keptNotes.isAtHome(path) && folderTree.version(path);
  if (isTeams) await putAtHome(session, path, null);
  else if (version) await restoreVersion(session, version);
  return Boolean(isTeams || version);
}

/** The notes at home that a folder has lately lost, and the lines that an index in it, or the one named, has. */
export function lostWithin(session: Session, target: string): HomeVersion[] {
  const { keptNotes, context } = session;
  const { history } = keptNotes;
  const latest = new Map(history.versions.map((version) => [version.path, version]));
  return [...latest.values()].flatMap(({ path, blob, time }) => {
    if (!isWithin(path, target)) return [];
    const disk = onDisk(session, path);
    const isLost = isSharedInPart(path)
      ? path === target || !disk
      : blob === null && !disk && time >= context.now() - LATELY_MS;
    return (isLost && lastLost(history, path, disk)) || [];
  });
}
