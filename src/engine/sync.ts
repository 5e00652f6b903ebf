import { setTimeout as sleep } from "node:timers/promises";
import { isRemoteFailure, TmemError } from "../core/errors.js";
import type { Report } from "../core/types.generated.js";
import { identityOf } from "../metadata/manifest.js";
import type { ObjectId } from "../model/objects.js";
import type { Transport } from "../remote/transport.js";
import { backOff, MOST_ATTEMPTS } from "./back-off.js";
import { withChange } from "./change.js";
import type { WorkspaceContext } from "./context.js";
import { addHealthWarnings } from "./health-warnings.js";
import type { ProposalPush, PushOptions, PushPlan, Update } from "./hooks.js";
import { dateLatePush } from "./late-push.js";
import { type CommitFolderOptions, mergeFetched } from "./merge-fetched.js";
import { withRemote } from "./network.js";
import { branchOf, isSameRemote, relationOf, setBase, type TrustOptions } from "./relation.js";
import { buildReport, reportUnshared } from "./report.js";
import { ReportBuilder } from "./report-builder.js";
import { refuseSecretMessage } from "./revisions.js";
import { raiseSecretRules } from "./secret-rules.js";
import { type Session, withSession } from "./session.js";
import { readyToPush } from "./signing/sign.js";
import { verifierOf } from "./signing/verifier.js";
import { raiseTeamFormat } from "./team-format.js";
import { commitFolder } from "./update-folder.js";

export type PullOptions = CommitFolderOptions & TrustOptions;
export type MergeOptions = PullOptions & { dryRun?: boolean };
export type SendOptions = CommitFolderOptions & {
  /** Puts a deleted branch back, with its history. */
  recreate?: boolean;
};
export type SyncOptions = PullOptions & {
  /** For a hook or an agent, where no one would see an error: without a trusted key, it proposes instead of failing. */
  unattended?: boolean;
};

async function mergeAndReport(session: Session, options: PullOptions): Promise<void> {
  const before = session.head;
  await mergeFetched(session, options);
  await addHealthWarnings(session, before);
  if (session.settings.remote) reportUnshared(session);
}

/** Saved before it is checked, so that `merge --accept-rewrite` can follow a refusal. */
async function noteFetched(session: Session, tip: ObjectId | null): Promise<void> {
  // Once the branch that a memory has left is deleted, its last commit still says where to go, and nobody puts it back.
  const saysMoved = !tip && isSameRemote(session) && identityOf(session.objects.treeOf(session.fetched)).movedTo;
  if (!saysMoved) session.fetched = tip;
  await session.save();
}

async function planDirect(session: Session): Promise<PushPlan> {
  const { head, fetched } = session;
  if (["join", "purged"].includes(relationOf(session)) || (fetched && !session.store.graph.isAncestor(fetched, head)))
    return "behind";
  // Where commits must be signed, it waits for a push that has shown that this workspace can sign.
  if (!verifierOf(session).requires(head)) await raiseTeamFormat(session);
  if (session.head === fetched && head === session.base && isSameRemote(session)) return null;
  if (!(await readyToPush(session))) return null;
  await raiseTeamFormat(session);
  await raiseSecretRules(session);
  await dateLatePush(session);
  return { commit: session.head, expected: fetched };
}

/** The report, when there is nothing to send. */
async function planPush(session: Session, options: PushOptions): Promise<NonNullable<PushPlan> | Report> {
  const direct = (): Promise<PushPlan> => planDirect(session);
  const feature = session.hooks.find((hooks) => hooks.planPush);
  return (await (feature?.planPush?.(session, direct, options) ?? direct())) ?? buildReport(session);
}

/** Null when it must be planned again: someone pushed first, or the commits were made again for the host. */
async function send(
  context: WorkspaceContext,
  transport: Transport,
  report: ReportBuilder,
  plan: Update | ProposalPush,
): Promise<Report | null> {
  const result = await ("send" in plan ? plan.send() : transport.push(plan)).catch(async (error: unknown) => {
    if (report.isRestamped || !(error instanceof TmemError && error.code === "remote-refused")) throw error;
    report.isRestamped = true;
    if (!(await (await import("./hosting/restamp.js")).restampUnpushed(context))) throw error;
    return "stale";
  });
  if (result === "stale") return null;
  if ("send" in plan) return withSession(context, { dryRun: true, report }, (session) => buildReport(session));
  report.pushed = true;
  await plan.afterwards?.();
  return withSession(context, { report }, async (session) => {
    setBase(session, plan.commit);
    await noteFetched(session, plan.commit);
    return buildReport(session);
  });
}

