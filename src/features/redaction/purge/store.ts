// The last step of an erasure: what the store still holds of the old history goes.
import { pruneNow } from "../../../engine/auto-gc.js";
import type { WorkspaceContext } from "../../../engine/context.js";
import { branchOf, proposalPrefixOf } from "../../../engine/relation.js";
import { withSession } from "../../../engine/session.js";
import { mirrored } from "../../../remote/mirror.js";
import { TRACKING_REFS } from "../../../remote/transport.js";
import { outdatedBy } from "./history.js";

/** Each may quote an entry or name it, and is made again when it is needed. Some are only in a store of format 1. */
const CACHES = [
  "cache",
  "credits",
  "damaged",
  "founding",
  "last-briefing.json",
  "repair",
  "stale-references.json",
  "stat-cache",
  "statements",
  "vectors",
];

/** The caller holds the remote's lock, since what a fetch has just brought is not yet under any ref. */
export function dropErased(context: WorkspaceContext): Promise<void> {
  return withSession(context, {}, async (session) => {
    const { store, state, fetched } = session;
    const awaited = state.purges?.store;
    if (!state.purges || !awaited || state.purges.folder) return;
    const proposals = mirrored(store.refs, proposalPrefixOf(session));
    const tips = [...proposals.values()];
    if (awaited.length > 0 && awaited.every((tip) => tips.includes(tip))) return;

    for (const name of store.refs.list(TRACKING_REFS)) {
      const branch = name.slice(TRACKING_REFS.length + 1);
      const isCurrent = branch === branchOf(session) && store.refs.read(name) === fetched;
      if (!isCurrent && !proposals.has(branch)) session.setRef(name, null);
    }
    await session.save();
    for (const name of CACHES) context.fs.rmSync(store.file(name), { recursive: true, force: true });
    await pruneNow(session);
    session.asides.discard((_, blob) => !session.objects.has(blob));
    // Each fetch brings such a proposal's history back, so this is done again once its branch has been replaced.
    const outdated = tips.length > 0 && fetched ? tips.filter(outdatedBy(store.graph, fetched)) : [];
    state.purges.store = outdated.length > 0 ? outdated : undefined;
    await session.save();
  });
}
