import { join } from "node:path";
import { namesIn, removeIfPresent, statIfPresent } from "../core/files.js";
import { HOUR } from "../core/times.js";
import type { ObjectId } from "../model/objects.js";
import type { Store } from "./store.js";

const LARGEST = 64 << 20;
/** One pack's worth, which takes about a second. */
const STEP = { objects: 5000, bytes: 32 << 20 };
const SAMPLE = "17";

function countIn({ fs, dir }: Store, folder: string, pattern: RegExp): number {
  return namesIn(fs, join(dir, "objects", folder)).filter((name) => pattern.test(name)).length;
}

/** Estimated from one of the 256 folders, as git does: 8 there are about 2,000 in all. */
export function hasManyLoose(store: Store): boolean {
  return countIn(store, SAMPLE, /^[0-9a-f]{38}$/) >= 8;
}

export function countPacks(store: Store): number {
  return countIn(store, "pack", /\.idx$/);
}

/** Clears what killed writers left on the way. The sample comes last, so that it stays full until the rest is packed. */
function* looseObjects({ fs, dir }: Store): Generator<[ObjectId, string]> {
  const root = join(dir, "objects");
  const others = namesIn(fs, root).filter((name) => /^[0-9a-f]{2}$/.test(name) && name !== SAMPLE);
  for (const folder of [...others, SAMPLE]) {
    for (const name of namesIn(fs, join(root, folder))) {
      const file = join(root, folder, name);
      if (/^[0-9a-f]{38}$/.test(name)) yield [folder + name, file];
      else if (name.startsWith("tmp_obj_") && Date.now() - (statIfPresent(fs, file)?.mtimeMs ?? 0) > HOUR)
        removeIfPresent(fs, file);
    }
  }
}

/** Moves a bounded share of the loose objects into a pack. Returns how many: 0 once none is left. */
export function packSomeLoose(store: Store): number {
  const batch = new Map<ObjectId, string>();
  let bytes = 0;
  for (const [id, file] of looseObjects(store)) {
    // A rejected giant stays as it came, unread.
    const size = store.objects.sizeOf(id);
    if (size > LARGEST) continue;
    batch.set(id, file);
    bytes += size;
    if (batch.size === STEP.objects || bytes >= STEP.bytes) break;
  }
  if (batch.size > 0) store.objects.pack([...batch.keys()]);
  for (const file of batch.values()) removeIfPresent(store.fs, file);
  return batch.size;
}

export function packAllLoose(store: Store): number {
  let moved = 0;
  for (let step = packSomeLoose(store); step > 0; step = packSomeLoose(store)) moved += step;
  return moved;
}
