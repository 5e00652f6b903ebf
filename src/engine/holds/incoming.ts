import { ownChanges } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { findHolds, type HoldRule, lossIn } from "../../guards/holds.js";
import type { Commit } from "../../model/commit.js";
import type { Tree } from "../../model/tree.js";
import { type Change, diffFiles } from "../../model/tree-diff.js";
import type { Session } from "../session.js";
import { verifierOf } from "../signing/verifier.js";
import { isUndecided, misleadingIn } from "./misleading.js";
import { countEntries, isReadable } from "./taken.js";

function holdsAmong(session: Session, changes: Change[], before: Tree): Set<string> {
  if (changes.every((change) => change.before === null)) return new Set();
  const readable = changes.filter((change) => isReadable(session, change));
  const { holds } = findHolds(readable, {
    now: session.context.now(),
    read: (blob) => session.objects.blob(blob),
    total: () => countEntries(session, before),
  });
  return new Set(holds.keys());
}

/**
 * Keeps unconfirmed mass deletions and wipes off the disk, as the head is about to become `result`. Only what plain git
 * did adds up over commits, so a clone that was long away holds nothing.
 */
export function holdIncoming(session: Session, result: Tree, incoming: Commit[]): void {
  const held = new Set(session.state.held);
  const unconfirmed = new Set<string>();
  const disputed = session.files.disputed(result);
  const changes = diffFiles(session.folderTree, result).filter(
    ({ path }) => session.folder.covers(path) && !disputed.has(path),
  );
  const mayHold = holdsAmong(session, changes, session.folderTree).size > 0;
  for (const commit of mayHold || held.size > 0 ? incoming.toReversed() : []) {
    const { op, confirmed, notes } = parseMessage(commit.message);
    // Anyone can write a trailer.
    const isBelieved = verifierOf(session).isTrusted(commit.id);
    // A commit by tmem has passed its author's holds.
    const isDoubted = mayHold && (op === "external" || !isBelieved);
    for (const { path } of isDoubted ? ownChanges(session.objects, commit) : []) unconfirmed.add(path);
    // Its author has brought their own hold on these back.
    for (const { path, state } of op === "undo" ? notes : []) if (state === "held") unconfirmed.add(path);
    for (const path of isBelieved ? confirmed : []) for (const set of [held, unconfirmed]) set.delete(path);
  }
  if (unconfirmed.size > 0) {
    // Additions stay in, as the other halves of renames.
    const suspects = changes.filter(({ path, before }) => before === null || unconfirmed.has(path) || held.has(path));
    for (const path of holdsAmong(session, suspects, session.folderTree)) held.add(path);
  }
  session.state.held = [...held].sort();
}

/** Why a version would be kept off this disk. */
export function incomingCause(session: Session, change: Change): { rule: HoldRule; line?: number } | undefined {
  const { before, after } = change;
  const { objects, context } = session;
  const loss = before ? lossIn(objects.blob(before), after ? objects.blob(after) : null, context.now()) : undefined;
  return misleadingIn(session, change) ?? (loss && { rule: loss });
}

/**
 * The last gate before the disk, which every version passes, however it came. A hold lasts only while its cause does.
 * `pending` is where the folder is behind the head.
 */
export function reviewIncoming(session: Session, pending: Change[]): void {
  const held = new Set(session.state.held);
  const isHeld = (change: Change): boolean =>
    isReadable(session, change) &&
    (held.has(change.path) ? incomingCause(session, change) !== undefined : isUndecided(session, change));
  session.state.held = pending
    .filter(isHeld)
    .map(({ path }) => path)
    .sort();
}

/** Ends the holds of the paths given or, with true, of every loss. Text that could mislead is only confirmed by name. */
export function confirmIncoming(session: Session, picks: Set<string> | boolean): string[] {
  const { state, folderTree } = session;
  const isLoss = (path: string): boolean =>
    !misleadingIn(session, { path, before: folderTree.version(path), after: session.tip().version(path) });
  const confirmed = new Set(
    state.held.filter((path) => (picks instanceof Set ? picks.has(path) : picks && isLoss(path))),
  );
  state.held = state.held.filter((path) => !confirmed.has(path));
  return [...confirmed];
}
