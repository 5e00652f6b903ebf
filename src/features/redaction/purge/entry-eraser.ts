import { LARGEST_ENTRY } from "../../../folder/replace.js";
import type { ObjectStore } from "../../../git/object-store.js";
import { isIndex } from "../../../markdown/index-lines.js";
import { isConflict, parseRecord, putRecord, RECORDS, removeRecord } from "../../../metadata/conflicts.js";
import { readTombstones } from "../../../metadata/tombstones.js";
import type { ObjectId } from "../../../model/objects.js";
import type { Tree } from "../../../model/tree.js";
import { isMeta } from "../../../model/tree-diff.js";
import { withoutLinesOn } from "../index-lines.js";
import { Eraser } from "./eraser.js";

/** Takes out a redacted entry: its path, its versions under any name, its conflicts and its index lines. */
export class EntryEraser extends Eraser {
  readonly paths: Set<string>;
  private readonly blobs: Set<ObjectId>;
  private readonly indexes = new Map<string, ObjectId>();

  /** `purged` is a tree that has its tombstones. */
  constructor(
    objects: ObjectStore,
    private readonly note: string,
    private readonly purged: Tree,
  ) {
    super(objects);
    this.paths = new Set([note]);
    this.blobs = new Set([...readTombstones(purged).values()].flatMap((one) => (one.path === note ? one.blobs : [])));
  }

  override removes(path: string, version: ObjectId | null): boolean {
    return this.paths.has(path) || this.hasVersion(version);
  }

  hasVersion(version: ObjectId | null): boolean {
    return version !== null && this.blobs.has(version);
  }

  version(path: string, blob: ObjectId): ObjectId | null {
    if (isMeta(path)) return blob;
    if (this.removes(path, blob)) return null;
    if (!isIndex(path) || this.objects.sizeOf(blob) > LARGEST_ENTRY) return blob;
    const key = `${blob} ${path}`;
    if (!this.indexes.has(key)) {
      const rest = withoutLinesOn({ note: this.note, tree: this.purged, root: "" }, path, this.objects.blob(blob));
      this.indexes.set(key, this.objects.stage("blob", rest));
    }
    return this.indexes.get(key) ?? blob;
  }

  override tree(tree: Tree): Tree {
    const erased = super.tree(tree);
    for (const id of tree.list(RECORDS).keys()) {
      const parsed = parseRecord(tree, id);
      if (!parsed.ok || !isConflict(parsed.value)) continue;
      const { path, base, ours } = parsed.value;
      if (this.removes(path, ours) || this.hasVersion(base)) removeRecord(erased, id);
      else if (isIndex(path)) {
        const [older, own] = [base, ours].map((side) => side && this.version(path, side));
        if (older !== base || own !== ours)
          putRecord(erased, { ...parsed.value, base: older ?? null, ours: own ?? null });
      }
    }
    return erased;
  }
}
