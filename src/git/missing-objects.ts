import type { ObjectId, ObjectType } from "../model/objects.js";
import { forEachTreeItem, isFolder, SUBMODULE_MODE } from "../model/tree-format.js";
import type { ObjectStore } from "./object-store.js";
import type { Store } from "./store.js";

type Found = Map<ObjectId, ObjectType>;

function addTree(objects: ObjectStore, id: ObjectId, found: Found, has: (id: ObjectId) => boolean): void {
  if (found.has(id) || has(id)) return;
  // Not `listing`: a malformed tree may repeat a name, and each of its objects is still needed.
  forEachTreeItem(objects.read(id, "tree"), (item) => {
    if (isFolder(item)) addTree(objects, item.id, found, has);
    else if (item.mode !== SUBMODULE_MODE && !has(item.id)) found.set(item.id, "blob");
  });
  found.set(id, "tree");
}

/** All that `tip` reaches, each object after those that it names. Whoever `has` an object has everything below it. */
export function missingObjects(objects: ObjectStore, tip: ObjectId, has: (id: ObjectId) => boolean): Found {
  const found: Found = new Map();
  const stack = has(tip) ? [] : [tip];
  for (let id = stack.at(-1); id !== undefined; id = stack.at(-1)) {
    const { tree, parents } = objects.commit(id);
    const missing = parents.find((parent) => !found.has(parent) && !has(parent));
    if (missing) stack.push(missing);
    else {
      addTree(objects, tree, found, has);
      found.set(stack.pop() as ObjectId, "commit");
    }
  }
  return found;
}

/** All that these commits, trees and blobs reach, themselves included. */
export function reachedFrom(objects: ObjectStore, roots: ObjectId[]): ObjectId[] {
  const found: Found = new Map();
  for (const root of roots) {
    const type = objects.typeOf(root);
    if (type === "tree") addTree(objects, root, found, () => false);
    else if (type !== "commit") found.set(root, type);
    else for (const [id, kind] of missingObjects(objects, root, (id) => found.has(id))) found.set(id, kind);
  }
  return [...found.keys()];
}

/** What a remote at `theirs` lacks of `tip`. It may list an object that the remote has, but never misses one. */
export function objectsToSend({ objects, graph }: Store, tip: ObjectId, theirs: ObjectId | null): ObjectId[] {
  const { left } = graph.compare([tip], theirs ? [theirs] : []);
  const ours = new Set(left.map(({ id }) => id));
  const shared: Found = new Map();
  for (const id of [tip, ...left.flatMap(({ parents }) => parents)].filter((commit) => !ours.has(commit))) {
    shared.set(id, "commit");
    addTree(objects, objects.commit(id).tree, shared, () => false);
  }
  return [...missingObjects(objects, tip, (id) => shared.has(id)).keys()];
}
