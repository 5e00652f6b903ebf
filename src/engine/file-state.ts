import type { Rejection } from "../core/rejections.js";
import type { FileState } from "../core/types.generated.js";
import type { Barrier } from "../folder/folder.js";
import { REDACTED } from "../guards/guards.js";
import { hashObject, type Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { diffFiles } from "../model/tree-diff.js";
import { isBarrier } from "./local-edits.js";
import type { Session } from "./session.js";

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

/**
 * The state of each file that is not in step, for a dry run that has recorded the folder over the tree `last`. Where a
 * file has two states, the later step here decides.
 */
export function fileStates(session: Session, last: Tree): Map<string, FileStatus> {
  const { folder, folderTree, guards, report } = session;
  const [tip, states] = [session.tip(), new Map<string, FileStatus>()];
  for (const { path, before } of diffFiles(folderTree, tip)) {
    const refusal = guards.redactions.covers(path, before) ? REDACTED : undefined;
    states.set(path, { state: session.state.held.includes(path) ? "held" : "behind", version: before, refusal });
  }
  for (const { path, after } of diffFiles(last, folderTree)) states.set(path, { state: "edited", version: after });
  // What git put in the folder is not the memory.
  for (const path of session.checkedOut.paths) states.set(path, { state: "checked-out", version: tip.version(path) });

  const onDisk = (state: FileState, path: string, bytes: Buffer): FileStatus => ({
    state,
    version: hashObject("blob", bytes),
    bytes,
    refusal: guards.check(path, bytes) ?? undefined,
  });
  for (const [path, { raw, personal }] of report.local)
    if (states.get(path)?.state !== "checked-out")
      states.set(path, { ...onDisk("at-home", path, raw), isPersonal: personal });
  for (const { path, state, rule = "", line } of report.waiting.values()) {
    // A name that collides keeps a file from the team, but is no reason not to read it.
    const reading = rule === "name-collision" && folder.read(path, guards.policy.entryBytes);
    if (state === "held") states.set(path, { state, version: folderTree.version(path) });
    else if (Buffer.isBuffer(reading)) states.set(path, onDisk("rejected", path, reading));
    else states.set(path, { state: "rejected", version: null, refusal: { state, rule, line } as Rejection });
  }
  for (const { path, code } of report.warnings.values())
    if (path && isBarrier(code)) states.set(path, { state: "rejected", version: null, refusal: code });
  for (const path of states.keys())
    if (!folder.covers(path) && states.get(path)?.state !== "rejected") states.delete(path);
  return states;
}
