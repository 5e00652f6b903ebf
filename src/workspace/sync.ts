import { setTimeout as sleep } from "node:timers/promises";
import { TmemError } from "../core/errors.js";
import type { Report } from "../core/types.generated.js";
import type { ObjectId } from "../model/objects.js";
import type { Transport } from "../remote/transport.js";
import { commitAndSave } from "./commit.js";
import { backOff, MOST_ATTEMPTS } from "./engine/back-off.js";
import { warnOfAilments } from "./engine/health.js";
import { type CommitFolderOptions, mergeFetched } from "./engine/merge-fetched.js";
import { withRemote } from "./engine/network.js";
import { branchOf, isSameRemote, relationOf, setBase, type TrustOptions } from "./engine/relation.js";
import { buildReport, tallyUnshared } from "./engine/report.js";
import { refuseSecretMessage } from "./engine/revisions.js";
import { type Session, withSession } from "./engine/session.js";
import type { Site } from "./engine/site.js";
import { Tally } from "./engine/tally.js";
import { readyToPush } from "./trust/signing.js";

export type PullOptions = CommitFolderOptions & TrustOptions;
export type MergeOptions = PullOptions & { dryRun?: boolean };

type Update = Parameters<Transport["push"]>[0];

async function mergeAndTally(session: Session, options: PullOptions): Promise<void> {
  const before = session.head;
  await mergeFetched(session, options);
  await warnOfAilments(session, before);
  if (session.settings.remote) tallyUnshared(session);
}

/** Saved before it is judged, so that `merge --accept-rewrite` can follow a refusal. */
async function noteFetched(session: Session, tip: ObjectId | null): Promise<void> {
  session.fetched = tip;
  await session.save();
}

/** What a push would send: null when the remote has it all, "behind" when the remote has something unmerged. */
async function planPush(session: Session): Promise<Update | "behind" | null> {
  const { head, fetched } = session;
  if (relationOf(session) === "join" || (fetched && !session.store.graph.isAncestor(fetched, head))) return "behind";
  if (head === fetched && head === session.base && isSameRemote(session)) return null;
  return (await readyToPush(session)) ? { commit: session.head, expected: fetched } : null;
}

function notePushed(site: Site, tally: Tally, { commit }: Update): Promise<Report> {
  return withSession(site, { tally }, async (session) => {
    setBase(session, commit);
    await noteFetched(session, commit);
    return buildReport(session);
  });
}

export function fetch(site: Site, options: TrustOptions): Promise<Report> {
  return withRemote(site, async (transport) => {
    const tip = await transport.fetch();
    return withSession(site, {}, async (session) => {
      await noteFetched(session, tip);
      relationOf(session, options);
      return { ...(await buildReport(session)), attention: false };
    });
  });
}

export async function merge(site: Site, options: MergeOptions): Promise<Report> {
  await refuseSecretMessage(options.message);
  return withSession(site, { dryRun: options.dryRun }, async (session) => {
    await mergeAndTally(session, options);
    return buildReport(session);
  });
}

export async function pull(site: Site, options: PullOptions, tally = new Tally()): Promise<Report> {
  await refuseSecretMessage(options.message);
  return withRemote(site, async (transport) => {
    const tip = await transport.fetch();
    return withSession(site, { tally }, async (session) => {
      await noteFetched(session, tip);
      await mergeAndTally(session, options);
      if (!tip) tally.warn("empty-remote", `The remote has no branch ${branchOf(session)} yet. tmem sync creates it.`);
      return buildReport(session);
    });
  });
}

export async function push(site: Site, options: CommitFolderOptions): Promise<Report> {
  await refuseSecretMessage(options.message);
  const tally = new Tally();
  await withSession(site, { tally }, (session) => commitAndSave(session, options));
  return withRemote(site, async (transport) => {
    // The second try follows a fetch, which tells a lost acknowledgement or a rewrite from a teammate's push.
    for (const fetchFirst of [false, true]) {
      const tip = fetchFirst ? await transport.fetch() : undefined;
      const step = await withSession(site, { tally }, async (session) => {
        if (tip !== undefined) await noteFetched(session, tip);
        tallyUnshared(session);
        return (await planPush(session)) ?? (await buildReport(session));
      });
      if (step === "behind") break;
      if (!("commit" in step)) return step;
      if ((await transport.push(step)) === "pushed") return notePushed(site, tally, step);
    }
    throw new TmemError("remote-busy", "The remote has changes that are not merged here, so nothing was pushed.", {
      hint: "Your edits are committed. To merge and share them: tmem sync",
    });
  });
}

export async function sync(site: Site, options: PullOptions): Promise<Report> {
  await refuseSecretMessage(options.message);
  const tally = new Tally();
  const commitOnly = (): Promise<Report> =>
    withSession(site, { tally }, async (session) => {
      await commitAndSave(session, options);
      return buildReport(session);
    });
  if (!site.readSettings().remote) {
    tally.warn(
      "no-remote",
      "Nothing was shared, as this workspace has no remote. Set one with tmem config remote <url>",
    );
    return commitOnly();
  }
  try {
    return await withRemote(site, (transport) => exchange(site, transport, options, tally));
  } catch (error) {
    // Offline or refused, the edits still belong on the local ledger.
    if (error instanceof TmemError && error.exitCode === 3) await commitOnly();
    throw error;
  }
}

async function exchange(site: Site, transport: Transport, options: PullOptions, tally: Tally): Promise<Report> {
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const started = performance.now();
    const fetching = transport.fetch();
    // A commit needs git's settings, and while the fetch is under way they cost no time.
    if (site.onRealDisk) void site.gitConfig;
    const tip = await fetching;
    const step = await withSession(site, { tally }, async (session) => {
      await noteFetched(session, tip);
      await mergeAndTally(session, options);
      return (await planPush(session)) ?? (await buildReport(session));
    });
    if (step !== "behind") {
      if (!("commit" in step)) return step;
      if ((await transport.push(step)) === "pushed") return notePushed(site, tally, step);
    }
    site.progress("Someone pushed first; merging again");
    await sleep(Math.random() * backOff(attempt, performance.now() - started));
  }
  throw new TmemError("remote-busy", `Others pushed first ${MOST_ATTEMPTS} times in a row.`, {
    hint: "Your edits are committed. Run tmem sync again.",
  });
}
