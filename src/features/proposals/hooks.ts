// What a sync does about proposals. Most workspaces have none, so what only a proposer needs is loaded late.
import { TmemError } from "../../core/errors.js";
import type { Decision, Report } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import type { EngineHooks, PushOptions, PushPlan } from "../../engine/hooks.js";
import { Reader } from "../../engine/reader.js";
import { relationOf, shareModeOf } from "../../engine/relation.js";
import type { Session } from "../../engine/session.js";
import { verifierOf } from "../../engine/signing/verifier.js";
import { firstParentLine, ownChanges } from "../../git/ledger/history.js";
import { isIndex } from "../../markdown/index-lines.js";
import { decisionsMark, decisionsSince } from "../../metadata/decisions.js";
import type { ObjectId } from "../../model/objects.js";
import type { Tree } from "../../model/tree.js";
import { trackedTip } from "../../remote/mirror.js";
import { contentsOf, knownProposals, ownBranch, ownContents } from "./contents.js";

const MOST_NAMES = 5;

async function planOwnProposal(session: Session, { hasFetched }: PushOptions): Promise<PushPlan> {
  // Only a fetch tells of a purge, of what was declined, and of where the branch is.
  if (!hasFetched) return { send: async () => "stale" };
  if (relationOf(session) === "purged") return "behind";
  const branch = ownBranch(session);
  const current = trackedTip(session.store.refs, branch);
  return (await import("./propose.js")).planProposal(session, { branch, current });
}

async function planPush(session: Session, direct: () => Promise<PushPlan>, options: PushOptions): Promise<PushPlan> {
  if (shareModeOf(session) === "propose") return planOwnProposal(session, options);
  const { head, fetched, context } = session;
  const [branch, known] = [ownBranch(session), knownProposals(session)];
  let plan = decisionsMark(session.tip(), branch)
    ? await (await import("./propose.js")).planWithoutDeclined(session)
    : undefined;
  try {
    if (plan === undefined) plan = await direct();
  } catch (error) {
    const isUntrusted = error instanceof TmemError && error.code === "untrusted-key";
    // A key that failed just now may well be trusted, and its owner must hear of the failure.
    if (!isUntrusted || !options.unattended || session.report.signingFailure) throw error;
    session.head = head;
    return planOwnProposal(session, options);
  }
  if (!fetched || known.size === 0 || plan === "behind") return plan;
  if (plan === null) return known.has(branch) ? planOwnProposal(session, options) : null;
  if (!("commit" in plan)) return plan;
  const { commit } = plan;
  // The push has landed, and many hosts let no branch be deleted.
  const tidy = async () => (await import("./propose.js")).deleteFinished(context, fetched, commit).catch(() => {});
  return { ...plan, afterwards: tidy };
}

function tell({ report }: Session, decisions: Decision[]): void {
  const groups = new Map<string, [Decision, ...Decision[]]>();
  for (const one of decisions) {
    const key = JSON.stringify([one.outcome, one.by, one.reason]);
    if (!groups.get(key)?.push(one)) groups.set(key, [one]);
  }
  for (const group of groups.values()) {
    const { outcome, by, reason } = group[0];
    const paths = group.map(({ path }) => path).sort();
    const more =
      paths.length > MOST_NAMES ? ` and ${count(paths.length - MOST_NAMES, "more entry", "more entries")}` : "";
    const names = paths.slice(0, MOST_NAMES).join(", ") + more;
    const why = reason ? `: ${JSON.stringify(reason)}` : "";
    report.warn(
      `proposal-${outcome}`,
      outcome === "taken"
        ? `${by} took ${names} from your proposal.`
        : `${by} declined ${names}${why}. Your version stays in this folder, and is not proposed again until it changes.`,
    );
  }
}

