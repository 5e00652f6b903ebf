// Rewrites the team's branch, and the proposals that are built on it.

import { setTimeout as sleep } from "node:timers/promises";
import { TmemError } from "../../../core/errors.js";
import { FORMAT } from "../../../core/json.js";
import type { Purge, Report } from "../../../core/types.generated.js";
import { count } from "../../../core/words.js";
import { backOff } from "../../../engine/back-off.js";
import type { WorkspaceContext } from "../../../engine/context.js";
import { openRemote, withRemote } from "../../../engine/network.js";
import { newCommit } from "../../../engine/new-commit.js";
import { type Reader, withReader } from "../../../engine/reader.js";
import { branchOf, proposalPrefixOf } from "../../../engine/relation.js";
import { buildReport } from "../../../engine/report.js";
import type { ReportBuilder } from "../../../engine/report-builder.js";
import { type Session, withSession } from "../../../engine/session.js";
import { stageSigned } from "../../../engine/signing/sign.js";
import { verifierOf } from "../../../engine/signing/verifier.js";
import { pull } from "../../../engine/sync.js";
import { commitFolder, saveAndUpdate } from "../../../engine/update-folder.js";
import { validateIncoming } from "../../../engine/validate-incoming.js";
import { putJson } from "../../../metadata/files.js";
import { MANIFEST, readManifest } from "../../../metadata/manifest.js";
import { putPurge, readPurges } from "../../../metadata/purges.js";
import type { ObjectId } from "../../../model/objects.js";
import type { Tree } from "../../../model/tree.js";
import { mirrored, noteBranch } from "../../../remote/mirror.js";
import type { Transport } from "../../../remote/transport.js";
import { refuseClashes } from "./clashes.js";
import { eraseFromFolder } from "./folder.js";
import { eraseFromOwn, privateTips } from "./follow.js";
import { eraseFromCommits, eraserFor, outdatedBy, successorsOf } from "./history.js";
import { isBroughtBy } from "./places.js";
import { dropErased } from "./store.js";

/** Each try rewrites the whole history, so there are fewer than for a sync. */
const MOST_ATTEMPTS = 5;

export interface PurgeRequest {
  target: Pick<Purge, "text" | "path">;
  /** The purge's commit message, without the text. */
  message: string;
  /** The memory holds it somewhere that history does not tell of, such as a file that was rejected. */
  isOnDisk?: boolean;
  report: ReportBuilder;
}

/** Throws unless the rule in force at `tip` lets this workspace's key sign for it. Tried before any work is done. */
function refuseUntrusted(reader: Reader, tip: ObjectId, report: ReportBuilder): void {
  const { policies } = verifierOf(reader, tip);
  if (!verifierOf(reader, tip).requires(tip)) return;
  const trial = stagePurge(reader, reader.objects.treeOf(tip), tip, { message: "", report });
  if (policies.admits(policies.after(tip), trial)) return;
  throw new TmemError(
    "forbidden",
    `Only a trusted key can purge. ${report.signingFailure ?? "This workspace has none."}`,
    {
      hint: "Ask someone in tmem trust list to do it.",
    },
  );
}

function stagePurge(
  { context, settings, store }: Reader,
  tree: Tree,
  parent: ObjectId,
  { message, report }: Pick<PurgeRequest, "message" | "report">,
): ObjectId {
  return stageSigned(
    { context, settings, store, report },
    newCommit(context, tree, [parent], { op: "purge", message }),
  );
}

function proposalsOf(reader: Reader): Map<string, ObjectId> {
  return mirrored(reader.store.refs, proposalPrefixOf(reader));
}

/** Stores the history of `tip` without it, and on top the purge's commit. Null when only outdated proposals hold it, or nothing. */
async function rewrite(
  reader: Reader,
  tip: ObjectId,
  request: PurgeRequest,
  newIds: Map<ObjectId, ObjectId>,
): Promise<ObjectId | null> {
  const { objects, store, context, head } = reader;
  const { graph } = store;
  refuseUntrusted(reader, tip, request.report);
  // What the guards turned away must not come in under the purge's signature.
  const accepted = tip === head ? reader.tip() : validateIncoming(reader, tip, reader.tip()).tree;
  const purge = { id: context.randomId(), number: readPurges(accepted).length + 1, ...request.target };
  const eraser = eraserFor(objects, purge, accepted, newIds);
  // Its own eraser, since a record that it has been over keeps the ids that commits had then.
  const finder = eraserFor(objects, purge, accepted);
  const commits = graph.compare([], [tip]).right;
  const isInHistory = isBroughtBy(reader, finder, commits);
  if (!isInHistory && !request.isOnDisk) {
    const isOutdated = outdatedBy(graph, tip);
    const others = [
      head,
      ...privateTips(reader).values(),
      ...[...proposalsOf(reader).values()].filter((id) => !isOutdated(id)),
    ];
    if (!isBroughtBy(reader, finder, graph.compare([tip], others).right)) return null;
  }
  refuseClashes(reader, finder, accepted);
  if (isInHistory) {
    const onBatch = (done: number, all: number): Promise<void> => {
      context.progress(`Rewriting history: ${done} of ${count(all, "commit")}`);
      return objects.flush();
    };
    await eraseFromCommits(objects, { erasers: [eraser], commits, newIds, dropsRule: true, onBatch });
  }
  const tree = eraser.tree(accepted);
  putPurge(tree, purge);
  // An older tmem would join the new history, and push the text again from its files.
  putJson(tree, MANIFEST, { ...readManifest(tree), format: FORMAT });
  const commit = stagePurge(reader, tree, newIds.get(tip) ?? tip, request);
  if (verifierOf(reader, tip).requires(tip) && !verifierOf(reader, commit).requires(commit))
    throw new TmemError("signing-failed", `The purge could not be signed. ${request.report.signingFailure ?? ""}`, {
      hint: "Nothing has changed. Check tmem config signing.key, and run it again.",
    });
  await objects.flush();
  return commit;
}

