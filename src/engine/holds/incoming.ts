import { ownChanges } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { findHolds } from "../../guards/holds.js";
import type { Commit } from "../../model/commit.js";
import type { ObjectId, Version } from "../../model/objects.js";
import type { Tree } from "../../model/tree.js";
import { type Change, diffFiles } from "../../model/tree-diff.js";
import type { Session } from "../session.js";
import { verifierOf } from "../signing/verifier.js";
import { countEntries } from "./local.js";

function holdsAmong(session: Session, changes: Change[], before: Tree): Set<string> {
  if (changes.every((change) => change.before === null)) return new Set();
  const read = (blob: ObjectId): Buffer => session.objects.blob(blob);
  // Text that is over the limit is never read.
  const isReadable = (blob: Version): boolean => !blob || !session.guards.checkSize(session.objects.sizeOf(blob));
  const readable = changes.filter(({ before, after }) => isReadable(before) && isReadable(after));
  return new Set(findHolds(readable, { read, total: () => countEntries(session, before) }).keys());
}

/**
 * Keeps unconfirmed mass deletions and wipes off the disk, as the head is about to become `result`. Only what plain git
 * did adds up over commits, so a clone that was long away holds nothing.
 */
export function holdIncoming(session: Session, result: Tree, incoming: Commit[]): void {
  const held = new Set(session.state.held);
  const unconfirmed = new Set<string>();
  const followed = session.followed(result);
  const changes = diffFiles(session.folderTree, result).filter(
    ({ path }) => session.folder.covers(path) && !followed.has(path),
  );
  const mayHold = holdsAmong(session, changes, session.folderTree).size > 0;
  for (const commit of mayHold || held.size > 0 ? incoming.toReversed() : []) {
    const { op, confirmed } = parseMessage(commit.message);
    // Anyone can write a trailer.
    const isBelieved = verifierOf(session).isTrusted(commit.id);
    // A commit by tmem has passed its author's holds.
    const isDoubted = mayHold && (op === "external" || !isBelieved);
    for (const { path } of isDoubted ? ownChanges(session.objects, commit) : []) unconfirmed.add(path);
    for (const path of isBelieved ? confirmed : []) for (const set of [held, unconfirmed]) set.delete(path);
  }
  if (unconfirmed.size > 0) {
    // Additions stay in, as the other halves of renames.
    const suspects = changes.filter(({ path, before }) => before === null || unconfirmed.has(path) || held.has(path));
    for (const path of holdsAmong(session, suspects, session.folderTree)) held.add(path);
  }
  session.state.held = [...held].sort();
}
