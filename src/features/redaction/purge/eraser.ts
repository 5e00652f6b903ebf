import type { ObjectStore } from "../../../git/object-store.js";
import type { ObjectId, TreeItem } from "../../../model/objects.js";
import { Tree } from "../../../model/tree.js";
import { DEEPEST } from "../../../model/tree-diff.js";
import { formatTree, isFolder, SUBMODULE_MODE } from "../../../model/tree-format.js";

export type Row = [name: string, item: TreeItem];

export abstract class Eraser {
  private readonly folders = new Map<string, ObjectId | null>();

  constructor(readonly objects: ObjectStore) {}

  /** A message, or other free text. */
  text(text: string): string {
    return text;
  }

  path(path: string): string {
    return path;
  }

  /** Whether a message about this version would give it away. */
  removes(_path: string, _version: ObjectId | null): boolean {
    return false;
  }

  /** Null for a file that goes. */
  abstract version(path: string, blob: ObjectId): ObjectId | null;

  /** A copy of the tree without it. */
  tree(tree: Tree): Tree {
    return new Tree(this.objects, this.folder("", tree.write(), 0));
  }

  /** What a folder's rows become, once each has been erased by itself. */
  protected arrange(_dir: string, rows: Row[]): Row[] {
    return rows;
  }

  /** Each folder is done once, so a long history costs only what its commits changed. */
  private folder(dir: string, id: ObjectId, depth: number): ObjectId | null {
    const key = `${id} ${dir}`;
    const known = this.folders.get(key);
    if (known !== undefined) return known;
    const listing = this.objects.listing(id);
    const rows: Row[] = [];
    for (const [name, item] of listing) {
      const isOpaque = item.mode === SUBMODULE_MODE || depth >= DEEPEST;
      const next = isOpaque
        ? item.id
        : isFolder(item)
          ? this.folder(`${dir}${name}/`, item.id, depth + 1)
          : this.version(dir + name, item.id);
      if (next) rows.push([name, next === item.id ? item : { mode: item.mode, id: next }]);
    }
    const arranged = this.arrange(dir, rows);
    const isSame = arranged.length === listing.size && arranged.every(([name, item]) => listing.get(name) === item);
    const result = isSame ? id : arranged.length > 0 ? this.objects.stage("tree", formatTree(new Map(arranged))) : null;
    this.folders.set(key, result);
    return result;
  }
}
