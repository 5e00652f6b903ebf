// Moving a memory to another repository: copy the team's history, then close the old branch with a last commit. Each step
// can be repeated, so a move that was cut short is finished by running it again.
import { explain, isRemoteFailure, TmemError } from "../../core/errors.js";
import type { Settings } from "../../core/types.generated.js";
import { shellWord } from "../../core/words.js";
import { identityOf, type MemoryIdentity, memoryMoved, putMovedTo } from "../../metadata/manifest.js";
import type { ObjectId } from "../../model/objects.js";
import type { Address } from "../../remote/clone-remotes.js";
import type { Transport } from "../../remote/transport.js";
import { redactUrl } from "../../remote/url.js";
import { MOST_ATTEMPTS } from "../back-off.js";
import type { WorkspaceContext } from "../context.js";
import { openAddress } from "../network.js";
import { type Reader, withReader } from "../reader.js";
import { branchOf } from "../relation.js";
import { withSession } from "../session.js";
import { verifierOf } from "../signing/verifier.js";
import { changeRemote, settledAddress } from "./address.js";

export type Move =
  /** The new place had the memory already, and the old one needs nothing. */
  | { state: "followed" }
  /** With `problem`, the old branch could not be closed. */
  | { state: "moved"; problem?: string };

type Tip = MemoryIdentity & { commit: ObjectId };

/** The team's history, which the new place lacks. Null when the old place needs nothing either. */
type MovePlan = { copy: ObjectId | null } | null;

function tipOf(reader: Reader, commit: ObjectId | null): Tip | null {
  return commit ? { commit, ...identityOf(verifierOf(reader, commit).treeOf(commit)) } : null;
}

function planMove(reader: Reader, url: string, old: Tip | null, next: Tip | null): MovePlan {
  const { graph } = reader.store;
  const { id } = identityOf(reader.tip());
  const history = old?.commit ?? reader.base;
  if (next && next.id !== id && history) {
    throw new TmemError("wrong-scope", `${url} holds another memory on ${branchOf(reader)}, so nothing was moved.`, {
      hint: "Name a repository without that branch, or have it deleted there.",
    });
  }
  // Only from where the memory is now can it go back to a place that it has left.
  if (next?.movedTo && (!old || old.movedTo)) throw memoryMoved(next.movedTo);
  if (old?.movedTo && !next) throw memoryMoved(old.movedTo);
  if (old?.movedTo || !history) return null;
  if (!next || next.movedTo) return { copy: history };
  if (graph.isAncestor(history, next.commit)) return old && { copy: null };
  if (graph.isAncestor(next.commit, history)) return { copy: history };
  if (!old) return null;
  throw new TmemError("remote-rewritten", `${url} holds another history of this memory, so nothing was moved.`, {
    hint: `If that is a stale copy, delete ${branchOf(reader)} there. To join it, keeping your files: tmem config remote ${shellWord(url)} && tmem pull --accept-rewrite`,
  });
}

/** A commit for the old branch alone. The last one says where the memory has gone. */
function stageNotice(context: WorkspaceContext, parent: ObjectId, url: string, isLast: boolean): Promise<ObjectId> {
  return withSession(context, {}, async (session) => {
    const tree = verifierOf(session, parent).treeOf(parent);
    if (isLast) putMovedTo(tree, url);
    const message = isLast
      ? `The memory has moved. Run: tmem setup --remote ${shellWord(url)}`
      : `Start a move to ${url}`;
    const commit = session.stageCommit(tree, { op: "move", message, parents: [parent] });
    if (!verifierOf(session, commit).accepts(commit)) {
      throw new TmemError("forbidden", "Only a trusted key can move the memory.", {
        hint: "Ask someone in tmem trust list to do it.",
      });
    }
    await session.objects.flush();
    return commit;
  });
}

async function move(
  context: WorkspaceContext,
  [from, to]: [Transport, Transport],
  url: string,
  onCopied: () => void,
): Promise<Move> {
  let problem: string | undefined;
  // An old repository that is gone, or read-only, must not keep the memory from leaving it.
  const ifAble = <T>(step: Promise<T>): Promise<T | null> =>
    step.catch((thrown: unknown) => {
      const error = explain(thrown);
      if (!isRemoteFailure(error.code)) throw error;
      problem = error.message;
      return null;
    });

  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const [oldTip, nextTip] = [await ifAble(from.fetch()), await to.fetch()];
    const { old, plan } = await withReader(context, (reader) => {
      const found = tipOf(reader, oldTip);
      const own = found?.id === identityOf(reader.tip()).id ? found : null;
      return { old: own, plan: planMove(reader, url, own, tipOf(reader, nextTip)) };
    });
    if (!plan) return { state: "followed" };

    let tip = old?.commit;
    if (tip && tip === nextTip) {
      // The two may be one repository under two names, as after a rename. Closing that would close the memory itself.
      const notice = await stageNotice(context, tip, url, false);
      const result = await ifAble(from.push({ commit: notice, expected: tip }));
      if (result === "stale") continue;
      if (result && (await to.peek()) !== nextTip) return { state: "followed" };
      tip = result ? notice : undefined;
      plan.copy = tip ?? null;
    }
    const last = tip && (await stageNotice(context, tip, url, true));
    if (plan.copy && (await to.push({ commit: plan.copy, expected: nextTip })) === "stale") continue;
    onCopied();
    if (!tip || !last || (await ifAble(from.push({ commit: last, expected: tip }))) !== "stale")
      return { state: "moved", problem };
  }
  throw new TmemError("remote-busy", `Others pushed first ${MOST_ATTEMPTS} times in a row.`, {
    hint: "Run the command again to finish the move.",
  });
}

/**
 * Moves the memory to an address, or follows it there, and then applies `changes` to the settings. What this workspace has
 * not shared goes to neither place. `onCopied` runs before the old branch is closed.
 */
export async function moveMemory(
  context: WorkspaceContext,
  address: Address,
  changes: Partial<Settings>,
  onCopied: () => void,
): Promise<Move> {
  const settings = context.readSettings();
  return context.withLock("remote", async () => {
    const own = { branch: branchOf({ settings }) };
    const from = await openAddress(context, settings, await settledAddress(context, settings), own);
    const to = await openAddress(context, { ...settings, ...changes }, address, own);
    const result = await move(context, [from, to], redactUrl(address.url), onCopied);
    await changeRemote(context, changes);
    return result;
  });
}
