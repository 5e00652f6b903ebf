import type { Listing, ObjectId, Objects, TreeItem, Version } from "./objects.js";
import type { Tree } from "./tree.js";
import { isFolder, isRegular } from "./tree-format.js";

/** Deeper than any policy allows. A folder down there counts as one item, so a hostile tree cannot exhaust the stack. */
export const DEEPEST = 130;

export const META = ".tmem-meta";

export function isMeta(path: string): boolean {
  return path === META || path.startsWith(`${META}/`);
}

export interface ItemChange {
  path: string;
  before: TreeItem | null;
  after: TreeItem | null;
}

export interface Change {
  path: string;
  before: Version;
  after: Version;
}

export function isSameItem(a: TreeItem | null, b: TreeItem | null): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

const NOTHING: Listing = new Map();

/** Everything that differs, symlinks and metadata included. Equal folders are skipped unread. */
export function diffItems(from: Tree, to: Tree): ItemChange[] {
  const { objects } = to;
  const changes: ItemChange[] = [];
  const compare = (path: string, depth: number, a: TreeItem | null, b: TreeItem | null): void => {
    const opens = (item: TreeItem | null): item is TreeItem & { mode: "40000" } => depth < DEEPEST && isFolder(item);
    const [before, after] = [opens(a) ? null : a, opens(b) ? null : b];
    if (before || after) changes.push({ path, before, after });
    if (opens(a) || opens(b)) walk(`${path}/`, depth + 1, opens(a) ? a.id : null, opens(b) ? b.id : null);
  };
  const walk = (prefix: string, depth: number, a: ObjectId | null, b: ObjectId | null): void => {
    if (a === b) return;
    const [old, now] = [a ? objects.listing(a) : NOTHING, b ? objects.listing(b) : NOTHING];
    for (const [name, item] of old) if (!now.has(name)) compare(prefix + name, depth, item, null);
    for (const [name, item] of now) {
      const was = old.get(name);
      if (was?.id !== item.id || was.mode !== item.mode) compare(prefix + name, depth, was ?? null, item);
    }
  };
  walk("", 0, from.write(), to.write());
  return changes;
}

/** The regular files outside the metadata whose content differs. */
export function diffFiles(from: Tree, to: Tree): Change[] {
  const version = (item: TreeItem | null): Version => (item && isRegular(item) ? item.id : null);
  return diffItems(from, to)
    .map(({ path, before, after }) => ({ path, before: version(before), after: version(after) }))
    .filter(({ path, before, after }) => before !== after && !isMeta(path));
}

/** Of the last tree that was asked about, since the scan, the index and a reader ask for the same one. */
const knownFiles = new WeakMap<Objects, { id: ObjectId; files: ReadonlyMap<string, ObjectId> }>();

/** Every regular file outside the metadata. */
export function filesOf(tree: Tree): ReadonlyMap<string, ObjectId> {
  const [id, known] = [tree.write(), knownFiles.get(tree.objects)];
  if (known?.id === id) return known.files;
  const files = new Map<string, ObjectId>();
  const walk = (prefix: string, depth: number, id: ObjectId): void => {
    for (const [name, item] of tree.objects.listing(id)) {
      if (depth === 0 && name === META) continue;
      if (isRegular(item)) files.set(prefix + name, item.id);
      else if (isFolder(item) && depth < DEEPEST) walk(`${prefix}${name}/`, depth + 1, item.id);
    }
  };
  walk("", 0, id);
  knownFiles.set(tree.objects, { id, files });
  return files;
}

/** Counts the items below a folder without visiting each: a few small trees can name billions. */
export function countItems(objects: Objects, root: TreeItem): number {
  const counts = new Map<string, number>();
  const visit = (item: TreeItem, depth: number): number => {
    if (!isFolder(item) || depth > DEEPEST) return 1;
    const key = `${depth} ${item.id}`;
    let total = counts.get(key);
    if (total === undefined) {
      total = 0;
      for (const child of objects.listing(item.id).values()) total += visit(child, depth + 1);
      counts.set(key, total);
    }
    return Math.max(total, 1);
  };
  return visit(root, 0);
}

export function kindOfChange({ before, after }: Omit<Change, "path">): "added" | "modified" | "deleted" {
  if (before === null) return "added";
  return after === null ? "deleted" : "modified";
}

/** The order in which to make changes: deletions make room for a file where a folder was, and for a name in another case. */
export function deletionsFirst<T>(changes: T[], result: (change: T) => unknown): T[] {
  return changes.toSorted((a, b) => Number(result(a) !== null) - Number(result(b) !== null));
}

/** Whether a path is `target` or lies below it; "" is the whole workspace. */
export function isWithin(path: string, target: string): boolean {
  return target === "" || path === target || path.startsWith(`${target}/`);
}

export function isMarkdown(path: string): boolean {
  return /\.(md|markdown|mdc)$/i.test(path);
}
