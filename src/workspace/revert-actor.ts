import { isSameAgent } from "../core/agent-names.js";
import { badUsage } from "../core/errors.js";
import { parseTime } from "../core/times.js";
import type { Report } from "../core/types.generated.js";
import { count, pathWord, short } from "../core/words.js";
import { withChange } from "../engine/change.js";
import type { WorkspaceContext } from "../engine/context.js";
import { putVersions } from "../engine/put-versions.js";
import { refuseSecretMessage } from "../engine/revisions.js";
import type { Session } from "../engine/session.js";
import { verifierOf } from "../engine/signing/verifier.js";
import { commitFolder } from "../engine/update-folder.js";
import { ownChanges } from "../git/ledger/history.js";
import { parseMessage } from "../git/ledger/trailers.js";
import type { Commit } from "../model/commit.js";
import type { Version } from "../model/objects.js";

export interface RevertActorOptions {
  agent?: string;
  /** A whole name or e-mail address, in any case. */
  author?: string;
  since?: string | Date;
  message?: string;
  dryRun?: boolean;
}

/** Edits to one entry with no one else's in between. */
interface Run {
  before: Version;
  after: Version;
  oldest: Commit;
}

/** By path, newest first. */
function runsOf(session: Session, commits: Commit[]): Map<string, Run[]> {
  const runs = new Map<string, Run[]>();
  for (const commit of commits) {
    for (const { path, before, after } of ownChanges(session.objects, commit)) {
      if (!session.folder.covers(path)) continue;
      const later = runs.get(path) ?? [];
      const last = later.at(-1);
      if (last?.before === after) Object.assign(last, { before, oldest: commit });
      else runs.set(path, [...later, { before, after, oldest: commit }]);
    }
  }
  return runs;
}

/** The entry without those edits; undefined when that cannot be had without touching someone else's. */
async function without(session: Session, path: string, runs: Run[]): Promise<Version | undefined> {
  const draft = session.draft();
  let version = draft.tree.version(path);
  for (const { before, after, oldest } of runs) {
    const [parent] = oldest.parents;
    const trusted = parent ? verifierOf(session).treeOf(parent).version(path) : null;
    if (version === trusted) continue;
    // An undo must not be the way in for a version that was rejected.
    if (before !== trusted) return undefined;
    for (const blob of [before, after]) if (blob && session.checkBlob(path, blob)) return undefined;
    const merged = await draft.combine(path, { base: after, ours: version, theirs: before }, "text");
    if (merged === undefined) return undefined;
    version = merged;
  }
  return version;
}

/** Takes back what one agent or person did to entries, in one commit, and keeps everyone else's changes. */
export async function revertActor(context: WorkspaceContext, options: RevertActorOptions): Promise<Report> {
  const [agent, author] = [options.agent, options.author?.toLowerCase()];
  if (!agent && !author)
    throw badUsage("Name whose changes to take back.", "Give a commit, --agent <name> or --author <who>.");
  const since = options.since === undefined ? 0 : parseTime(options.since, context.now(), "start");
  const isTheirs = ({ time, author: { name, email }, message }: Commit): boolean =>
    time * 1000 >= since &&
    (!agent || isSameAgent(parseMessage(message).agent, agent)) &&
    (!author || name.toLowerCase() === author || email.toLowerCase() === author);

  let isPartial = false;
  const result = await withChange(context, { dryRun: options.dryRun, message: options.message }, async (session) => {
    const { files, report } = session;
    // A merge by tmem holds other people's edits, and the rejections that any clone would have made.
    const theirs = [...session.store.graph.walk(session.head)].filter(
      (commit) => isTheirs(commit) && !["merge", "redact"].includes(parseMessage(commit.message).op),
    );
    await commitFolder(session);
    const [tip, versions] = [session.tip(), new Map<string, Version>()];
    const disputed = session.files.disputed(tip);
    const leave = (message: string, path?: string): void => {
      isPartial = true;
      report.warn("not-reverted", message, path);
    };
    for (const merge of theirs.filter((one) => one.parents.length > 1 && ownChanges(session.objects, one).length > 0))
      leave(`Their merge ${short(merge.id)} has changes of its own, which stay. See: tmem show ${short(merge.id)}`);

    const edits = theirs.filter(({ parents }) => parents.length <= 1);
    for (const [path, runs] of runsOf(session, edits)) {
      if (session.guards.redactions.covers(path)) continue;
      const version = await without(session, path, runs);
      if (version === tip.version(path)) continue;
      if (version !== undefined && !disputed.has(path) && !files.problemAt(path)) versions.set(path, version);
      else
        leave(
          `${path} stays as it is, since their change cannot be taken out alone. See: tmem log -p ${pathWord(path)}`,
          path,
        );
    }
    if (versions.size === 0 && !isPartial) {
      const problem =
        theirs.length > 0 ? "No entry holds a change of theirs." : "No commit matches. tmem log shows the names.";
      report.warn("nothing-to-revert", problem);
    }
    const who = [options.author, options.agent].filter(Boolean).join(" via ");
    refuseSecretMessage(who);
    await putVersions(session, versions, {
      op: "revert",
      message: options.message || `Revert ${count(edits.length, "commit")} by ${who}`,
    });
  });
  return { ...result, attention: result.attention || isPartial };
}
