// The proposer's side: keeps a branch on the remote saying what this workspace has for review.

import { badUsage, TmemError } from "../../core/errors.js";
import type { Report } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import type { ProposalPush, PushPlan } from "../../engine/hooks.js";
import type { CommitFolderOptions } from "../../engine/merge-fetched.js";
import { openRemote, withRemote } from "../../engine/network.js";
import { newCommit } from "../../engine/new-commit.js";
import { type Reader, withReader } from "../../engine/reader.js";
import { relationOf } from "../../engine/relation.js";
import { buildReport, reportUnshared } from "../../engine/report.js";
import { ReportBuilder } from "../../engine/report-builder.js";
import { type Session, withSession } from "../../engine/session.js";
import { verifierOf } from "../../engine/signing/verifier.js";
import { commit, fetch } from "../../engine/sync.js";
import { Store } from "../../git/store.js";
import { RECORDS } from "../../metadata/conflicts.js";
import { decisionsMark } from "../../metadata/decisions.js";
import { recordAt } from "../../metadata/kinds.js";
import { Redactions } from "../../metadata/tombstones.js";
import { formatCommit } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import { noteBranch } from "../../remote/mirror.js";
import { bringsRedacted } from "../redaction/unpushed.js";
import { checkBranch } from "./branches.js";
import { type Contents, contentsOf, knownProposals, ownBranch, ownContents } from "./contents.js";
import { isShownWhole, metadataChanges, stageExcerpt } from "./excerpt.js";

export interface ProposeOptions extends CommitFolderOptions {
  /** Defaults to `tmem-proposal/<scope>/<the start of this workspace's id>`. */
  branch?: string;
}

/** Commits the folder, and pushes to a branch for review instead of to the memory's own. */
export async function propose(context: WorkspaceContext, options: ProposeOptions): Promise<Report> {
  if (options.branch !== undefined) checkBranch(options.branch);
  const report = new ReportBuilder();
  await commit(context, options, report);
  // After a purge, a proposal would bring the old history back. The fetch refuses a rewrite.
  await fetch(context, {});
  const branch = options.branch ?? (await withReader(context, ownBranch));
  await withRemote(
    context,
    "push",
    async (transport) => {
      const current = await transport.fetch();
      const plan = await withSession(context, { report }, (session) => {
        reportUnshared(session);
        return planProposal(session, { branch, current, isAsked: true });
      });
      if ((await plan?.send()) === "stale") throw notOurs(branch);
    },
    branch,
  );
  return withSession(context, { dryRun: true, report }, (session) => buildReport(session));
}

function notOurs(branch: string): TmemError {
  return new TmemError(
    "remote-refused",
    `The branch ${branch} holds commits that are not here, so nothing was pushed.`,
    {
      hint: "Your edits are committed. Have that branch merged or deleted, or name a new one: tmem push --propose <branch>",
    },
  );
}

async function move(
  context: WorkspaceContext,
  branch: string,
  expected: ObjectId | null,
  commit: ObjectId | null,
): Promise<"pushed" | "stale"> {
  const result = await (await openRemote(context, { branch })).push({ commit, expected });
  if (result === "pushed") noteBranch(new Store(context.fs, context.storeDir).refs, branch, commit);
  return result;
}

function readOwn(session: Session, branch: string): Contents {
  const { fetched } = session;
  const own = relationOf(session) === "related" && ownContents(session, branch);
  if (!fetched || !own) {
    throw badUsage(
      "There is no shared history to propose a change to.",
      fetched ? "First run: tmem pull" : "Start it with tmem sync, in a workspace whose share.mode is direct.",
    );
  }
  const team = verifierOf(session, fetched).treeOf(fetched);
  if (
    !session.store.graph.isAncestor(fetched, session.head) &&
    bringsRedacted(session, own.commits, new Redactions(team))
  )
    throw badUsage("An entry that you changed has been redacted since.", "First run: tmem pull");
  const isPolicy = ({ path }: { path: string }): boolean =>
    recordAt(path)?.kind.isPolicy === true && team.item(path)?.id !== session.tip().item(path)?.id;
  if (metadataChanges(session, own).some(isPolicy)) {
    session.report.warn(
      "policy-left-out",
      "A redaction, an allowance or a change to team policy cannot be proposed, and holds only here. Ask a reviewer to make it.",
    );
  }
  return own;
}

/** Whether nobody else has added to the branch, so that to replace it overwrites no one. */
function isOwnWork({ store, head, fetched, context, objects }: Reader, tip: ObjectId): boolean {
  const { left, right } = store.graph.compare([head, fetched ?? head], [tip]);
  if (right.length === 0) return true;
  const authors = new Set(
    [context.author, ...[objects.commit(head), ...left].map(({ author }) => author)].map(({ email }) => email),
  );
  return right.every(({ author }) => authors.has(author.email));
}

function offerOf(contents: Contents | null): string {
  return JSON.stringify(contents?.waiting.map(({ path, after, resolves }) => [path, after, resolves]) ?? []);
}

