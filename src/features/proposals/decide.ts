// The reviewer's side: takes or declines entries of a proposal, exactly as they were read.

import { badUsage, TmemError } from "../../core/errors.js";
import type { Decision, Report } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { mergeCommit, mergeFetched } from "../../engine/merge-fetched.js";
import { refuseHomeMessage } from "../../engine/privacy/messages.js";
import { shareModeOf } from "../../engine/relation.js";
import { buildReport, reportUnshared } from "../../engine/report.js";
import { normalizePath, refuseSecretMessage } from "../../engine/revisions.js";
import { type Session, withSession } from "../../engine/session.js";
import { refuseUntrustedHead } from "../../engine/signing/sign.js";
import type { MergeOptions } from "../../engine/sync.js";
import { saveAndUpdate } from "../../engine/update-folder.js";
import { maskSecrets } from "../../guards/guards.js";
import { putDecision } from "../../metadata/decisions.js";
import { PURGES } from "../../metadata/purges.js";
import { identityField } from "../../model/commit.js";
import type { Tree } from "../../model/tree.js";
import { filesOf, isWithin } from "../../model/tree-diff.js";
import { trackedTip } from "../../remote/mirror.js";
import { indexesAmong, removeIndexLines } from "../redaction/index-lines.js";
import { outdatedBy } from "../redaction/purge/history.js";
import { checkBranch } from "./branches.js";
import { type Contents, contentsOf, linesOf, type ProposedChange } from "./contents.js";
import { isShownWhole, stageExcerpt } from "./excerpt.js";
import { commitOf, fetchProposal, noSuchProposal } from "./list.js";
import { lastShown } from "./shown.js";
import { refuseUnfit, unfit, viewOfProposal } from "./view.js";

export interface DecideOptions extends MergeOptions {
  /** Entries or folders. Without it, all that is still undecided. */
  only?: string[];
  /** The commit that was read. Without it, the one that `proposals` last showed here, or else the branch as it is now. */
  at?: string;
}

const LONGEST_REASON = 500;

/** Pulls, and then decides. */
async function review(
  context: WorkspaceContext,
  branch: string,
  options: DecideOptions,
  decide: (session: Session, contents: Contents, at: string | undefined) => void | Promise<void>,
): Promise<Report> {
  refuseSecretMessage(options.message);
  checkBranch(branch);
  if (options.only?.length === 0) throw badUsage("No entry was named.", "Name some, or leave the list out for all.");
  await fetchProposal(context, branch, options);
  return withSession(context, { dryRun: options.dryRun, message: options.message }, async (session) => {
    await mergeFetched(session, options);
    if (shareModeOf(session) === "propose" && !options.dryRun) {
      throw new TmemError(
        "forbidden",
        "This workspace proposes what it would push, so its decision would reach no one.",
        {
          hint: "To review from here: tmem config share.mode direct",
        },
      );
    }
    const at = options.at ?? lastShown(session, branch);
    const contents = contentsOf(session, branch, commitOf(session, branch, at), [session.head]);
    if (!contents) throw unfit(branch, "shares no history with this memory");
    const { head } = session;
    if (session.tip().item(PURGES) && outdatedBy(session.store.graph, head)(contents.tip))
      throw unfit(branch, "is built on history that has been purged");
    await decide(session, contents, at);
    if (options.at === undefined) warnOfUnread(session, contents);
    if (session.head !== head) refuseUntrustedHead(session, "decide on a proposal");
    await saveAndUpdate(session);
    reportUnshared(session);
    return buildReport(session);
  });
}

function warnOfUnread({ store, report }: Session, { branch, tip }: Contents): void {
  if ((trackedTip(store.refs, branch) ?? tip) === tip) return;
  report.warn(
    "proposal-moved",
    `${branch} has changed since you read it, and what is new goes on waiting. To read it: tmem proposals ${branch}`,
  );
}

/** `byName` are changes that count only when they are named. */
function choose(
  session: Session,
  contents: Contents,
  only: string[] | undefined,
  byName: ProposedChange[] = [],
): ProposedChange[] {
  const { branch, waiting } = contents;
  if (!only) return waiting;
  const names = new Map([...waiting, ...byName].map((change) => [change, session.guards.shown(change.path)]));
  const shown = (change: ProposedChange): string => names.get(change) ?? "";
  const chosen = only.flatMap((typed) => {
    const target = normalizePath(session, typed);
    const matches = [
      ...waiting.filter((change) => isWithin(shown(change), target)),
      ...byName.filter((change) => shown(change) === target),
    ];
    if (matches.length > 0) return matches;
    throw noSuchProposal(`No change to ${target} waits in ${branch}, so nothing was decided.`);
  });
  return [...new Set(chosen)];
}

