// What the disk does with names. An entry's path means one thing on every system: `NOTES.md` is not `notes.md`, even
// where the disk opens one for the other, and an entry is not renamed when a disk hands its accents back decomposed.
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { ifPossible } from "../core/errors.js";
import { statIfPresent, syncDir } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import type { OldSpelling } from "../core/types.generated.js";
import { STORE_DIR } from "../git/store.js";
import { foldPath } from "../guards/paths.js";
import type { Tree } from "../model/tree.js";
import { OldSpellings } from "./old-spellings.js";
import { hasOneForm, lookAlikeIn, looksAlike } from "./spelling.js";

/** The trees that say in which form a name is meant. */
export interface KnownNames {
  /** What the folder was last seen to hold. */
  folder(): Tree;
  head(): Tree;
}

/** One place, as the team and as the disk spell it. Both are "" at the top. */
export interface Place {
  path: string;
  onDisk: string;
}

export const TOP: Place = { path: "", onDisk: "" };

function below(dir: string, name: string): string {
  return dir === "" ? name : `${dir}/${name}`;
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** Translates between entries' paths and the disk's, for one operation. */
export class DiskNames {
  /** By a folder's path on disk, then by folded name. */
  private readonly listings = new Map<string, Map<string, string[]>>();
  private readonly old: OldSpellings;
  private readonly traits: { foldsCase?: boolean; decomposes?: boolean } = {};

  constructor(
    private readonly fs: FileSystem,
    private readonly dir: string,
    private readonly known?: KnownNames,
  ) {
    this.old = new OldSpellings(fs, `${dir}/${STORE_DIR}`);
  }

  /** Where the disk has an entry, or would create it. What stands there may be `rivalAt` that path. */
  file(path: string): string {
    return `${this.dir}/${hasOneForm(path) && !this.foldsCase ? path : this.locate(path).onDisk}`;
  }

  /** The same for a path that a listing has just given, which seldom needs looking up. */
  listedFile(path: string): string {
    return hasOneForm(path) && this.old.isEmpty ? `${this.dir}/${path}` : this.file(path);
  }

  /** The other entry that the disk would open for this path. */
  rivalAt(path: string): string | undefined {
    if (hasOneForm(path) && !this.foldsCase) return undefined;
    const place = this.locate(path);
    const entry = place.exists ? this.entryAt(place) : path;
    return entry === path ? undefined : entry;
  }

  /** The paths of all that is here and that some disk would take for this path, whether or not this one does. */
  namesakes(path: string): string[] {
    let places = [TOP];
    for (const name of path.split("/"))
      places = places.flatMap((dir) => this.candidates(dir, name).map((found) => this.inside(dir, found)));
    return places.map((place) => this.entryAt(place));
  }

  /** The place of a name that the disk lists in a folder. */
  inside(dir: Place, name: string): Place {
    if (dir.path === dir.onDisk && this.old.isEmpty && hasOneForm(name)) {
      const path = below(dir.path, name);
      return { path, onDisk: path };
    }
    return { path: below(dir.path, this.meantBy(dir, name)), onDisk: below(dir.onDisk, name) };
  }

  /** The path of the file in a place, which is the place's own unless the file stayed when its folder was renamed. */
  entryAt({ path, onDisk }: Place): string {
    if (this.old.isEmpty) return path;
    const kept = this.old.keptAt(path, (spelling) => this.stillHolds(spelling));
    if (kept === undefined) return path;
    // Several files may fold alike, and only the one that the old path opens has kept it.
    if (this.locate(kept).onDisk !== onDisk) return path;
    // A name that differs where no record says so is a person's rename.
    const [own, names] = [onDisk.split("/"), kept.split("/")];
    const isAsKept = (name: string, i: number): boolean =>
      looksAlike(name, own[i] ?? "") || this.old.at(names.slice(0, i + 1).join("/")) !== undefined;
    return names.every(isAsKept) ? kept : path;
  }

  /** Where a path leads. Past the last name that exists, it is spelt as given. */
  locate(path: string): Place & { exists: boolean } {
    let [place, exists] = [TOP, true];
    for (const name of path.split("/").filter(Boolean)) {
      const found: Place | undefined = exists ? this.find(place, name) : undefined;
      exists = found !== undefined;
      place = found ?? { path: below(place.path, name), onDisk: below(place.onDisk, name) };
    }
    return { ...place, exists };
  }

  /** Whether `makeWay` has more to look at than a path's folders. */
  get hasOldSpellings(): boolean {
    return !this.old.isEmpty;
  }

  /**
   * Sees to it that a file about to be made will be read back under this path. Where the disk has one of its folders
   * in another spelling, the entries in there keep their paths, and all else in it takes the new one.
   */
  makeWay(path: string, entriesIn: (folder: Place) => string[], beforeSaving: () => void): void {
    if (hasOneForm(path) && !this.foldsCase) return;
    for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) {
      const wanted = path.slice(0, end);
      const place = this.locate(wanted);
      if (!place.exists) this.old.drop(wanted);
      else if (place.path !== wanted && this.stat(place.onDisk)?.isDirectory())
        this.old.add({ path: wanted, onDisk: posix.basename(place.onDisk), kept: entriesIn(place) });
    }
    this.old.release(path);
    this.old.save(beforeSaving);
  }

  /** Gives each folder the team's spelling, once no entry in it needs the old one. */
  respellFolders(): void {
    for (const spelling of this.old.all) {
      const { path } = spelling;
      if (this.stillHolds(spelling)) {
        this.old.keepOnly(spelling, (entry) => this.locate(entry).exists && !this.rivalAt(entry));
        if (spelling.kept.length > 0) continue;
        const { onDisk } = this.locate(path);
        const [parent, name] = [posix.dirname(`${this.dir}/${onDisk}`), posix.basename(path)];
        // Windows refuses while a program is in the folder, and some disks do nothing. The record then stays.
        ifPossible(() => this.fs.renameSync(`${this.dir}/${onDisk}`, `${parent}/${name}`));
        syncDir(this.fs, parent);
        this.forget();
        if (this.stillHolds(spelling) && !looksAlike(spelling.onDisk, name)) continue;
      }
      this.old.drop(path);
    }
    this.old.save();
  }

  /** Call with what `file` gave, for each file or folder that tmem makes or removes. */
  changed(file: string, exists: boolean): void {
    if (this.listings.size === 0) return;
    const onDisk = file.slice(this.dir.length + 1);
    const name = posix.basename(onDisk);
    const key = foldPath(name);
    const listing = this.listings.get(parentOf(onDisk));
    const names = listing?.get(key) ?? [];
    if (names.some((other) => other !== name)) this.listings.delete(parentOf(onDisk));
    else listing?.set(key, exists ? [name] : []);
    this.listings.delete(onDisk);
  }

  forget(): void {
    this.listings.clear();
  }

  private stillHolds({ path, onDisk }: OldSpelling): boolean {
    const place = this.locate(path);
    return place.exists && looksAlike(posix.basename(place.onDisk), onDisk);
  }

  /** The name that one on the disk stands for. */
  private meantBy(dir: Place, name: string): string {
    const spelling = this.old.at(below(dir.path, name));
    const meant =
      spelling && looksAlike(spelling.onDisk, name) ? posix.basename(spelling.path) : this.formOf(dir, name);
    return this.standsFor(dir, name, meant) ? meant : name;
  }

  /** A disk that holds several forms of one name tells them apart, so at most one stands for the name that is meant. */
  private standsFor(dir: Place, name: string, meant: string): boolean {
    if (meant === name) return true;
    const forms = this.candidates(dir, name).filter((other) => other === meant || looksAlike(other, name));
    return !forms.includes(meant) && (forms[0] ?? name) === name;
  }

  private formOf({ path }: Place, name: string): string {
    if (hasOneForm(name)) return name;
    const known = this.known && lookAlikeIn(this.known.folder().list(path), name);
    if (known !== undefined) return known;
    // Such a disk has forgotten how a new name was typed. Keyboards compose.
    const composed = name.normalize("NFC");
    if (composed === name || !this.decomposes) return name;
    return (this.known && lookAlikeIn(this.known.head().list(path), name)) ?? composed;
  }

  private find(dir: Place, name: string): Place | undefined {
    const wanted = below(dir.path, name);
    const pick = (): Place | undefined => {
      const names = this.candidates(dir, name);
      if (names.includes(name)) return this.inside(dir, name);
      return names.map((found) => this.inside(dir, found)).find(({ path }) => path === wanted);
    };
    const cached = pick();
    if (cached) return cached;
    if (this.candidates(dir, name).length === 0 && !this.stat(below(dir.onDisk, name))) return undefined;
    this.listings.delete(dir.onDisk);
    const fresh = pick();
    if (fresh) return fresh;
    const twins = this.candidates(dir, name);
    const twin = twins.find((other) => looksAlike(other, name)) ?? twins[0];
    // Disks that ignore case differ in what else they ignore, so all get the strictest rule. To ask one for the other
    // spelling would also leave that in a cache which, under FUSE, outlives the file.
    if (twin !== undefined && this.foldsCase) return this.inside(dir, twin);
    return this.stat(below(dir.onDisk, name)) ? this.inside(dir, twin ?? name) : undefined;
  }

  /** The names in a folder that some disk would take for this one. */
  private candidates({ onDisk }: Place, name: string): string[] {
    let listing = this.listings.get(onDisk);
    if (!listing) {
      listing = new Map();
      for (const found of ifPossible(() => this.fs.readdirSync(`${this.dir}/${onDisk}`)) ?? []) {
        const key = foldPath(found);
        listing.set(key, [...(listing.get(key) ?? []), found]);
      }
      this.listings.set(onDisk, listing);
    }
    return listing.get(foldPath(name)) ?? [];
  }

  private stat(onDisk: string): ReturnType<typeof statIfPresent> | undefined {
    return ifPossible(() => statIfPresent(this.fs, `${this.dir}/${onDisk}`));
  }

  private get foldsCase(): boolean {
    this.traits.foldsCase ??= Boolean(this.stat(STORE_DIR.toUpperCase()));
    return this.traits.foldsCase;
  }

  /** As HFS+ does. Only making a name shows it. */
  private get decomposes(): boolean {
    this.traits.decomposes ??=
      ifPossible(() => {
        const [store, name] = [`${this.dir}/${STORE_DIR}`, `tmp_obj_${randomUUID().slice(-12)}\u00e9`];
        this.fs.closeSync(this.fs.openSync(`${store}/${name}`, "wx"));
        const isDecomposed = this.fs.readdirSync(store).includes(name.normalize("NFD"));
        this.fs.unlinkSync(`${store}/${name}`);
        return isDecomposed;
      }) ?? false;
    return this.traits.decomposes;
  }
}
