import { join } from "node:path";
import { readIfPresent, readStored, removeIfPresent, statIfPresent, syncDir, writeAtomically } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import { formatJson } from "../core/json.js";
import { DAY, MINUTE } from "../core/times.js";
import type { Aside } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { hashObject, versionOf } from "../model/objects.js";

const KEPT_FOR = DAY;
/** Each costs a `stat` on every run, so only this many outlive their first minute. */
const MOST_KEPT = 500;

/** What an aside held when it was looked at. */
export type Seen = Pick<Aside, "name" | "blob" | "size">;

export interface LateWrite {
  aside: Aside;
  bytes: Buffer;
  /** Call once the write is safe elsewhere. */
  done(): void;
}

/** Files that were replaced. A program that had one open still writes to it, so each is watched for a while. */
export class Asides {
  readonly dir: string;
  private readonly index: string;
  private loaded: Aside[] | null = null;
  private changed = false;

  constructor(
    private readonly fs: FileSystem,
    storeDir: string,
  ) {
    this.dir = join(storeDir, "aside");
    this.index = join(storeDir, "asides.json");
  }

  file(name: string): string {
    return join(this.dir, name);
  }

  watch(asides: Omit<Aside, "since">[]): void {
    const known = new Set(this.all.map(({ name }) => name));
    const fresh = asides.filter(({ name }) => !known.has(name));
    this.loaded = [...this.all, ...fresh.map((aside) => ({ ...aside, since: Date.now() }))];
    this.changed ||= fresh.length > 0;
    this.save();
  }

  /** Notes that all it then held is safe elsewhere. */
  see({ name, blob, size }: Seen): void {
    const aside = this.all.find((other) => other.name === name);
    if (aside) Object.assign(aside, { blob, size, mtime: undefined, displaced: false });
    this.changed = true;
  }

  /** The files that were written to, or displaced, after they went aside. Forgets those that have long been quiet. */
  lateWrites(): LateWrite[] {
    const writes: LateWrite[] = [];
    const kept = this.all.filter((aside, i, { length }) => {
      const stat = statIfPresent(this.fs, this.file(aside.name));
      if (!stat?.isFile()) return false;
      if (aside.displaced || stat.size !== aside.size || stat.mtimeMs !== aside.mtime) {
        const bytes = this.fs.readFileSync(this.file(aside.name));
        const blob = hashObject("blob", bytes);
        const done = (): void => {
          // A file written within the last tick could be written again and keep its mtime.
          const mtime = stat.mtimeMs < Date.now() - 2500 ? stat.mtimeMs : undefined;
          this.changed ||= blob !== aside.blob || aside.displaced === true || mtime !== aside.mtime;
          Object.assign(aside, { blob, size: bytes.length, mtime, displaced: false });
        };
        // An empty one is a writer that has truncated the file and is yet to write.
        if (aside.displaced || (blob !== aside.blob && bytes.length > 0)) return writes.push({ aside, bytes, done });
        if (blob === aside.blob) done();
      }
      if (Date.now() - aside.since < (length - i > MOST_KEPT ? MINUTE : KEPT_FOR)) return true;
      removeIfPresent(this.fs, this.file(aside.name));
      return false;
    });
    this.changed ||= kept.length < this.all.length;
    this.loaded = kept;
    return writes;
  }

  /** Stops watching some replaced copies, and deletes them. One with a late write that has not been taken stays. */
  discard(picks: (path: string, blob: string, read: () => Buffer) => boolean): void {
    this.loaded = this.all.filter(({ name, path, blob, displaced }) => {
      const read = (): Buffer | null => readIfPresent(this.fs, this.file(name));
      if (displaced || !picks(path, blob, () => read() ?? Buffer.alloc(0))) return true;
      if ((versionOf(read()) ?? blob) !== blob) return true;
      removeIfPresent(this.fs, this.file(name));
      this.changed = true;
      return false;
    });
    // A file that a power cut brought back would be on no list.
    if (this.changed) syncDir(this.fs, this.dir);
    this.save();
  }

  save(): void {
    if (this.changed) writeAtomically(this.fs, this.index, formatJson(this.all));
    this.changed = false;
  }

  private get all(): Aside[] {
    this.loaded ??= readStored(this.fs, this.index, valid.Asides) ?? [];
    return this.loaded;
  }
}
