import { count } from "../core/words.js";
import { ownChanges } from "../git/ledger/history.js";
import { maskSecrets, unsafePath } from "../guards/guards.js";
import { Placement } from "../guards/placement.js";
import type { Outcome } from "../merge/draft.js";
import { planMerge } from "../merge/plan.js";
import { mergeMetadata } from "../merge/plan-metadata.js";
import { mergeBases } from "../merge/virtual-base.js";
import { hasRecord } from "../metadata/conflicts.js";
import type { Commit } from "../model/commit.js";
import type { ObjectId } from "../model/objects.js";
import { Tree } from "../model/tree.js";
import type { Change } from "../model/tree-diff.js";
import { reopenDropped } from "./dropped-records.js";
import { holdIncoming } from "./holds/incoming.js";
import { noteArrivals } from "./holds/stale.js";
import { join, rejectionNotes, restart } from "./join.js";
import { readPaths, rejectLocal } from "./local-edits.js";
import { closeOwnConflicts, noteRejections, recordFolder } from "./record-folder.js";
import { branchOf, relationOf, setBase, type TrustOptions } from "./relation.js";
import { notesOn } from "./report-builder.js";
import { unpushedEdits } from "./rewrite/replay.js";
import type { Session } from "./session.js";
import { holdsNoEdit, watchingRule } from "./signing/sign.js";
import { viewOfRemote } from "./signing/unshared-policy.js";
import { plainView, type TrustedView, verifierOf } from "./signing/verifier.js";
import { commitFolder, reportOverdue, saveAndUpdate, writingAhead } from "./update-folder.js";
import { validateIncoming } from "./validate-incoming.js";

export interface CommitFolderOptions {
  /** Describes the folder's edits on the ledger. */
  message?: string;
  /** Confirms mass deletions and wipes, this workspace's and incoming ones. */
  allowDeletes?: boolean;
}

/** Commits the folder, merges what was fetched, and updates the folder. */
export async function mergeFetched(session: Session, options: CommitFolderOptions & TrustOptions): Promise<void> {
  const { message, allowDeletes } = options;
  const { fetched } = session;
  let relation = relationOf(session, options);
  if (relation === "purged") {
    for (const hooks of session.hooks) await hooks.followPurge?.(session, { message, allowDeletes });
    relation = relationOf(session, options);
  }
  const formerEdits = relation === "join" || relation === "restart" ? unpushedEdits(session) : undefined;
  if (relation === "restart") await watchingRule(session, () => restart(session));
  if (relation === "join" && fetched)
    await watchingRule(session, () => join(session, fetched, undefined, writingAhead(session)));
  const edits = await commitFolder(session, { message, allowDeletes, formerEdits, isImport: relation === "join" });
  if (relation === "related") reportOverdue(session);

  if (relation === "related" && fetched) {
    // A conflict must open on the version that the file holds, and a commit that merged has left the file behind.
    const tip = session.tip();
    if (edits.some(({ path, after }) => tip.version(path) !== after)) await saveAndUpdate(session);
    await mergeCommit(session, fetched);
    setBase(session, fetched);
    await recordFreedNames(session, message);
    if (allowDeletes && session.state.held.length > 0) await recordFolder(session, { allowDeletes, only: new Map() });
  }
  await saveAndUpdate(session);
}

/** A file that was rejected for its name gets its turn as soon as a merge has taken the rival name away. */
async function recordFreedNames(session: Session, message?: string): Promise<void> {
  const placement = new Placement(session.tip());
  const freed = session.files.problems
    .filter(({ path, rule }) => rule === "name-collision" && placement.obstacleTo(path)?.rule !== rule)
    .map(({ path }) => path);
  if (freed.length > 0) await recordFolder(session, { message, only: readPaths(session, freed) });
}

/**
 * The base is validated like the remote. Both sides may have rejected what it holds, and to merge against that would
 * invent conflicts and copy rejected text into their records.
 */
async function baseTree(session: Session, [first, ...others]: ObjectId[]): Promise<Tree> {
  if (!first) return new Tree(session.objects, null);
  // A commit that was made here, or taken from a proposal, was believed as it is.
  const isOwn =
    verifierOf(session).requires(session.head) &&
    !(session.base && session.store.graph.isAncestor(first, session.base));
  const { tree } = validateIncoming(session, first, session.tip(), isOwn ? plainView(session) : undefined);
  const merged = [first];
  for (const other of others) {
    const older = await baseTree(session, session.store.graph.compare(merged, [other]).bases);
    await mergeBases(session.draft(tree), older, await baseTree(session, [other]));
    merged.push(other);
  }
  return tree;
}

