import { randomBytes } from "node:crypto";
import { join, posix } from "node:path";
import { errno } from "../core/errors.js";
import { namesIn, syncDir } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import type { Intent } from "../core/types.generated.js";
import type { ObjectId } from "../model/objects.js";
import { type Stamp, StatCache } from "./stat-cache.js";
import { BULK, startSyncingDisk, syncFiles } from "./sync-disk.js";
import { WriteAhead } from "./write-ahead.js";

/** The file system will not have that name. Where the file is to go, that is one entry's trouble. */
const BAD_NAME = new Set(["ENAMETOOLONG", "EILSEQ", "EINVAL", "EEXIST", "ENOTDIR"]);

/**
 * The new files of an update, which wait in the store until they are moved into place. Those of a new folder wait under
 * their own paths, so that one rename can bring them all. The others are numbered.
 */
export class Incoming {
  private readonly dir: string;
  private ahead: { batch: string; writer: WriteAhead } | undefined;

  constructor(
    private readonly fs: FileSystem,
    private readonly storeDir: string,
  ) {
    this.dir = join(storeDir, "incoming");
  }

  file({ name, path, newFolder }: Intent): string {
    return newFolder === undefined ? `${this.dir}/${name}` : this.inTree(name, path);
  }

  /** Where a path waits in the tree that all of an update's new folders share. */
  inTree(name: string, path: string): string {
    return `${this.dir}/${name.slice(0, name.indexOf("-"))}/${path}`;
  }

  /** Starts the names of the next update's files. */
  nextBatch(): string {
    return this.ahead?.batch ?? randomBytes(6).toString("hex");
  }

  /** For the real disk, and a file that the next update will probably bring in a new folder. */
  writeAhead(path: string, version: ObjectId, bytes: Buffer): void {
    this.ahead ??= { batch: this.nextBatch(), writer: new WriteAhead() };
    this.ahead.writer.offer(this.inTree(`${this.ahead.batch}-`, path), version, bytes);
  }

  /** Ends the writing ahead, if no update has. What cannot be removed now, the next update clears. */
  async dropAhead(): Promise<void> {
    await this.takeAhead([]).catch(() => {});
  }

  /** The files that were written ahead. A folder comes in whole, so if one of them is not wanted, none is kept. */
  private async takeAhead(intents: Intent[]): Promise<ReadonlySet<Intent>> {
    const { ahead } = this;
    if (!ahead) return new Set();
    this.ahead = undefined;
    const written = await ahead.writer.end();
    const wanted = intents.filter((intent) => intent.version && written?.get(this.file(intent)) === intent.version);
    if (wanted.length === written?.size) return new Set(wanted);
    this.fs.rmSync(join(this.dir, ahead.batch), { recursive: true, force: true });
    return new Set();
  }

  /** Writes and syncs the files. An intent whose path cannot be written loses its `newFolder`. */
  async prepare(intents: Intent[], bytesOf: (index: number) => Uint8Array | undefined): Promise<void> {
    const { fs, dir } = this;
    const folders = new Set([dir]);
    const ready = await this.takeAhead(intents);
    const write = (intent: Intent, bytes: Uint8Array | undefined): void => {
      const file = this.file(intent);
      const folder = posix.dirname(file);
      if (!folders.has(folder)) fs.mkdirSync(folder, { recursive: true });
      for (let above = folder; !folders.has(above); above = posix.dirname(above)) folders.add(above);
      if (bytes) fs.writeFileSync(file, bytes, { flag: "wx" });
    };
    fs.mkdirSync(dir, { recursive: true });
    try {
      for (const [i, intent] of intents.entries()) {
        if (intent.deletes) continue;
        const bytes = ready.has(intent) ? undefined : bytesOf(i);
        try {
          write(intent, bytes);
        } catch (error) {
          if (intent.newFolder === undefined || !BAD_NAME.has(errno(error) ?? "")) throw error;
          intent.newFolder = undefined;
          write(intent, bytes);
        }
      }
      const syncing = intents.length >= BULK && startSyncingDisk(fs, dir);
      const stamps = intents.length >= BULK ? this.stampsOf(intents) : [];
      if (!(await syncing)) {
        await syncFiles(
          fs,
          intents.filter(({ deletes }) => !deletes).map((intent) => this.file(intent)),
        );
        for (const folder of folders) syncDir(fs, folder);
      }
      if (stamps.length > 0) this.remember(stamps);
    } catch (error) {
      // On a full disk they would keep it full.
      this.clear();
      throw error;
    }
  }

  /** A file that comes in with its folder keeps its inode and times, so the next scan need not read it. */
  private stampsOf(intents: Intent[]): [Stamp, ObjectId][] {
    const stamps: [Stamp, ObjectId][] = [];
    for (const intent of intents) {
      if (intent.newFolder === undefined || !intent.version) continue;
      const { size, ino, mtimeMs, ctimeMs } = this.fs.lstatSync(this.file(intent));
      stamps.push([{ size, ino, mtimeMs, ctimeMs }, intent.version]);
    }
    return stamps;
  }

  /** As late as can be, since the cache takes no file that has only just changed, but before anyone else can reach them. */
  private remember(stamps: [Stamp, ObjectId][]): void {
    const cache = new StatCache(this.fs, this.storeDir);
    cache.keepAll();
    for (const [stamp, version] of stamps) cache.remember(stamp, version);
    cache.save();
  }

  clear(): void {
    for (const name of namesIn(this.fs, this.dir))
      this.fs.rmSync(join(this.dir, name), { recursive: true, force: true });
  }
}
