import { textOf } from "../../core/encoding.js";
import { TmemError } from "../../core/errors.js";
import { keepOutsideHistory } from "../../engine/kept-versions.js";
import { findMarkers } from "../../engine/markers.js";
import { mergeWithDisk } from "../../engine/merge-with-disk.js";
import { Privacy } from "../../engine/privacy/privacy.js";
import type { Session } from "../../engine/session.js";
import { isWipe } from "../../guards/holds.js";
import type { EntryPath } from "../../guards/paths.js";
import type { MergeResult } from "../../merge/text/types.js";
import { type ObjectId, type Version, versionOf } from "../../model/objects.js";
import { diskDivergence } from "../entries/access.js";
import { applyEdit } from "../entries/edits.js";
import { type StoreOptions, storeChanges } from "../entries/write.js";

export interface PersonsEdit {
  path: EntryPath;
  /** What the person started from; null for nothing, or nothing that is still known. */
  base: Buffer | null;
  wanted: Buffer;
  disk: Buffer | null;
}

interface Saved {
  to: Buffer;
  commit: ObjectId | null;
  conflict?: string;
  keptAt?: string;
}

const asSave = ({ context }: Session): StoreOptions => ({ op: "commit", byPerson: context.isPerson });

export function isPresentable(session: Session, path: string, bytes: Buffer): boolean {
  return !session.guards.check(path, bytes) && !findMarkers(session, path, textOf(bytes));
}

/**
 * A last line that is still being typed has no end, which the merge takes for a wish that the file have none. When
 * someone else's line comes last it keeps its own, or the next appended line would run into it.
 */
function withLastLineEnd(merged: Buffer, wanted: Buffer, disk: Buffer): Buffer {
  const lastLine = (bytes: Buffer): string => textOf(bytes).split("\n").at(-1) ?? "";
  const end = /\r?\n$/.exec(textOf(disk))?.[0];
  return end && !["", lastLine(wanted)].includes(lastLine(merged)) ? applyEdit(merged, (text) => text + end) : merged;
}

/** The text with both the person's and the disk's changes in it; undefined when they collide. */
export async function mergePersonsEdit(session: Session, edit: PersonsEdit): Promise<Buffer | undefined> {
  const { wanted, disk } = edit;
  const merged = await mergeWithDisk(session, edit);
  // Saving an untouched text over a deletion brings the file back.
  if (merged === null) return wanted;
  return merged && disk && merged !== wanted && merged !== disk ? withLastLineEnd(merged, wanted, disk) : merged;
}

/** The merge in which the person's lines stand wherever the two collide. */
export async function mergeOver(
  session: Session,
  { base, wanted }: PersonsEdit,
  disk: Buffer,
): Promise<MergeResult & { bytes: Uint8Array }> {
  const { mergeBytes } = await import("../../merge/text/index.js");
  const options = { stampKeys: session.settings["merge.stampKeys"], take: "ours" as const };
  return mergeBytes({ base: base ?? Buffer.alloc(0), ours: wanted, theirs: disk }, options);
}

/** As much of a base as may be shared, since a conflict's record carries it to the team. */
function storeBase(session: Session, { path, base }: PersonsEdit): Version {
  const local = base && new Privacy(session).split(path, base, session.folderTree.version(path));
  const shared = local?.personal ? null : (local?.shared ?? base);
  return shared && !session.guards.check(path, shared) && !session.guards.checkStoredText(path, shared)
    ? session.objects.stage("blob", shared)
    : null;
}

/** The person's text, with the disk's changes to other lines. Neither a secret nor a wipe comes along. */
async function withOtherLines(session: Session, edit: PersonsEdit): Promise<Buffer> {
  const { path, base, wanted, disk } = edit;
  if (!disk || !isPresentable(session, path, disk) || (base && isWipe(base, disk))) return wanted;
  const merged = withLastLineEnd(Buffer.from((await mergeOver(session, edit, disk)).bytes), wanted, disk);
  return isPresentable(session, path, merged) ? merged : wanted;
}

/**
 * In a file that is already one side of a conflict, moves the other writer's change to the other side, so that this
 * collision is one more hunk of that conflict. False when it collides there too, and so is a third version.
 */
async function joinOpenConflict(session: Session, edit: PersonsEdit): Promise<boolean> {
  const { path } = edit;
  const draft = session.draft();
  const [ours, theirs] = [draft.tree.version(path), session.folderTree.version(path)];
  const joined = await draft.combine(path, { base: storeBase(session, edit), ours, theirs }, "text");
  if (!joined || !draft.place(path, joined)) return false;
  if (joined === ours) return true;
  await session.beforeCommit(draft.tree);
  session.commit(draft.tree, { op: "commit", message: `Update ${path}`, agent: null });
  return true;
}

/** The person's lines go into the file, and the version that they collided with stays at the path as `theirs`. */
async function saveOver(session: Session, edit: PersonsEdit): Promise<Saved> {
  const { path, disk } = edit;
  const wanted = await withOtherLines(session, edit);
  const folderTree = session.folderTree.version(path);
  const isPersonal = new Privacy(session).split(path, wanted, folderTree)?.personal === true;
  // A personal note, a line that stays home, a secret or a held wipe is in no commit, and must not get into one.
  const needsCopy = disk !== null && (isPersonal || versionOf(disk) !== folderTree);
  const keptAt = needsCopy ? keepOutsideHistory(session, path, disk) : undefined;
  const disputed = session.files.disputed().get(path);
  if (!isPersonal && !(disputed && disk && (await joinOpenConflict(session, edit)))) {
    // Told where this text really started from, the commit finds the collision as it would after a pull. So does the
    // next one, should this process die once the file is written.
    const start = !disputed ? storeBase(session, edit) : disk ? disputed.base : folderTree;
    session.folderTree.put(path, start);
  }
  const commit = await storeChanges(session, [{ path, from: disk, to: wanted }], asSave(session));
  const conflict = session.files.disputed().get(path)?.id;
  return { to: wanted, commit, ...(conflict && { conflict }), ...(keptAt && { keptAt }) };
}

export async function savePersonsEdit(session: Session, edit: PersonsEdit): Promise<Saved> {
  const { path, wanted, disk } = edit;
  const markers = findMarkers(session, path, textOf(wanted));
  if (markers) {
    throw new TmemError("unresolved-markers", `The text for ${path} has conflict markers on line ${markers}.`, {
      hint: "Keep one version of those lines.",
      line: markers,
    });
  }
  const merged = await mergePersonsEdit(session, edit);
  // A text that the guards refuse is refused as it stands, so that the line they name is the person's own.
  const to = isPresentable(session, path, wanted) ? merged : wanted;
  // Nor may a secret that someone else put in the file stop this save.
  if (!to || (to !== wanted && !isPresentable(session, path, to))) return saveOver(session, edit);
  const redo = async (current: Buffer | null): Promise<Buffer> => {
    const again = await mergePersonsEdit(session, { ...edit, disk: current });
    if (!again || !isPresentable(session, path, again)) throw diskDivergence(path);
    return again;
  };
  const change = { path, from: disk, to, redo };
  const commit = await storeChanges(session, [change], asSave(session));
  return { to: change.to, commit };
}