/** Tells the proposer of new decisions. A version that was taken without its commits is the base of the edits since. */
function meetDecisions(session: Session, { base, remote }: Record<"base" | "remote", Tree>, merged: ObjectId): void {
  const { store, objects, head, fetched } = session;
  // Only the team's branch has acted on its decisions. A proposal lacks what was taken from others, and has not deleted it.
  const decisions = merged === fetched ? decisionsSince(base, remote) : [];
  if (decisions.length === 0 || !fetched) return;
  const unshared = store.graph.compare([head], [fetched]).left;
  const [own, ids] = [ownBranch(session), new Set(unshared.map(({ id }) => id))];
  const mine = decisions.filter(({ branch, commit }) => branch === own || ids.has(commit));
  if (mine.length === 0) return;
  const changes = unshared.flatMap((one) => ownChanges(objects, one));
  const written = new Set(changes.map(({ path, after }) => `${after} ${path}`));
  const indexes = new Set(changes.map(({ path }) => path).filter(isIndex));
  for (const { outcome, branch, path, after } of mine) {
    // An index may have been taken without its lines on declined notes, which is no version that was written here.
    const isFromHere = written.has(`${after} ${path}`) || (branch === own && indexes.has(path));
    if (outcome === "taken" && isFromHere) base.put(path, after);
  }
  // A reviewer has the proposer's commits too, under a merge.
  const madeHere = new Set(firstParentLine(head, unshared).map(({ id }) => id));
  tell(
    session,
    mine.filter(({ branch, commit }) => branch === own || madeHere.has(commit)),
  );
}

/** Once the team has their outcome, reviewed commits are left behind, and the proposer is at the team's commit again. */
function isSpent(session: Session, tree: Tree): boolean {
  return decisionsMark(tree, ownBranch(session)) !== undefined;
}

/** Sets apart what is with the reviewers, or was declined, from what the next sync would send. */
function addStanding(session: Session, report: Report): void {
  const { fetched, guards } = session;
  const branch = ownBranch(session);
  const tip = trackedTip(session.store.refs, branch);
  // Without a trusted key, a proposal is all that a sync can send.
  const isProposing =
    shareModeOf(session) === "propose" || (report.ahead > 0 && !verifierOf(session).accepts(session.saved.head));
  const own = isProposing || tip || decisionsMark(session.tip(), branch) ? ownContents(session, branch) : null;
  if (!fetched || !own) return;
  const sent = tip ? (contentsOf(session, branch, tip, [fetched])?.waiting ?? []) : [];
  const versions = new Map(sent.map(({ path, after }) => [path, after]));
  const proposed = own.waiting.filter(({ path, after }) => versions.get(path) === after);
  // A withdrawal is something to send, though no commit here may be left to tell of it.
  if (sent.length > proposed.length) report.ahead ||= 1;
  if (proposed.length + own.declined.length === 0 && !isProposing) return;
  const settled = new Set(
    [...(report.proposal ? [] : proposed), ...own.declined].map(({ path }) => guards.shown(path)),
  );
  for (const path of own.trimmed.keys()) if (!own.waiting.some((one) => one.path === path)) settled.add(path);
  report.entries = report.entries.filter(({ path, state }) => state !== "local-only" || !settled.has(path));
  if (proposed.length === own.waiting.length && sent.length === proposed.length) report.ahead = 0;
  if (proposed.length > 0) report.proposed = proposed.length;
  if (own.declined.length > 0) report.declined = own.declined.map(({ decision }) => describeDecline(decision));
}

function describeDecline({ path, by, reason }: Decision): NonNullable<Report["declined"]>[number] {
  return { path, by, ...(reason && { reason }) };
}

export const PROPOSAL_HOOKS: EngineHooks = {
  planPush,
  beforeMerge: meetDecisions,
  isSpent,
  async onReport(session, report, isStatus) {
    addStanding(session, report);
    const branches = isStatus ? knownProposals(session) : new Map();
    if (branches.size === 0) return;
    // A status has merged in memory, and its head is not in the store.
    const saved = new Reader(session.context, session.settings, session.store);
    const proposals = (await import("./list.js")).teammatesProposals(saved, branches);
    if (proposals.length > 0) report.proposals = proposals;
  },
};
