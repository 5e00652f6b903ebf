import { namesIn } from "../core/files.js";
import type { GcResult } from "../core/types.generated.js";
import { forgetPackingFailure, repack } from "../engine/auto-gc.js";
import type { WorkspaceContext } from "../engine/context.js";
import { takeLateWrites } from "../engine/late-writes.js";
import { findLocalEdits } from "../engine/local-edits.js";
import { normalizePath, noSuchEntry } from "../engine/revisions.js";
import { type Session, withSession } from "../engine/session.js";
import { removeFormerCaches } from "../git/caches.js";
import { countPacks, packAllLoose } from "../git/loose.js";
import { isWithin } from "../model/tree-diff.js";

async function eraseFromHome(session: Session, target: string): Promise<number> {
  const { keptNotes } = session;
  await takeLateWrites(session);
  await findLocalEdits(session);
  const path = normalizePath(session, target);
  const notes = new Set(
    keptNotes.history.versions.flatMap((version) => (isWithin(version.path, path) ? version.path : [])),
  );
  if (notes.size === 0) throw noSuchEntry(session, path, " in the history of what stays home");
  const erased = [...notes].reduce((sum, note) => sum + keptNotes.erase(note), 0);
  await session.save();
  session.asides.discard((file) => notes.has(file));
  // The search index has their words.
  session.context.fs.rmSync(session.store.file("cache"), { recursive: true, force: true });
  return erased;
}

/** Packs the store, and clears the set-aside files that have been quiet for long enough. */
export function gc(context: WorkspaceContext, { erase }: { erase?: string } = {}): Promise<GcResult> {
  return withSession(context, {}, async (session) => {
    const erased = erase === undefined ? {} : { erased: await eraseFromHome(session, erase) };
    const asides = namesIn(context.fs, session.asides.dir);
    await takeLateWrites(session);
    const left = new Set(namesIn(context.fs, session.asides.dir));
    const packed = packAllLoose(session.store);
    await repack(session);
    forgetPackingFailure(session);
    removeFormerCaches(context.fs, context.storeDir);
    return {
      packed,
      packs: countPacks(session.store),
      cleared: asides.filter((name) => !left.has(name)).length,
      ...erased,
    };
  });
}