/** Moves each proposal that holds it, or is built on the old history, over to the new. */
async function rewriteProposals(reader: Reader, tip: ObjectId, { target, report }: PurgeRequest): Promise<void> {
  const { objects, store, context } = reader;
  const [proposals, purged] = [proposalsOf(reader), objects.treeOf(tip)];
  if (proposals.size === 0) return;
  const commits = store.graph.compare([tip], [...proposals.values()]).right;
  const newIds = successorsOf(commits, store.graph.compare([], [tip]).right);
  const erasers = [eraserFor(objects, target, purged, newIds)];
  await eraseFromCommits(objects, { erasers, commits, newIds, onBatch: () => objects.flush() });
  for (const [branch, expected] of proposals) {
    const commit = newIds.get(expected) ?? expected;
    if (commit === expected) continue;
    const result = await (await openRemote(context, { branch })).push({ commit, expected }).catch((error: unknown) => {
      if (error instanceof TmemError && error.code === "remote-refused") return "refused";
      throw error;
    });
    if (result === "pushed") noteBranch(store.refs, branch, commit);
    else
      report.warn(
        "still-in-proposal",
        `${branch} could not be replaced, and keeps the old history. Run this again, or delete that branch on the host.`,
      );
  }
}

/** False when someone pushed first. */
function purgeRemote(context: WorkspaceContext, transport: Transport, request: PurgeRequest): Promise<boolean> {
  // Without the folder's lock, so that agents can go on writing meanwhile.
  return withReader(context, async (reader) => {
    const expected = reader.base as ObjectId;
    const commit = await rewrite(reader, expected, request, new Map());
    if (commit) {
      // Before the push, so that this workspace follows its own purge whenever it is stopped.
      await withSession(context, {}, (session) => {
        session.state.purges = { ...session.state.purges, own: commit };
        return session.save();
      });
      if ((await transport.push({ commit, expected }).catch(explainRefusal(reader))) === "stale") return false;
    }
    await rewriteProposals(reader, commit ?? expected, request);
    return true;
  });
}

function explainRefusal(reader: Reader): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof TmemError && error.code === "remote-refused")) throw error;
    throw new TmemError(error.code, `Nothing was purged. ${error.message}`, {
      hint: `A purge is a force push. Have the host allow that on ${branchOf(reader)} for now, and run this again.`,
    });
  };
}

/** For a memory that has never been shared. */
async function purgeHere(session: Session, request: PurgeRequest): Promise<void> {
  await commitFolder(session);
  await session.save();
  const { objects, store, head } = session;
  const newIds = new Map<ObjectId, ObjectId>();
  const commit = await rewrite(session, head, request, newIds);
  if (!commit) return;
  const eraser = eraserFor(objects, request.target, objects.treeOf(commit), newIds);
  await eraseFromOwn(session, [eraser], store.graph.compare([head], [...privateTips(session).values()]).right, newIds);
  session.head = commit;
  await session.save();
  await eraseFromFolder(session);
  await saveAndUpdate(session);
}

/** Runs a change that erases something here, and then drops what the store still holds of it. */
export function erasing(
  context: WorkspaceContext,
  report: ReportBuilder,
  erase: (session: Session) => Promise<void>,
): Promise<Report> {
  return context.withLock("remote", async () => {
    const result = await withSession(context, { report }, async (session) => {
      await erase(session);
      return buildReport(session);
    });
    await dropErased(context);
    return result;
  });
}

/** Call it right after a pull. Every step leaves a memory that works, and another run takes up what is left. */
export async function purge(context: WorkspaceContext, request: PurgeRequest): Promise<Report> {
  const { report } = request;
  if (await withReader(context, ({ base }) => base === null))
    return erasing(context, report, (session) => purgeHere(session, request));
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const isDone = await withRemote(context, "push", (transport) => purgeRemote(context, transport, request));
    if (!isDone) await sleep(Math.random() * backOff(attempt, 0));
    // This workspace follows the purge as any other does.
    const pulled = await pull(context, {}, report);
    if (isDone) return pulled;
    context.progress("Someone pushed first; purging again");
  }
  throw new TmemError("remote-busy", `Others pushed first ${MOST_ATTEMPTS} times in a row, so nothing was purged.`, {
    hint: "Run it again when the team is quieter.",
  });
}
