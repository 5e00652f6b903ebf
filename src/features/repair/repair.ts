// Repair changes only the store. What is damaged moves to .tmem/damaged, and no file in the folder is touched.

import { dirname, join } from "node:path";
import { namesIn, readIfPresent, statIfPresent, writeAtomically } from "../../core/files.js";
import { FIRST_FORMAT, formatJson } from "../../core/json.js";
import type { Verification } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { openRemote } from "../../engine/network.js";
import { HOME_LOG, HomeHistory } from "../../engine/privacy/history.js";
import { Folder } from "../../folder/folder.js";
import { LARGEST_ENTRY } from "../../folder/replace.js";
import { clearCaches } from "../../git/caches.js";
import { REFS, Store } from "../../git/store.js";
import { type GitObject, hashObject, type ObjectId } from "../../model/objects.js";
import { checkObjects, missingBelow, readPack } from "./object-check.js";
import { rebuildRefs } from "./rebuild.js";
import { damagedFiles, inspect, readRefs, withStoreLocked } from "./verify.js";

/** What the remote or a forger did is no damage to the store. */
const NOT_DAMAGE = ["bad-signature", "untrusted-commit", "remote-rewritten"];

function setAside({ fs, dir }: Store, path: string): void {
  if (!statIfPresent(fs, join(dir, path))) return;
  const place = join(dir, "damaged", path);
  fs.mkdirSync(dirname(place), { recursive: true });
  fs.renameSync(join(dir, path), place);
}

/** Returns the ids of the objects that are left, all of them sound. */
async function clearDamage(store: Store, repairs: string[]): Promise<Set<ObjectId>> {
  const { sound, damagedLoose, damagedPacks } = checkObjects(store.fs, store.dir);
  for (const path of damagedLoose) setAside(store, `objects/${path}`);
  const saved: GitObject[] = [];
  for (const pack of damagedPacks) {
    readPack(store.fs, store.file(`objects/${pack}`), (_, object) => saved.push(object));
    for (const end of [".idx", ".pack", ".rev", ".bitmap"]) setAside(store, `objects/${pack}${end}`);
  }
  for (const { type, bytes } of saved) store.objects.stage(type, bytes);
  await store.objects.flush();
  const files = damagedFiles(store);
  for (const name of files) setAside(store, name);
  const moved = damagedLoose.length + damagedPacks.length + files.length;
  if (moved > 0) repairs.push(`Moved ${count(moved, "damaged file")} to ${store.file("damaged")}.`);
  return sound;
}

/** Entries on disk, and the copies of replaced ones, are versions too. */
async function refillFromFolder(
  context: WorkspaceContext,
  store: Store,
  sound: Set<ObjectId>,
  missing: () => Set<ObjectId>,
): Promise<void> {
  const wanted = missing();
  if (wanted.size === 0) return;
  const folder = new Folder(context.fs, context.dir, context.readSettings()["entries.include"] ?? []);
  const take = (bytes: unknown): void => {
    if (Buffer.isBuffer(bytes) && wanted.has(hashObject("blob", bytes))) sound.add(store.objects.stage("blob", bytes));
  };
  for (const path of folder.list().paths) take(folder.read(path, LARGEST_ENTRY));
  for (const name of namesIn(context.fs, store.file("aside")))
    take(readIfPresent(context.fs, store.file(`aside/${name}`)));
  await store.objects.flush();
}

/** A fetch into this store would ask only for what is new, so the branch is downloaded whole into another. */
async function refillFromRemote(
  context: WorkspaceContext,
  store: Store,
  sound: Set<ObjectId>,
): Promise<ObjectId | null> {
  const spare = new Store(context.fs, store.file("repair"));
  context.fs.rmSync(spare.dir, { recursive: true, force: true });
  try {
    await spare.create();
    const tip = await (await openRemote(context, { gitdir: spare.dir })).fetch();
    for (const id of checkObjects(context.fs, spare.dir).sound) {
      const type = sound.has(id) ? null : spare.objects.typeOf(id);
      if (type) sound.add(store.objects.stage(type, spare.objects.read(id, type)));
    }
    await store.objects.flush();
    return tip;
  } finally {
    spare.objects.release();
    context.fs.rmSync(spare.dir, { recursive: true, force: true });
  }
}

async function mend(context: WorkspaceContext, repairs: string[]): Promise<void> {
  const store = new Store(context.fs, context.storeDir);
  try {
    const sound = await clearDamage(store, repairs);
    const isStateLost = store.readState() === null;
    if (isStateLost) {
      const state = { format: FIRST_FORMAT, id: context.randomId(), adopted: [], held: [], noted: [] };
      writeAtomically(context.fs, store.file("state.json"), formatJson(state));
    }
    if (!statIfPresent(context.fs, store.file(HOME_LOG))) {
      const names = new Map(
        Object.entries(store.readState()?.atHome ?? {}).map(([path, note]) => [note.version, path]),
      );
      new HomeHistory(store).rebuild(context.now(), (blob) => names.get(blob) ?? "recovered.md");
    }
    const roots = (): ObjectId[] => [...readRefs(store).values()].flatMap((id) => id ?? []);
    const missing = (): Set<ObjectId> => missingBelow(store.objects, roots(), (id) => sound.has(id));
    const had = sound.size;
    await refillFromFolder(context, store, sound, missing);
    const isRefLost = [...readRefs(store).values()].includes(undefined) || !readRefs(store).has(REFS.head);
    const needsRemote = (isRefLost || missing().size > 0) && context.readSettings().remote !== undefined;
    const remote = needsRemote ? await refillFromRemote(context, store, sound) : null;
    // A tree that came back may name versions that only the folder has.
    await refillFromFolder(context, store, sound, missing);
    if (sound.size > had)
      repairs.push(
        `Restored ${count(sound.size - had, "object")} from the folder${needsRemote ? " and the remote" : ""}.`,
      );

    for (const [name, id] of readRefs(store)) if (!id) setAside(store, name);
    await store.recover();
    repairs.push(...(await rebuildRefs(context, store, { sound, remote, isStateLost })));
  } finally {
    store.objects.release();
  }
}

/** Rebuilds what can be rebuilt from the remote and the folder, then verifies. */
export function repair(context: WorkspaceContext): Promise<Verification> {
  return withStoreLocked(context, async () => {
    clearCaches(context.fs, context.storeDir);
    const found = inspect(context);
    if (found.problems.every(({ code }) => NOT_DAMAGE.includes(code))) return found;
    const repairs: string[] = [];
    await mend(context, repairs);
    return { ...inspect(context), repairs };
  });
}
