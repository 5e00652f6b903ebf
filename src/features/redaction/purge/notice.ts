// Whether what was fetched has a purge that this workspace has yet to follow, and whether it may.
import { TmemError } from "../../../core/errors.js";
import type { Purge } from "../../../core/types.generated.js";
import { branchOf, type TrustOptions } from "../../../engine/relation.js";
import type { Session } from "../../../engine/session.js";
import { verifierOf } from "../../../engine/signing/verifier.js";
import { attributionOf } from "../../../git/ledger/history.js";
import { parseMessage } from "../../../git/ledger/trailers.js";
import { maskSecrets } from "../../../guards/guards.js";
import { PURGES, readPurges } from "../../../metadata/purges.js";
import { keyOf, readPolicy } from "../../../metadata/trust.js";
import type { Commit } from "../../../model/commit.js";

export interface PurgeNotice {
  /** The newest purge's commit, which stands for the earlier ones. */
  commit: Commit;
  purges: Purge[];
  /** It was made here, or signed by a key that was trusted here before it came. */
  isTrusted: boolean;
}

export function findPurge(session: Session): PurgeNotice | null {
  const { objects, head, base, fetched, state, store } = session;
  const [tip, records] = [session.tip(), objects.treeOf(fetched).item(PURGES)];
  if (!fetched || !records || records.id === tip.item(PURGES)?.id) return null;
  const verifier = verifierOf(session, fetched);
  // On top of a history that asks for signatures, a purge without one is rejected like any other change.
  const isJudged = base !== null && verifier.requires(head) && store.graph.isAncestor(base, fetched);
  const commit = store.graph
    .compare([head], [fetched])
    .right.find(({ id, message }) => parseMessage(message).op === "purge" && (!isJudged || verifier.isTrusted(id)));
  const known = new Set([...readPurges(tip).map(({ id }) => id), ...(state.purges?.followed ?? [])]);
  const purges = commit ? readPurges(objects.treeOf(commit.id)).filter(({ id }) => !known.has(id)) : [];
  if (!commit || purges.length === 0) return null;
  const isSigned = (): boolean => {
    const policy = readPolicy(tip);
    return policy.keys.length > 0 && keyOf(policy, verifier.policies.signerOf(commit.id)) !== undefined;
  };
  return { commit, purges, isTrusted: isJudged || commit.id === state.purges?.own || isSigned() };
}

/** "Ana purged a text from the history of tmem/main on 2026-03-01: "Customer data"." */
export function describePurge(session: Session, { commit }: PurgeNotice): string {
  const { author, time } = attributionOf(commit);
  const what = readPurges(session.objects.treeOf(commit.id))
    .toSorted((a, b) => a.number - b.number)
    .at(-1);
  const subject = what?.path === undefined ? "a text" : session.guards.shown(what.path);
  const reason = maskSecrets(parseMessage(commit.message).message.replace(/^.*\n*/, "")).slice(0, 500);
  return `${author.name} purged ${subject} from the history of ${branchOf(session)} on ${time.slice(0, 10)}: ${JSON.stringify(reason)}.`;
}

/** To follow a purge erases text here for good, so it takes a trusted key or a person's yes. A new clone has nothing at stake. */
export function awaitsPurge(session: Session, { acceptRewrite }: TrustOptions): boolean {
  const notice = findPurge(session);
  if (!notice || notice.isTrusted || acceptRewrite || !session.base) return notice !== null;
  throw new TmemError("remote-rewritten", `${describePurge(session, notice)} No key that you trust signed that.`, {
    hint: "Check with them. To follow it, keeping your unshared work: tmem sync --accept-rewrite",
  });
}
