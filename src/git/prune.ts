// Removes at once what no ref reaches, where there is no git to do it.
import { join } from "node:path";
import { namesIn } from "../core/files.js";
import type { ObjectId } from "../model/objects.js";
import { reachedFrom } from "./missing-objects.js";
import type { Store } from "./store.js";

/** One pack's worth. */
const BATCH = 2000;

/** New packs first, so that a crash leaves every object that is needed. */
export function pruneUnreachable({ fs, dir, objects, refs }: Store): void {
  const needed = reachedFrom(
    objects,
    refs.list("refs").flatMap((name): ObjectId[] => [refs.read(name) ?? []].flat()),
  );
  const fresh = new Set<string>();
  for (let at = 0; at < needed.length; at += BATCH) fresh.add(objects.pack(needed.slice(at, at + BATCH)));
  objects.release();
  const root = join(dir, "objects");
  // An index before its pack, which is invisible without one.
  const old = namesIn(fs, join(root, "pack")).filter((name) => !fresh.has(name.replace(/\.\w+$/, "")));
  const files = old
    .toSorted((a, b) => Number(b.endsWith(".idx")) - Number(a.endsWith(".idx")))
    .map((name) => `pack/${name}`);
  for (const name of [...files, ...namesIn(fs, root).filter((name) => name !== "pack" && name !== "info")])
    fs.rmSync(join(root, name), { recursive: true, force: true });
}

/** Removes what killed writers left among the packs, and the marks that would keep git from touching one. */
export function clearPackLitter({ fs, dir }: Store): void {
  const packs = join(dir, "objects", "pack");
  const names = new Set(namesIn(fs, packs));
  for (const name of names)
    if (name.endsWith(".keep") || !names.has(name.replace(/(\.\w+)?$/, ".idx")))
      fs.rmSync(join(packs, name), { force: true });
}