/** A proposer replaces the branch to take a note back, as when it has been marked personal. */
function refuseWithdrawn(session: Session, { branch, tip: read, waiting }: Contents, chosen: ProposedChange[]): void {
  const tip = trackedTip(session.store.refs, branch);
  if (tip && session.store.graph.isAncestor(read, tip)) return;
  const offered = new Set(
    (tip ? contentsOf(session, branch, tip, [session.head]) : null)?.waiting.map(({ path }) => path),
  );
  const picked = new Set(chosen);
  const gone = waiting.find((change) => picked.has(change) && !offered.has(change.path));
  if (gone) throw noSuchProposal(`${gone.path} has been withdrawn from ${branch}, so nothing was taken.`);
}

function reviewerOf(session: Session): string {
  return maskSecrets(identityField(session.conflictOwner().author)).slice(0, 200);
}

function record(
  session: Session,
  tree: Tree,
  { branch, tip: commit }: Contents,
  changes: ProposedChange[],
  { outcome, reason }: Pick<Decision, "outcome" | "reason">,
): void {
  const by = reviewerOf(session);
  for (const change of changes) {
    const { path, before, after } = change;
    const declined = outcome === "declined" && { lines: linesOf(session, change), ...(reason && { reason }) };
    const shown = session.guards.shown(path).slice(0, 4096);
    putDecision(tree, path, { branch, commit, path: shown, before, after, outcome, by, ...declined });
  }
}

/** Takes in entries through the guards. Where signatures are required, this vouches for them. */
export function mergeProposal(context: WorkspaceContext, branch: string, options: DecideOptions): Promise<Report> {
  return review(context, branch, options, async (session, contents, at) => {
    const { waiting, declined, isStale } = contents;
    const chosen = choose(session, contents, options.only, declined);
    refuseWithdrawn(session, contents, chosen);
    const isAll = chosen.length === waiting.length && declined.length === 0 && !isStale;
    // A branch that was read as a pull request was read with its records too.
    const isWhole = isAll && ((at ?? options.only) === undefined || isShownWhole(session, contents));
    if (chosen.length === 0 && !(isWhole && contents.commits.length > 0))
      return session.report.warn("nothing-waits", `Nothing in ${branch} waits for review.`);
    const tip = isWhole ? contents.tip : stageExcerpt(session, contents, chosen);
    refuseUnfit(session, tip, branch);
    await mergeCommit(session, tip, {
      branch,
      message: isWhole ? undefined : `Take ${count(chosen.length, "entry", "entries")} from ${branch}`,
      view: viewOfProposal(session, tip, (tree) => record(session, tree, contents, chosen, { outcome: "taken" })),
      bases: contents.isStale ? chosen : [],
    });
  });
}

/** `message` is the reason, which the proposer is told. */
export async function declineProposal(
  context: WorkspaceContext,
  branch: string,
  options: DecideOptions,
): Promise<Report> {
  const reason = options.message?.trim();
  refuseSecretMessage(reason);
  if (reason && reason.length > LONGEST_REASON)
    throw badUsage(`A reason has at most ${LONGEST_REASON} characters.`, "Shorten it.");
  let declined: Report["declined"];
  const report = await review(context, branch, { ...options, message: undefined }, (session, contents) => {
    if (reason) refuseHomeMessage(session, reason);
    const chosen = choose(session, contents, options.only);
    if (chosen.length === 0) return session.report.warn("nothing-waits", `Nothing in ${branch} waits for review.`);
    const tree = session.tip();
    record(session, tree, contents, chosen, { outcome: "declined", reason });
    // The proposal's index may have been taken before the note was read.
    for (const { path } of chosen)
      if (!tree.version(path)) removeIndexLines(session, tree, path, indexesAmong(filesOf(tree)));
    session.commit(tree, {
      op: "decline",
      message: `Decline ${count(chosen.length, "entry", "entries")} from ${branch} at ${contents.tip}\n\n${reason ?? ""}`,
      notes: chosen.map(({ path }) => ({ path: session.guards.shown(path), state: "declined" })),
    });
    declined = chosen.map(({ path }) => ({
      path: session.guards.shown(path),
      by: reviewerOf(session),
      ...(reason && { reason }),
    }));
  });
  return { ...report, ...(declined && { declined }) };
}