export async function mergeCommit(
  session: Session,
  remote: ObjectId,
  /** `bases` are for entries of which an earlier version was taken without its commits. */
  proposal?: { branch: string; view: TrustedView; message?: string; bases: Change[] },
): Promise<void> {
  const { head, objects, report } = session;
  const { bases, left: unshared, right: incoming } = session.store.graph.compare([head], [remote]);
  if (incoming.length === 0) return;

  const local = session.tip();
  const view = proposal?.view ?? viewOfRemote(session, remote, bases[0], incoming);
  const { tree, rejected } = validateIncoming(session, remote, local, view);
  const base = await baseTree(session, bases);
  for (const { path, before } of proposal?.bases ?? [])
    if (before === null || !session.checkBlob(path, before)) base.put(path, before);
  for (const hooks of session.hooks) hooks.beforeMerge?.(session, { base, local, remote: tree }, remote);
  for (const key of mergeMetadata(tree, base, local)) {
    report.warn(
      "policy-overruled",
      `A teammate also changed the policy "${key}", and their value stands. See: tmem config`,
    );
  }
  reopenDropped(session, tree, base, incoming);
  const draft = session.draft(tree);
  const { outcomes, collisions } = await planMerge(draft, base, local, session.conflictOwner);
  outcomes.push(...(await closeOwnConflicts(session, draft)));

  // The file stays on disk as one that tmem never took.
  for (const { path } of collisions) session.folderTree.put(path, null);
  const refused = collisions.map(({ path }) => rejectLocal(session, path, unsafePath("name-collision")));
  const notes = [
    ...notesOn(outcomes),
    ...rejectionNotes(
      session,
      rejected.filter(({ id }) => hasRecord(tree, id) && !hasRecord(local, id)),
    ),
    ...noteRejections(session, refused, false),
  ];
  for (const hooks of session.hooks)
    await hooks.afterMerge?.(session, { tree, remote: view.treeOf(remote), unshared, incoming });
  holdIncoming(session, tree, incoming);
  noteArrivals(session, remote, tree);
  // What a proposal lacks is not therefore unshared.
  reportOutcomes(
    session,
    outcomes.filter(({ state }) => !proposal || state !== "local-only"),
    incoming,
  );

  const message = `Merge ${count(incoming.length, "commit")} from ${proposal?.branch ?? branchOf(session)}`;
  if (proposal)
    return session.commit(tree, {
      op: "merge",
      message: proposal.message ?? message,
      notes,
      parents: [session.head, remote],
    });
  // A feature may have made them again.
  const own = session.head === head ? unshared : session.store.graph.compare([session.head], [remote]).left;
  const isSame = tree.write() === objects.commit(remote).tree;
  const isSpent = isSame && own.length > 0 && session.hooks.some((hooks) => hooks.isSpent?.(session, tree));
  if (isSpent) session.keepHistoryPrivately();
  // Without a key, a workspace can never push its own merges, so it does not pile them up.
  const isAhead = own.length > 0 && !isSpent && !(holdsNoEdit(own) && verifierOf(session).requires(remote));
  if (!isAhead && isSame) session.head = remote;
  else session.commit(tree, { op: "merge", message, notes, parents: isAhead ? [session.head, remote] : [remote] });
}

/** Names who made each incoming change, as far as the newest few commits tell. */
function reportOutcomes({ objects, report, folder }: Session, outcomes: Outcome[], incoming: Commit[]): void {
  const entries = outcomes.filter(({ path }) => folder.covers(path));
  const authors = new Map<string, string>();
  for (const commit of incoming.slice(0, 20)) {
    if (entries.every(({ path, state }) => state === "local-only" || authors.has(path))) break;
    const name = maskSecrets(commit.author.name);
    for (const { path } of ownChanges(objects, commit)) if (!authors.has(path)) authors.set(path, name);
  }
  for (const outcome of entries)
    report.add(outcome, { author: outcome.state === "local-only" ? undefined : authors.get(outcome.path) });
}
