import { TmemError } from "../../core/errors.js";
import type { Text } from "../../engine/merge-with-disk.js";
import type { Session } from "../../engine/session.js";
import { BoundedCache } from "../../git/bounded-cache.js";
import { type ObjectId, type Version, versionOf } from "../../model/objects.js";
import type { FileChange } from "./write.js";

const MOST_UNDOS = 20;

/** One client's last writes to each entry. It names their texts by hash, so a long session does not hold them all. */
export class UndoHistory {
  private readonly writes = new Map<string, { from: Version; to: Version }[]>();
  /** What never entered the store, as a note at home does not. */
  private readonly unstored = new BoundedCache<ObjectId, Buffer>(32 << 20, (bytes) => bytes.length + 100);

  push({ objects }: Session, change: FileChange): void {
    const keep = (text: Text): Version => {
      const version = versionOf(text);
      if (text && version && !objects.has(version)) this.unstored.add(version, text);
      return version;
    };
    const write = { from: keep(change.from), to: keep(change.to) };
    if (write.from !== write.to)
      this.writes.set(change.path, [...(this.writes.get(change.path) ?? []), write].slice(-MOST_UNDOS));
  }

  last({ objects }: Session, path: string): { from: Text; to: Text } | undefined {
    const textOf = (version: Version): Text => {
      const text =
        version === null
          ? null
          : (this.unstored.get(version) ?? (objects.has(version) ? objects.blob(version) : undefined));
      if (text !== undefined) return text;
      throw new TmemError("not-found", `The text that ${path} had before that write is no longer kept.`, {
        hint: "Nothing was changed. Edit the entry instead.",
      });
    };
    const write = this.writes.get(path)?.at(-1);
    return write && { from: textOf(write.from), to: textOf(write.to) };
  }

  pop(path: string): void {
    this.writes.get(path)?.pop();
  }
}
