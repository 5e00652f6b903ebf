import { TmemError } from "../../core/errors.js";
import type { Settings } from "../../core/types.generated.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import type { Store } from "../../git/store.js";
import { RULE, TRUST } from "../../metadata/trust.js";
import { type Commit, formatCommit } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import { attachSignature, checkedTrailer, claimedSigner } from "../../model/signature.js";
import { Tree } from "../../model/tree.js";
import { keyFromGit } from "../../signing/signing-key.js";
import { sign } from "../../signing/ssh-keygen.js";
import type { WorkspaceContext } from "../context.js";
import type { ReportBuilder } from "../report-builder.js";
import type { Session } from "../session.js";
import { verifierFor, verifierOf } from "./verifier.js";

/** Stages a commit, signed if there is a key. A key that fails is only a warning, since the edit must reach history. */
export function stageSigned(
  {
    context,
    settings,
    store,
    report,
  }: { context: WorkspaceContext; settings: Settings; store: Store; report: ReportBuilder },
  commit: Omit<Commit, "id">,
): ObjectId {
  const tree = new Tree(store.objects, commit.tree);
  const key = settings["signing.key"]
    ? { key: settings["signing.key"] }
    : context.onRealDisk &&
      keyFromGit(context.gitConfig, { dir: context.dir, env: context.env, hasPolicy: tree.item(TRUST) !== null });
  try {
    if (key) {
      const message = commit.message + (tree.item(RULE) ? checkedTrailer(commit.tree) : "");
      const payload = formatCommit({ ...commit, message });
      const signature = sign(payload, key, context.env, context.options.interactive ?? false);
      const id = store.objects.stage("commit", attachSignature(payload, signature));
      verifierFor(store, context).policies.noteOwn(id, claimedSigner(signature));
      return id;
    }
  } catch (error) {
    if (!(error instanceof TmemError && error.code === "signing-failed")) throw error;
    report.signingFailure = `${error.message} ${error.hint}`;
    report.warn("unsigned", `A commit was left unsigned. ${report.signingFailure}`);
  }
  return store.objects.stage("commit", formatCommit(commit));
}

function whyUntrusted(session: Session, commit = session.head): string {
  const signer = verifierOf(session).policies.signerOf(commit);
  if (signer) return `This workspace's key (${signer}) is not one that the team trusts.`;
  return session.report.signingFailure ?? "This workspace has no signing key.";
}

const GET_TRUSTED = "set tmem config signing.key <file>, and have a trusted teammate run tmem trust add";

/** Throws unless the team would accept the commit that was just made. Call it before the save. */
export function refuseUntrustedHead(session: Session, action: string, head = session.head): void {
  if (session.dryRun || verifierOf(session).accepts(head)) return;
  throw new TmemError("forbidden", `Only a trusted key can ${action}. ${whyUntrusted(session, head)}`, {
    hint: `Ask someone in tmem trust list to do it. Or ${GET_TRUSTED}.`,
  });
}

/** Whether the commits that the remote lacks only record what merges decided, as any clone would have. */
export function holdsNoEdit(unshared: Commit[]): boolean {
  return unshared.every(({ message }) => parseMessage(message).op === "merge");
}

/**
 * Makes the head fit to push, where signatures are required: what was committed before this workspace had a trusted key
 * gets a signed commit on top. False when it has no such key, and nothing of its own to share either.
 */
export async function readyToPush(session: Session): Promise<boolean> {
  const { head, fetched, objects, store } = session;
  if (head === fetched || verifierOf(session).accepts(head)) return true;
  const unshared = store.graph.compare([head], fetched ? [fetched] : []).left;
  if (fetched && (holdsNoEdit(unshared) || objects.commit(head).tree === objects.commit(fetched).tree)) return false;

  session.commit(session.tip(), { op: "sign", message: "Sign for the commits made here without a trusted key" });
  if (!verifierOf(session).accepts(session.head)) {
    throw new TmemError(
      "untrusted-key",
      `The team requires signatures, so nothing was pushed. ${whyUntrusted(session)}`,
      {
        hint: `Your edits are committed. To send them for review: tmem push --propose. Or ${GET_TRUSTED}.`,
      },
    );
  }
  await session.save();
  return true;
}

/** Runs a join or a restart, and says so if it has lost the rule on signatures or changed hands. */
export async function watchingRule(session: Session, leaveHistory: () => unknown): Promise<void> {
  const [verifier, old] = [verifierOf(session), session.head];
  const wasShared = session.base !== null;
  const policyCommits = verifier.requires(old) ? verifier.policies.after(old) : [];
  await leaveHistory();
  if (policyCommits.length === 0 || session.dryRun) return;
  const isShared = (id: ObjectId): boolean => session.base !== null && session.store.graph.isAncestor(id, session.base);
  const [setter] = verifier.requires(session.head) ? verifier.policies.after(session.head) : [];
  if (setter && isShared(setter) && verifier.policies.admits(policyCommits, setter)) return;
  session.report.warn(
    "trust-lost",
    wasShared
      ? "No key that you trusted had signed for the rewritten history, and it was taken as it is. Check its entries, and tmem trust list. Then run: tmem trust require"
      : "The remote already held a memory, whose keys and rule replace the ones set here. See: tmem trust list",
  );
}