/**
 * Null when the branch, which is at `current`, says what it should. The workspace's own branch is replaced when it holds
 * what has since been declined, redacted or marked personal, and deleted when nothing is left.
 */
export async function planProposal(
  session: Session,
  { branch, current, isAsked = false }: { branch: string; current: ObjectId | null; isAsked?: boolean },
): Promise<ProposalPush | null> {
  const { context, head, objects, store, report, guards } = session;
  const fetched = session.fetched as ObjectId;
  const own = readOwn(session, branch);
  const isDefault = branch === ownBranch(session);
  const isWhole = isShownWhole(session, own) && !bringsRedacted(session, own.commits, guards.redactions);
  const commit = own.waiting.length === 0 ? null : isWhole ? head : stageExcerpt(session, own, own.waiting);
  if (!commit && !(current && isDefault)) return null;

  const isForward = !current || (commit !== null && store.graph.isAncestor(current, commit));
  if (!isForward && !(isDefault && isOwnWork(session, current))) {
    if (commit) throw notOurs(branch);
    return null;
  }
  const sent = current ? contentsOf(session, branch, current, [fetched]) : null;
  const isSameOffer = offerOf(sent) === offerOf(own);
  const isClean = sent?.declined.length === 0 && !bringsRedacted(session, sent.commits, guards.redactions);
  // A pull alone must not move the branch under a reviewer who is reading it.
  if (commit && isSameOffer && isClean && (isForward || !isWhole) && !isAsked) return null;

  // For a host that lets no branch be rewritten or deleted: the same offer, on top of what is there.
  const under = commit ?? fetched;
  const onTop = isForward || isSameOffer ? null : stageOnTop(session, under, current);
  await objects.flush();
  return {
    async send() {
      let tip = commit;
      const result = await move(context, branch, current, tip).catch((error: unknown) => {
        if (isForward || !(error instanceof TmemError && error.code === "remote-refused")) throw error;
        if (!onTop) return "kept" as const;
        report.warn(
          "proposal-history",
          `The remote does not let ${branch} be replaced, so its earlier commits stay there.`,
        );
        tip = onTop;
        return move(context, branch, current, tip);
      });
      if (result === "pushed" && commit && tip) report.pushed = { branch, commit: tip };
      if (result === "pushed" && !commit && !isSameOffer)
        report.warn("proposal-withdrawn", "Your proposal was withdrawn, as nothing in it is left to share.");
      return result === "stale" ? result : "pushed";
    },
  };
}

function stageOnTop({ objects, context }: Session, under: ObjectId, current: ObjectId): ObjectId {
  const annotation = { op: "replace", message: "Replace the proposal", agent: null };
  const commit = newCommit(context, objects.treeOf(under), [under, current], annotation);
  return objects.stage("commit", formatCommit({ ...commit, time: objects.commit(under).time }));
}

/**
 * The push of a workspace that no longer proposes, and still has declined text: all but that. Undefined when there is no
 * such text, or when the team would not accept the push.
 */
export async function planWithoutDeclined(session: Session): Promise<PushPlan | undefined> {
  const { head, fetched, objects, store } = session;
  const own =
    fetched && relationOf(session) === "related" && store.graph.isAncestor(fetched, head) && ownContents(session);
  if (!own || own.declined.length === 0) return undefined;
  const [tree, team] = [session.tip(), verifierOf(session, fetched).treeOf(fetched)];
  for (const { path, resolves } of own.declined) {
    tree.put(path, team.version(path));
    for (const id of resolves) tree.set(`${RECORDS}/${id}`, team.item(`${RECORDS}/${id}`));
  }
  for (const [path, version] of own.trimmed)
    if (!own.declined.some((one) => one.path === path)) tree.put(path, version);
  if (tree.write() === objects.commit(fetched).tree) return null;
  const parents = [stageExcerpt(session, own, own.waiting)];
  const commit = session.stageCommit(tree, { op: "commit", message: "Share all but the declined entries", parents });
  if (!verifierOf(session).accepts(commit)) return undefined;
  // What is pushed must be in the head's history, as the base of the next merge.
  session.commit(session.tip(), { op: "merge", message: "Keep the declined entries here", parents: [head, commit] });
  await session.save();
  return { commit, expected: fetched };
}

/** After a push to the memory's branch: deletes the proposals that it has finished. One that stays is listed no more. */
export async function deleteFinished(context: WorkspaceContext, before: ObjectId, pushed: ObjectId): Promise<void> {
  const finished = await withReader(context, (reader) => {
    const markAt = (commit: ObjectId, branch: string) => decisionsMark(reader.objects.treeOf(commit), branch);
    return [...knownProposals(reader)].filter(([branch, tip]) =>
      branch === ownBranch(reader)
        ? isOwnWork(reader, tip)
        : markAt(before, branch) !== markAt(pushed, branch) &&
          contentsOf(reader, branch, tip, [pushed])?.waiting.length === 0,
    );
  });
  for (const [branch, tip] of finished) await move(context, branch, tip, null);
}
