import { ifPossible } from "../core/errors.js";
import type { Folder, FolderListing } from "./folder.js";
import { type Place, TOP } from "./names.js";
import { canBeTrusted, type Stamp } from "./stat-cache.js";

/** How many files a reader's look checks for an edit in place. */
export const FILES_PER_LOOK = 1000;

/** By path: null where no file is, and undefined where the times prove nothing. */
export type Suspects = Map<string, Stamp | null | undefined>;

function isSame(a: Stamp | null, b: Stamp | null | undefined): boolean {
  if (!a || !b) return a === b;
  return a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino;
}

/** Keeps no more of a stat than is compared. */
function stampOf(stat: Stamp, now: number): Stamp | undefined {
  const { size, ino, mtimeMs, ctimeMs } = stat;
  return canBeTrusted(stat, now) ? { size, ino, mtimeMs, ctimeMs } : undefined;
}

/**
 * What a server remembers of a large folder, so that it need not scan it for each request. A folder's own times show
 * that a file in it was added, removed or replaced. Only an edit in place needs a look at the file.
 */
export class DiskWatch {
  private readonly dirs = new Map<string, { stamp?: Stamp; files: string[]; folders: Place[] }>();
  /** How each file was when it was last found in step. */
  private readonly inStep = new Map<string, Stamp | null>();
  /** Files that every look checks, until one finds them in step. */
  private readonly unsure = new Set<string>();
  private turn: string[] = [];

  /** `rules` are the folder's. Under others, it knows nothing. */
  constructor(readonly rules: string) {}

  /** Every file that may not be in step. The caller reads them after this, never before. */
  allSuspects(folder: Folder): Suspects {
    this.visit(folder, TOP);
    return this.check(folder, [this.unsure, this.inStep.keys()]);
  }

  /** The same at a cost that does not grow with the folder: for edits in place, all files but `also` take turns. */
  someSuspects(folder: Folder, also: string[]): Suspects {
    this.visit(folder, TOP);
    if (this.turn.length === 0) this.turn = [...this.inStep.keys()];
    return this.check(folder, [
      this.unsure,
      also.filter((path) => folder.covers(path)),
      this.turn.splice(-FILES_PER_LOOK),
    ]);
  }

  /** The caller has read the suspects, and found all in step but for `others`. */
  settle(suspects: Suspects, others: Iterable<string>): void {
    // Each stays unsure until the next look has checked its stamp, since it may have changed again meanwhile.
    for (const [path, stamp] of suspects) if (stamp !== undefined) this.inStep.set(path, stamp);
    this.doubt(others);
  }

  private doubt(paths: Iterable<string>): void {
    for (const path of paths) {
      this.inStep.delete(path);
      this.unsure.add(path);
    }
  }

  private check(folder: Folder, groups: Iterable<string>[]): Suspects {
    const [suspects, now]: [Suspects, number] = [new Map(), Date.now()];
    for (const paths of groups) {
      for (const path of paths) {
        const stat = folder.stat(path);
        if (stat === undefined || !isSame(stat, this.inStep.get(path))) suspects.set(path, stat && stampOf(stat, now));
        // If a file comes back, its folder's times will tell.
        else if (this.unsure.delete(path) && stat === null) this.inStep.delete(path);
      }
    }
    this.doubt(suspects.keys());
    return suspects;
  }

  private visit(folder: Folder, dir: Place): void {
    const stat = ifPossible(() => folder.fs.statSync(`${folder.dir}/${dir.onDisk}`));
    let known = this.dirs.get(dir.path);
    if (!known || !stat || !isSame(stat, known.stamp)) {
      const stamp = stat && stampOf(stat, Date.now());
      const listing: FolderListing = { paths: [], barriers: new Map(), conflictCopies: [] };
      const folders: Place[] = [];
      folder.listInto(listing, dir, (inner) => folders.push(inner));
      const kept = new Set(folders.map(({ path }) => path));
      for (const { path } of known?.folders ?? []) if (!kept.has(path)) this.drop(path);
      for (const path of [...(known?.files ?? []), ...listing.paths]) this.unsure.add(path);
      known = { stamp, files: listing.paths, folders };
      this.dirs.set(dir.path, known);
    }
    for (const inner of known.folders) this.visit(folder, inner);
  }

  private drop(dir: string): void {
    const { files = [], folders = [] } = this.dirs.get(dir) ?? {};
    this.dirs.delete(dir);
    for (const { path } of folders) this.drop(path);
    for (const path of files) this.unsure.add(path);
  }
}
