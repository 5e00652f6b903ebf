// The last step of an erasure: what the store still holds of the old history goes.
import { join } from "node:path";
import { namesIn, syncDir } from "../../../core/files.js";
import { pruneNow } from "../../../engine/auto-gc.js";
import type { WorkspaceContext } from "../../../engine/context.js";
import { branchOf, proposalPrefixOf } from "../../../engine/relation.js";
import { withSession } from "../../../engine/session.js";
import { removeFormerCaches } from "../../../git/caches.js";
import type { Store } from "../../../git/store.js";
import { mirrored } from "../../../remote/mirror.js";
import { TRACKING_REFS } from "../../../remote/transport.js";
import { outdatedBy } from "./history.js";

/** Each may quote an entry or name it, and none is needed. */
const LEFTOVERS = ["cache/background/result.json", "damaged", "last-briefing.json", "repair"];

function dropCopies({ fs, dir }: Store): void {
  // The rest of that folder is empty files, which ask for a sync that must still happen.
  const caches = namesIn(fs, join(dir, "cache")).flatMap((name) => (name === "background" ? [] : `cache/${name}`));
  const unfinished = namesIn(fs, dir).filter((name) => name.startsWith("tmp_obj_"));
  for (const name of [...caches, ...unfinished, ...LEFTOVERS])
    fs.rmSync(join(dir, name), { recursive: true, force: true });
  removeFormerCaches(fs, dir);
}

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
    dropCopies(store);
    await pruneNow(session);
    session.asides.discard((_, blob) => !session.objects.has(blob));
    // Or a power cut could bring them back, once nothing says that they are to go.
    for (const dir of ["", "cache", "objects", "objects/pack"]) syncDir(store.fs, store.file(dir));
    // Each fetch brings such a proposal's history back, so this is done again once its branch has been replaced.
    const outdated = tips.length > 0 && fetched ? tips.filter(outdatedBy(store.graph, fetched)) : [];
    state.purges.store = outdated.length > 0 ? outdated : undefined;
    await session.save();
  });
}
