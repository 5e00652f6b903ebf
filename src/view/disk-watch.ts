import type { Stats } from "node:fs";
import { ifPossible } from "../core/errors.js";
import type { Session } from "../engine/session.js";
import { TOP } from "../folder/names.js";

/** How many files one look checks for an edit in place. */
export const FILES_PER_LOOK = 1000;

/** Null for what changed within the last tick of its file system's clock: it can change again and keep its times. */
function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string | null {
  const tick = ctimeMs % 1000 === 0 ? 2500 : 50;
  return Math.abs(Date.now() - ctimeMs) < tick ? null : `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/**
 * Tells a server which files of a large folder have changed, at a cost that does not grow with their number. A folder's
 * own times show that a file in it was added, removed or replaced. Only an edit in place needs a look at the file, so
 * files take turns.
 */
export class DiskWatch {
  private readonly dirs = new Map<string, { stamp: string | null; files: string[]; dirs: string[] }>();
  private readonly stamps = new Map<string, string | null>();
  /** Files to look at again, whatever their times say. */
  readonly unsure = new Set<string>();
  private turn: string[] = [];

  constructor(readonly rules: string) {}

  /** Since the last look. `also` are checked out of turn. The caller reads the files after this, never before. */
  changed(session: Session, also: string[]): string[] {
    const suspects = new Set([...this.unsure, ...also]);
    this.visit(session, "", suspects);
    if (this.turn.length === 0) this.turn = [...this.dirs.values()].flatMap(({ files }) => files);
    for (const path of this.turn.splice(-FILES_PER_LOOK)) suspects.add(path);
    return [...suspects].filter((path) => this.hasChanged(session, path));
  }

  private hasChanged({ folder }: Session, path: string): boolean {
    const look = (): Stats | undefined => folder.fs.lstatSync(folder.file(path), { throwIfNoEntry: false });
    const stat = folder.names.rivalAt(path) ? undefined : ifPossible(look);
    const [before, now] = [this.stamps.get(path), stat && stampOf(stat)];
    if (!this.unsure.delete(path) && now && now === before) return false;
    if (now === undefined) this.stamps.delete(path);
    else this.stamps.set(path, now);
    if (now === null) this.unsure.add(path);
    return true;
  }

  private visit(session: Session, dir: string, suspects: Set<string>): void {
    const { folder } = session;
    const stat = ifPossible(() => folder.fs.statSync(folder.file(dir)));
    const stamp = stat ? stampOf(stat) : null;
    let listing = this.dirs.get(dir);
    if (!listing || stamp === null || stamp !== listing.stamp) {
      const found = ifPossible(() => folder.fs.readdirSync(folder.file(dir), { withFileTypes: true })) ?? [];
      const isNested = dir !== "" && found.some(({ name }) => name === ".tmem");
      const place = dir === "" ? TOP : folder.names.locate(dir.slice(0, -1));
      const items = (isNested ? [] : found).map((item) => ({
        item,
        path: folder.names.entryAt(folder.names.inside(place, item.name)),
      }));
      const files = items.flatMap(({ item, path }) => (item.isFile() && folder.covers(path) ? path : []));
      const dirs = items.flatMap(({ item, path }) =>
        item.isDirectory() && !folder.skips(`${path}/`) ? `${path}/` : [],
      );
      const kept = new Set(dirs);
      for (const gone of listing?.dirs ?? []) if (!kept.has(gone)) this.drop(gone, suspects);
      for (const path of [...(listing?.files ?? []), ...files]) suspects.add(path);
      listing = { stamp, files, dirs };
      this.dirs.set(dir, listing);
    }
    for (const inner of listing.dirs) this.visit(session, inner, suspects);
  }

  private drop(dir: string, suspects: Set<string>): void {
    const { files = [], dirs = [] } = this.dirs.get(dir) ?? {};
    this.dirs.delete(dir);
    for (const inner of dirs) this.drop(inner, suspects);
    for (const path of files) suspects.add(path);
  }
}
