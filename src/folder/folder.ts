import { constants, type Dirent, type Stats } from "node:fs";
import { join } from "node:path";
import { errno, ifPossible } from "../core/errors.js";
import { isMissing, readAt, statIfPresent, withFile } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import { DEEPEST, isMarkdown } from "../model/tree-diff.js";
import { type Matcher, matcherOf, readIgnoreRules } from "./ignore-rules.js";
import { DiskNames, type KnownNames, type Place, TOP } from "./names.js";

/** Why tmem cannot see what is at a path. Whatever it knew there is not taken for deleted. */
export type Barrier = "symlink" | "special-file" | "unreadable" | "nested-workspace";

export type Reading = Buffer | null | "too-large" | Barrier;

export interface FolderListing {
  paths: string[];
  barriers: Map<string, Barrier>;
  /** Files that would be entries, but for a name that another sync tool gave them. */
  conflictCopies: string[];
}

const SKIPPED = /(?:^|\/)(?:\.git|\.tmem|node_modules)(?:\/|$)/;
/** Where editors, desktops and file syncers put what was deleted. A move to one is a deletion, not a rename. */
const BIN = /(?:^|\/)(?:\.trash(?:es|-\d+)?|[.#@]recycle|\$recycle\.bin|\.stversions)\//i;
/** The names under which file syncers keep the version that lost. */
const CONFLICT_COPY = new RegExp(
  [
    String.raw`\.sync-conflict-\d{8}-\d{6}`, // Syncthing
    String.raw`[([][^/()]*conflict(?:ed|ing) copy[^/()]*[)\]]`, // Dropbox, Maestral, Nextcloud, Obsidian
    String.raw` [([](?:conflicted|(?:case|selective sync) conflict)(?: \(?\d+\)?)?[)\]]`, // pCloud, Dropbox
    String.raw`\((?:SFConflict|# Edit conflict|conflict_on_)[^/]*\d[^/]*\)`, // Seafile, Proton Drive, Unison
    String.raw`_conflict-\d{8}-\d{6}`, // ownCloud
    String.raw`-\d{6}-\d{4}_(?:Case)?Conflict`, // Synology Drive
  ].join("|"),
  "i",
);
// Without O_NONBLOCK, opening a named pipe would wait for ever.
const READ_FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/** Reads a regular file of up to `limit` bytes, and never through a symlink of that name. `seen` saves a stat. */
export function readRegular(fs: FileSystem, file: string, limit: number, seen?: Stats): Reading {
  try {
    const stat = seen ?? statIfPresent(fs, file);
    if (!stat || stat.isDirectory()) return null;
    if (!stat.isFile()) return stat.isSymbolicLink() ? "symlink" : "special-file";
    return withFile(fs, file, READ_FLAGS, (fd) => {
      // A byte more than expected shows that the file has grown meanwhile.
      for (let size = stat.size; size <= limit; size = fs.fstatSync(fd).size) {
        const bytes = readAt(fs, fd, 0, size + 1);
        if (bytes.length <= size) return bytes;
      }
      return "too-large";
    });
  } catch (error) {
    if (isMissing(error)) return null;
    if (errno(error) === undefined) throw error;
    return errno(error) === "ELOOP" ? "symlink" : "unreadable";
  }
}

/** The workspace's folder as it is for one operation: which files are entries, and how to read them. */
export class Folder {
  readonly names: DiskNames;
  private readonly ignored: Matcher | null;
  private readonly included: Matcher | null;

  constructor(
    readonly fs: FileSystem,
    readonly dir: string,
    private readonly include: string[],
    known?: KnownNames,
  ) {
    this.names = new DiskNames(fs, dir, known);
    this.ignored = readIgnoreRules(fs, join(dir, ".tmemignore"));
    this.included = include.length > 0 ? matcherOf(include) : null;
  }

  file(path: string): string {
    return this.names.file(path);
  }

  /** Changes whenever other files may be entries. */
  get rules(): string {
    const ignore = statIfPresent(this.fs, this.file(".tmemignore"));
    return JSON.stringify([ignore?.ctimeMs, ignore?.size, this.include]);
  }

  /** Whether this workspace syncs a file of that name. */
  covers(path: string): boolean {
    return this.isEntryName(path) && !SKIPPED.test(path) && !BIN.test(path) && !CONFLICT_COPY.test(path);
  }

  /** Whether nothing at or below a path is synced. A folder's path ends in a slash. */
  skips(path: string): boolean {
    return SKIPPED.test(path) || BIN.test(path) || this.ignored?.(path) === true;
  }

  /** What keeps tmem from the folders above a path. */
  barrierAbove(path: string): Barrier | null {
    for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) {
      const dir = this.file(path.slice(0, end));
      try {
        const stat = statIfPresent(this.fs, dir);
        if (stat?.isSymbolicLink()) return "symlink";
        if (!stat?.isDirectory()) return null;
        if (statIfPresent(this.fs, `${dir}/.tmem`)) return "nested-workspace";
      } catch (error) {
        if (errno(error) === undefined) throw error;
        return "unreadable";
      }
    }
    return null;
  }

  /** Returns a function that gives the highest folder above a path that does not exist yet. */
  findNewFolders(): (path: string) => string | undefined {
    const highest = new Map<string, string | undefined>();
    const above = (path: string): string | undefined => {
      const dir = path.slice(0, Math.max(path.lastIndexOf("/"), 0));
      if (dir !== "" && !highest.has(dir)) {
        const isNew = (): boolean => ifPossible(() => statIfPresent(this.fs, this.file(dir)) === null) ?? false;
        highest.set(dir, above(dir) ?? (isNew() ? dir : undefined));
      }
      return highest.get(dir);
    };
    return above;
  }

  read(path: string, limit: number): Reading {
    return this.barrierAbove(path) ?? (this.names.rivalAt(path) ? null : readRegular(this.fs, this.file(path), limit));
  }

  /** The first bytes of a file that `read` found too large. */
  readStart(path: string, length: number): Buffer | undefined {
    return ifPossible(() => withFile(this.fs, this.file(path), READ_FLAGS, (fd) => readAt(this.fs, fd, 0, length)));
  }

  /** Of what stands at a path, in just that spelling. Undefined if the disk will not say. */
  stat(path: string): Stats | null | undefined {
    return this.names.rivalAt(path) ? null : ifPossible(() => statIfPresent(this.fs, this.file(path)));
  }

  has(path: string): boolean {
    return Boolean(this.stat(path));
  }

  list(top: Place = TOP): FolderListing {
    this.names.forget();
    const listing: FolderListing = { paths: [], barriers: new Map(), conflictCopies: [] };
    const walk = (dir: Place): void => this.listInto(listing, dir, walk);
    walk(top);
    return listing;
  }

  /** Adds what is directly in one folder to a listing, and hands over the folders there. */
  listInto(listing: FolderListing, dir: Place, enter: (folder: Place) => void): void {
    const { names } = this;
    const items = this.open(dir);
    if (typeof items === "string") {
      listing.barriers.set(names.entryAt(dir), items);
      return;
    }
    for (const item of items) {
      if (SKIPPED.test(item.name)) continue;
      const place = names.inside(dir, item.name);
      const path = names.entryAt(place);
      if (item.isDirectory()) {
        if (!this.skips(`${path}/`)) enter(place);
      } else if (!item.isFile()) listing.barriers.set(path, item.isSymbolicLink() ? "symlink" : "special-file");
      else if (this.isEntryName(path)) (CONFLICT_COPY.test(path) ? listing.conflictCopies : listing.paths).push(path);
    }
  }

  get hasIgnoreRules(): boolean {
    return this.ignored !== null;
  }

  /** The Markdown files that only `.tmemignore` keeps from being entries. */
  listIgnored(): string[] {
    const walk = (dir: Place, depth: number): string[] => {
      const items =
        depth < DEEPEST
          ? ifPossible(() => this.fs.readdirSync(join(this.dir, dir.onDisk), { withFileTypes: true }))
          : [];
      return (items ?? []).flatMap((item) => {
        const place = this.names.inside(dir, item.name);
        const path = this.names.entryAt(place);
        if (SKIPPED.test(item.name) || BIN.test(`${path}/`)) return [];
        return item.isDirectory() ? walk(place, depth + 1) : isMarkdown(path) && !this.isEntryName(path) ? path : [];
      });
    };
    return walk(TOP, 0);
  }

  private open({ onDisk }: Place): Dirent[] | Barrier {
    const read = (): Dirent[] => this.fs.readdirSync(join(this.dir, onDisk), { withFileTypes: true });
    if (onDisk === "") return read();
    const items = onDisk.split("/").length <= DEEPEST ? ifPossible(read) : undefined;
    return items?.some(({ name }) => name === ".tmem") ? "nested-workspace" : (items ?? "unreadable");
  }

  private isEntryName(path: string): boolean {
    return (isMarkdown(path) || this.included?.(path) === true) && !this.ignored?.(path);
  }
}

/** The barrier at or above a path, from a listing. */
export function barrierOver({ barriers }: FolderListing, path: string): Barrier | undefined {
  if (barriers.size === 0) return undefined;
  for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
    const barrier = barriers.get(path.slice(0, end));
    if (barrier) return barrier;
  }
  return undefined;
}
