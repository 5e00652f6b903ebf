import type { Stats } from "node:fs";
import { ifPossible } from "../core/errors.js";
import { readIfPresent, writeAtomically } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import { cacheFile } from "../git/caches.js";
import type { ObjectId } from "../model/objects.js";

export type Stamp = Pick<Stats, "size" | "ino" | "mtimeMs" | "ctimeMs">;

/** A file that changed within the last tick of its file system's clock can change again and keep its times. */
export function canBeTrusted({ ctimeMs, mtimeMs }: Stamp, now: number): boolean {
  return Math.max(ctimeMs, mtimeMs) <= now - (ctimeMs % 1000 === 0 ? 2500 : 50);
}

/** Size, inode, mtime and ctime as doubles, then the blob's id. */
const ROW = 4 * 8 + 20;

/**
 * Remembers which blob a file held when it had a given size, inode and times, so that a scan need not read it. Rows are
 * found by inode. It may be lost or damaged at any time: a row that does not match in every part is a miss.
 */
export class StatCache {
  private readonly file: string;
  private readonly rows: Buffer;
  private readonly byInode = new Map<number, number>();
  private readonly kept: number[] = [];
  /** One buffer of its own: a small one would keep alive the pool that it shares with a file's text. */
  private added = Buffer.alloc(0);
  private addedBytes = 0;
  private readonly openedAt = Date.now();

  constructor(
    private readonly fs: FileSystem,
    storeDir: string,
  ) {
    this.file = cacheFile(storeDir, "stat-cache");
    this.rows = ifPossible(() => readIfPresent(fs, this.file)) ?? Buffer.alloc(0);
    for (let at = 0; at + ROW <= this.rows.length; at += ROW) this.byInode.set(this.rows.readDoubleLE(at + 8), at);
  }

  holds(stat: Stats, blob: ObjectId): boolean {
    const { rows } = this;
    const at = this.byInode.get(stat.ino);
    const hit =
      at !== undefined &&
      rows.readDoubleLE(at) === stat.size &&
      rows.readDoubleLE(at + 16) === stat.mtimeMs &&
      rows.readDoubleLE(at + 24) === stat.ctimeMs &&
      rows.toString("hex", at + 32, at + ROW) === blob;
    if (hit) this.kept.push(at);
    return hit;
  }

  /** `stat` must be from before the read that gave `blob`. */
  remember(stat: Stamp, blob: ObjectId): void {
    if (!canBeTrusted(stat, this.openedAt)) return;
    if (this.addedBytes === this.added.length)
      this.added = Buffer.concat([this.added], 2 * this.addedBytes + 256 * ROW);
    for (const value of [stat.size, stat.ino, stat.mtimeMs, stat.ctimeMs])
      this.addedBytes = this.added.writeDoubleLE(value, this.addedBytes);
    this.addedBytes += this.added.write(blob, this.addedBytes, "hex");
  }

  /** For a writer, which has not asked about the other files. */
  keepAll(): void {
    for (const at of this.byInode.values()) this.kept.push(at);
  }

  /** Keeps the rows that this scan used, once enough files have missed to repay the write. */
  save(): void {
    if (this.addedBytes / ROW <= this.kept.length / 200) return;
    const rows = [...this.kept.map((at) => this.rows.subarray(at, at + ROW)), this.added.subarray(0, this.addedBytes)];
    ifPossible(() => writeAtomically(this.fs, this.file, Buffer.concat(rows), { durable: false }));
  }
}
