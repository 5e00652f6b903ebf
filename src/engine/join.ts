import type { EntryNote } from "../core/types.generated.js";
import { parseMessage } from "../git/ledger/trailers.js";
import { isConflict, RECORDS, type RejectionRecord, readRecords } from "../metadata/conflicts.js";
import { metadataFiles } from "../metadata/files.js";
import { recordAt } from "../metadata/kinds.js";
import type { Commit } from "../model/commit.js";
import { hashObject, type ObjectId } from "../model/objects.js";
import { Tree } from "../model/tree.js";
import { diffFiles, filesOf, META } from "../model/tree-diff.js";
import { holdIncoming } from "./holds/incoming.js";
import { keepOtherSides } from "./kept-versions.js";
import { scanAgainst } from "./local-edits.js";
import { Privacy } from "./privacy/privacy.js";
import { setBase } from "./relation.js";
import type { Session } from "./session.js";
import type { TrustedView } from "./signing/verifier.js";
import { pendingChanges } from "./update-folder.js";
import { type OnPassed, validateIncoming } from "./validate-incoming.js";

export function rejectionNotes(session: Session, rejected: RejectionRecord[]): EntryNote[] {
  for (const { id } of rejected) session.report.opened.add(id);
  return rejected.map(({ id, path, kind, rule }) => ({ path, state: kind, conflict: id, rule }));
}

function leaveHistory(session: Session, tree: Tree): void {
  for (const hooks of session.hooks) hooks.onJoin?.(session, tree);
  keepOtherSides(session, tree);
  session.keepHistoryPrivately();
  session.state.held = [];
  session.state.noted = [];
}

/** Begins a history that shares no commit with the old one, for a branch that was deleted on purpose. */
export function restart(session: Session): void {
  const tree = new Tree(session.objects, null);
  tree.set(META, session.tip().item(META));
  tree.set(RECORDS, null);
  leaveHistory(session, tree);
  session.commit(tree, { op: "init", message: "Start the history again", parents: [] });
  session.folderTree = new Tree(session.objects, null);
  session.base = null;
}

/**
 * Makes the remote's history this workspace's own, and works out which of its versions each file here started from.
 * Recording the folder then commits only what really differs.
 */
export function join(session: Session, remote: ObjectId, view?: TrustedView, onPassed?: OnPassed): void {
  const { objects, report } = session;
  const { tree, rejected } = validateIncoming(session, remote, new Tree(objects, null), view, onPassed);
  for (const { path, after } of metadataFiles(session.tip())) {
    const survives = recordAt(path)?.kind.survivesJoin;
    if (!tree.item(path) && (survives === "always" || (survives === "if-never-shared" && !session.base)))
      tree.set(path, after);
  }
  leaveHistory(session, tree);
  session.head = remote;
  setBase(session, remote);
  if (tree.write() !== objects.commit(remote).tree) {
    session.commit(tree, { op: "merge", message: "Join the team's memory", notes: rejectionNotes(session, rejected) });
  }

  const history = session.store.graph.compare([], [remote]).right;
  session.folderTree = recognizeFiles(session, tree, history);
  holdIncoming(session, tree, history);
  for (const { path, before, after } of pendingChanges(session)) {
    report.add({ path, state: "remote-only", base: before, local: before, remote: after });
  }
}

function recognizeFiles(session: Session, tip: Tree, history: Commit[]): Tree {
  const files = filesOf(tip);
  const { listing, changed } = scanAgainst(session, files);
  const differences = new Map(changed);
  const conflicts = readRecords(tip).filter(isConflict);
  const folderTree = new Tree(session.objects, null);
  const privacy = new Privacy(session);
  let past: Set<string> | undefined;
  for (const path of listing.paths) {
    const reading = differences.get(path);
    if (reading === undefined) folderTree.put(path, files.get(path) ?? null);
    if (!Buffer.isBuffer(reading)) continue;
    const local = privacy.split(path, reading, files.get(path) ?? null);
    const bytes = local?.personal ? null : (local?.shared ?? reading);
    // A copy of a redacted version holds no one's edit, so it is removed like any deleted entry.
    if (session.guards.redactions.hasText(reading)) folderTree.put(path, session.objects.stage("blob", reading));
    if (!bytes || session.guards.check(path, bytes)) continue;

    const blob = hashObject("blob", bytes);
    const record = conflicts.find((conflict) => conflict.path === path && conflict.ours === blob);
    if (record && !session.state.adopted.includes(record.owner)) session.state.adopted.push(record.owner);
    past ??= pastVersions(session, history, differences);
    // An edited file still has a true base if the version that it was edited from is in this history.
    const origin = [blob, session.folderTree.version(path)].find((version) => past?.has(`${version} ${path}`));
    folderTree.put(path, record ? blob : (origin ?? null));
  }
  return folderTree;
}

/** The versions that these paths have had for the team. */
function pastVersions({ objects }: Session, history: Commit[], paths: Map<string, unknown>): Set<string> {
  // A file that lost a collision of names is in its author's commits, yet no one ever chose to delete it.
  const notes = history.flatMap(({ message }) => parseMessage(message).notes);
  const displaced = new Set(notes.filter(({ rule }) => rule === "name-collision").map(({ path }) => path));
  const versions = new Set<string>();
  for (const { id, parents } of history) {
    for (const { path, after } of diffFiles(objects.treeOf(parents[0]), objects.treeOf(id))) {
      if (after && paths.has(path) && !displaced.has(path)) versions.add(`${after} ${path}`);
    }
  }
  return versions;
}
