import type { Rejection } from "../core/rejections.js";
import type { EntryReport, FileState } from "../core/types.generated.js";
import { isBarrier } from "../engine/local-edits.js";
import type { Session } from "../engine/session.js";
import type { Barrier } from "../folder/folder.js";
import { REDACTED } from "../guards/guards.js";
import { hashObject, type Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { diffFiles } from "../model/tree-diff.js";

/** Why a file is not simply what the head says, and which text of it is the memory. */
export interface FileStatus {
  state: FileState;
  /** Null when the memory has nothing at that path. */
  version: Version;
  /** Set for a text that is in no commit, and may never be. */
  bytes?: Buffer;
  /** Set when it may not be read. */
  refusal?: Rejection | Barrier;
  /** All of it stays on this machine, and not only some lines. */
  isPersonal?: boolean;
}

function onDisk({ guards }: Session, state: FileState, path: string, bytes: Buffer): FileStatus {
  return { state, version: hashObject("blob", bytes), bytes, refusal: guards.check(path, bytes) ?? undefined };
}

function rejectedStatus(session: Session, { path, state, rule = "", line }: EntryReport): FileStatus {
  // A name that collides keeps a file from the team, but is no reason not to read it.
  const reading = rule === "name-collision" && session.folder.read(path, session.guards.policy.entryBytes);
  if (Buffer.isBuffer(reading)) return onDisk(session, "rejected", path, reading);
  return { state: "rejected", version: null, refusal: { state, rule, line } as Rejection };
}

/**
 * The state of each file that is not in step, for a dry run that has recorded the folder over the tree `last`. Where a
 * file has two states, the later step here decides.
 */
export function statusOfFiles(session: Session, last: Tree): Map<string, FileStatus> {
  const { files, folder, folderTree, guards, report } = session;
  const [tip, states] = [session.tip(), new Map<string, FileStatus>()];
  for (const { path, before } of diffFiles(folderTree, tip)) {
    const refusal = guards.redactions.covers(path, before) ? REDACTED : undefined;
    states.set(path, { state: session.state.held.includes(path) ? "held" : "behind", version: before, refusal });
  }
  for (const { path, after } of diffFiles(last, folderTree)) states.set(path, { state: "edited", version: after });
  const { checkedOut } = files;
  for (const path of files.paths) {
    const [cause, home] = [files.causeAt(path), files.homeAt(path)];
    if (cause?.state === "held") states.set(path, { state: "held", version: folderTree.version(path) });
    else if (cause?.state === "rejected") states.set(path, rejectedStatus(session, cause.problem));
    // What git put in the folder is not the memory.
    else if (checkedOut.has(path)) states.set(path, { state: "checked-out", version: tip.version(path) });
    else if (home) states.set(path, { ...onDisk(session, "at-home", path, home.raw), isPersonal: home.personal });
  }
  for (const { path, code } of report.warnings.values())
    if (path && isBarrier(code)) states.set(path, { state: "rejected", version: null, refusal: code });
  for (const path of states.keys())
    if (!folder.covers(path) && states.get(path)?.state !== "rejected") states.delete(path);
  return states;
}
