import { join, posix } from "node:path";
import { errno } from "../core/errors.js";
import { namesIn, syncDir } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import type { Intent } from "../core/types.generated.js";
import { BULK, syncDisk, syncFiles } from "./sync-disk.js";

/** The file system will not have that name. Where the file is to go, that is one entry's trouble. */
const BAD_NAME = new Set(["ENAMETOOLONG", "EILSEQ", "EINVAL", "EEXIST", "ENOTDIR"]);

/**
 * The new files of an update, which wait in the store until they are moved into place. Those of a new folder wait under
 * their own paths, so that one rename can bring them all. The others are numbered.
 */
export class Incoming {
  private readonly dir: string;

  constructor(
    private readonly fs: FileSystem,
    storeDir: string,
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

  /** Writes and syncs the files. An intent whose path cannot be written loses its `newFolder`. */
  async prepare(intents: Intent[], bytesOf: (index: number) => Uint8Array | undefined): Promise<void> {
    const { fs, dir } = this;
    const folders = new Set([dir]);
    const write = (intent: Intent, bytes: Uint8Array): void => {
      const file = this.file(intent);
      const folder = posix.dirname(file);
      if (!folders.has(folder)) fs.mkdirSync(folder, { recursive: true });
      for (let above = folder; !folders.has(above); above = posix.dirname(above)) folders.add(above);
      fs.writeFileSync(file, bytes, { flag: "wx" });
    };
    fs.mkdirSync(dir, { recursive: true });
    try {
      for (const [i, intent] of intents.entries()) {
        const bytes = bytesOf(i);
        if (!bytes) continue;
        try {
          write(intent, bytes);
        } catch (error) {
          if (intent.newFolder === undefined || !BAD_NAME.has(errno(error) ?? "")) throw error;
          intent.newFolder = undefined;
          write(intent, bytes);
        }
      }
      if (intents.length >= BULK && syncDisk(fs, dir)) return;
      const files = intents.filter(({ deletes }) => !deletes).map((intent) => this.file(intent));
      await syncFiles(fs, files);
      for (const folder of folders) syncDir(fs, folder);
    } catch (error) {
      // On a full disk they would keep it full.
      this.clear();
      throw error;
    }
  }

  clear(): void {
    for (const name of namesIn(this.fs, this.dir))
      this.fs.rmSync(join(this.dir, name), { recursive: true, force: true });
  }
}