export async function commit(
  context: WorkspaceContext,
  options: CommitFolderOptions,
  report = new ReportBuilder(),
): Promise<Report> {
  return withChange(context, { report, message: options.message }, async (session) => {
    await commitFolder(session, { message: options.message, allowDeletes: options.allowDeletes });
  });
}

export function fetch(context: WorkspaceContext, options: TrustOptions): Promise<Report> {
  return withRemote(context, "pull", async (transport) => {
    const tip = await transport.fetch();
    return withSession(context, {}, async (session) => {
      await noteFetched(session, tip);
      relationOf(session, options);
      return { ...(await buildReport(session)), attention: false };
    });
  });
}

export async function merge(context: WorkspaceContext, options: MergeOptions): Promise<Report> {
  return withSession(context, { dryRun: options.dryRun, message: options.message }, async (session) => {
    await mergeAndReport(session, options);
    return buildReport(session);
  });
}

export async function pull(
  context: WorkspaceContext,
  options: PullOptions,
  report = new ReportBuilder(),
): Promise<Report> {
  refuseSecretMessage(options.message);
  return withRemote(context, "pull", async (transport) => {
    const tip = await transport.fetch();
    return withSession(context, { report, message: options.message }, async (session) => {
      await noteFetched(session, tip);
      await mergeAndReport(session, options);
      if (!tip) report.warn("empty-remote", `The remote has no branch ${branchOf(session)} yet. tmem sync creates it.`);
      return buildReport(session);
    });
  });
}

/** Brings a branch that is gone, or was put back from an older copy, to where this workspace last saw it. */
async function recreateBranch(context: WorkspaceContext, transport: Transport, report: ReportBuilder): Promise<void> {
  const tip = await transport.fetch();
  const plan = await withSession(context, {}, async (session): Promise<Update | null> => {
    await noteFetched(session, tip);
    const { base, fetched, store } = session;
    return base && base !== fetched && (!fetched || store.graph.isAncestor(fetched, base))
      ? { commit: base, expected: fetched }
      : null;
  });
  if (plan) await send(context, transport, report, plan);
}

export async function push(context: WorkspaceContext, options: SendOptions): Promise<Report> {
  const report = new ReportBuilder();
  await commit(context, options, report);
  return withRemote(context, "push", async (transport) => {
    if (options.recreate) await recreateBranch(context, transport, report);
    // The second try follows a fetch, which tells a lost acknowledgement or a rewrite from a teammate's push.
    for (const fetchFirst of [false, true]) {
      const tip = fetchFirst ? await transport.fetch() : undefined;
      const step = await withSession(context, { report }, async (session) => {
        if (tip !== undefined) await noteFetched(session, tip);
        reportUnshared(session);
        return planPush(session, { hasFetched: fetchFirst });
      });
      if (step === "behind") break;
      const result = "head" in step ? step : await send(context, transport, report, step);
      if (result) return result;
    }
    throw new TmemError("remote-busy", "The remote has changes that are not merged here, so nothing was pushed.", {
      hint: "Your edits are committed. To merge and share them: tmem sync",
    });
  });
}

export async function sync(context: WorkspaceContext, options: SyncOptions): Promise<Report> {
  refuseSecretMessage(options.message);
  const report = new ReportBuilder();
  if (!context.readSettings().remote) {
    report.warn(
      "no-remote",
      "Nothing was shared, as this workspace has no remote. Set one with tmem config remote <url>",
    );
    return commit(context, options, report);
  }
  try {
    return await withRemote(context, "push", (transport) => exchange(context, transport, options, report));
  } catch (error) {
    // Offline or refused, the edits still belong on the local ledger.
    if (error instanceof TmemError && isRemoteFailure(error.code)) await commit(context, options, report);
    throw error;
  }
}

async function exchange(
  context: WorkspaceContext,
  transport: Transport,
  options: SyncOptions,
  report: ReportBuilder,
): Promise<Report> {
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const started = performance.now();
    const fetching = transport.fetch();
    // A commit needs git's settings, and while the fetch is under way they cost no time.
    if (context.onRealDisk) void context.gitConfig;
    const tip = await fetching;
    const step = await withSession(context, { report, message: options.message }, async (session) => {
      await noteFetched(session, tip);
      await mergeAndReport(session, options);
      return planPush(session, { hasFetched: true, unattended: options.unattended });
    });
    if (step !== "behind") {
      const result = "head" in step ? step : await send(context, transport, report, step);
      if (result) return result;
    }
    context.progress("Someone pushed first; merging again");
    await sleep(Math.random() * backOff(attempt, performance.now() - started));
  }
  throw new TmemError("remote-busy", `Others pushed first ${MOST_ATTEMPTS} times in a row.`, {
    hint: "Your edits are committed. Run tmem sync again.",
  });
}
