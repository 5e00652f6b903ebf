import { count } from "../core/words.js";
import type { Reading } from "../folder/folder.js";
import type { Replacement, ReplaceResult } from "../folder/replace.js";
import { LARGEST_AHEAD } from "../folder/write-ahead.js";
import { checkPath } from "../guards/paths.js";
import { versionOf } from "../model/objects.js";
import { type Change, diffFiles, isMarkdown, isMeta } from "../model/tree-diff.js";
import { reviewIncoming } from "./holds/incoming.js";
import { takeLateWrites } from "./late-writes.js";
import { readPaths, warnOfBarrier } from "./local-edits.js";
import { withKeptLines } from "./privacy/index-lines.js";
import { type RecordOptions, recordFolder } from "./record-folder.js";
import type { Session } from "./session.js";
import type { OnPassed } from "./validate-incoming.js";

/** Where the folder is behind the head. */
export function pendingChanges(session: Session): Change[] {
  const tip = session.tip();
  const disputed = session.files.disputed(tip);
  return diffFiles(session.folderTree, tip).filter(({ path }) => session.folder.covers(path) && !disputed.has(path));
}

/** Brings the incoming holds up to date with the head. */
export function releaseEndedHolds(session: Session): void {
  reviewIncoming(session, pendingChanges(session));
}

function planReplacements(session: Session): Replacement[] {
  const { guards, objects, files, report } = session;
  const isFrozen = session.files.frozen();
  const replacements: Replacement[] = [];
  for (const { path: raw, before, after } of pendingChanges(session)) {
    const local = files.homeAt(raw);
    if (isFrozen(raw)) continue;
    // A merge checks Markdown for the team. What only this workspace's patterns make an entry is checked here.
    const rejection = after && !isMarkdown(raw) ? session.checkBlob(raw, after) : null;
    const path = checkPath(raw, guards.policy.depth);
    if (rejection) report.warn(rejection.state, `${raw} is kept off this disk: ${guards.reasonFor(rejection)}.`, raw);
    else if (typeof path !== "string") continue;
    else if (local && !local.personal) {
      const to = (): Buffer => withKeptLines(local, after ? objects.blob(after) : null);
      replacements.push({ path, from: versionOf(local.raw), size: local.raw.length, to, version: after });
    } else replacements.push({ path, from: before, to: after ? () => objects.blob(after) : null, version: after });
  }
  return replacements;
}

/** For a join that an update will follow: starts on the files of new folders as each passes the guards. */
export function writingAhead({ context, dryRun, folder, objects, replacer }: Session): OnPassed | undefined {
  if (dryRun || !context.onRealDisk) return undefined;
  const newFolderOf = folder.findNewFolders();
  return (path, { id }) => {
    const isNew = isMarkdown(path) && !isMeta(path) && folder.covers(path) && newFolderOf(path) !== undefined;
    if (isNew && objects.sizeOf(id) <= LARGEST_AHEAD) replacer.incoming.writeAhead(path, id, objects.blob(id));
  };
}

/** What an earlier run merged and could not write is received only now. */
export function reportOverdue(session: Session): void {
  const { report, folderTree } = session;
  const { checkedOut } = session.files;
  for (const { path, version: remote = null } of planReplacements(session)) {
    const base = folderTree.version(path);
    if (report.entries.has(path) || checkedOut.has(path)) continue;
    report.add({ path, state: "remote-only", base, local: base, remote });
  }
}

/** The head's version could not be written, so the report must not call it received. */
function leaveWaiting(session: Session, path: string, result: Exclude<ReplaceResult, "replaced" | "diverged">): void {
  const { report, folder, guards } = session;
  session.files.setCause(path, { state: "behind" });
  const warn = (code: string, why: string): void =>
    report.warn(code, `${path} is waiting: it cannot be written, as ${why}, then run tmem merge.`, path);
  if (result === "in-the-way") warn(result, "a file and a folder would share a name. Rename yours");
  else if (result === "name-taken")
    warn("in-the-way", `this disk takes it for ${guards.shown(folder.names.rivalAt(path) ?? path)}. Rename that`);
  else if (result === "unwritable")
    warn(result, "it is open in another program or its folder is closed to you. Close it or fix the permissions");
  else warnOfBarrier(session, path, result);
}

/** Writes the head's versions to the disk. Returns the paths to look at again, as where someone changed the file first. */
async function writePending(session: Session): Promise<string[]> {
  const replacements = planReplacements(session);
  if (replacements.length === 0) return [];
  if (replacements.length > 500) session.context.progress(`Writing ${count(replacements.length, "entry", "entries")}`);
  const results = await session.replacer.apply(replacements);
  const diverged: string[] = [];
  for (const { path, version = null } of replacements) {
    const result = results.get(path) ?? "diverged";
    if (result === "replaced") {
      session.folderTree.put(path, version);
      session.files.clearCause(path);
    }
    // A file with kept lines is read again, since the update has moved them.
    if (result === "diverged" || (result === "replaced" && session.files.homeAt(path))) diverged.push(path);
    else if (result !== "replaced") leaveWaiting(session, path, result);
  }
  await session.save();
  session.replacer.finish();
  return diverged;
}

function isFile(reading: Reading): boolean {
  return reading === "too-large" || Buffer.isBuffer(reading);
}

/** The first step of every change: what people wrote goes into history before anything is put over it. */
export async function commitFolder(session: Session, options: RecordOptions = {}): ReturnType<typeof recordFolder> {
  if (!session.dryRun) await takeLateWrites(session);
  return recordFolder(session, options);
}

/** The last step of every change: saves the session, then brings the folder up to the head. */
export async function saveAndUpdate(session: Session): Promise<void> {
  const rounds = 3;
  for (let round = 1; ; round++) {
    releaseEndedHolds(session);
    if (session.dryRun) return;
    await session.save();
    if (round > rounds) return;
    const diverged = await writePending(session);
    const raced = new Set([...diverged, ...(await takeLateWrites(session))]);
    // Deletions wait for a full scan, which alone can tell whether there are too many.
    const only = [...raced].filter((path) => isFile(session.folder.read(path, 0)));
    if (only.length === 0) break;
    await recordFolder(session, { only: readPaths(session, only), agent: null });
  }
  session.folder.names.respellFolders();
  for (const hooks of session.hooks) hooks.afterUpdate?.(session);
}
