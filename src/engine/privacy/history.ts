// The history of what stays home. It is no part of the git store, so no ref, pack or push can reach it.
import { textOf } from "../../core/encoding.js";
import { namesIn, readIfPresent, readStored, removeIfPresent, writeAtomically } from "../../core/files.js";
import { formatJson } from "../../core/json.js";
import type { HomeCause, HomeVersion } from "../../core/types.generated.js";
import * as valid from "../../core/validators.generated.js";
import type { Store } from "../../git/store.js";
import { splitLines } from "../../markdown/lines.js";
import { hashObject, type ObjectId, versionOf } from "../../model/objects.js";

/** A file that stays home, or with `lines` those of an index. The cause is then that of the first. */
export type Kept = HomeCause & Pick<HomeVersion, "path" | "lines">;

const FOLDER = "at-home";
export const HOME_LOG = `${FOLDER}/log.json`;

const MOST_VERSIONS_OF_NOTE = 30;
/** So many of a note's latest versions are never thinned out. */
const LATEST = 10;
/** For all texts but those that the notes have now. */
const MOST_BYTES = 16 << 20;
/** What even an empty version counts for, so that the log is bounded too. */
const LEAST_SIZE = 4096;

/** Drops the versions that stood for the shortest time, so that a burst of writes cannot push out what it replaced. */
function thinned(versions: HomeVersion[]): HomeVersion[] {
  const left = [...versions];
  while (left.length > MOST_VERSIONS_OF_NOTE) {
    const lifetimes = left
      .slice(0, -LATEST)
      .map(({ time, isShared }, i) => (i === 0 || isShared ? Infinity : (left[i + 1]?.time ?? time) - time));
    left.splice(lifetimes.lastIndexOf(Math.min(...lifetimes)), 1);
  }
  return left;
}

/** Over the limit the oldest go first, and the last text of a deleted note only after all that were replaced. */
function bounded(all: HomeVersion[], isKept: (path: string) => boolean): HomeVersion[] {
  const byPath = new Map<string, HomeVersion[]>();
  for (const version of all) if (!byPath.get(version.path)?.push(version)) byPath.set(version.path, [version]);
  const kept = new Set([...byPath.values()].flatMap(thinned));
  const isLatest = (version: HomeVersion): boolean => byPath.get(version.path)?.at(-1) === version;
  const isLastText = (version: HomeVersion): boolean =>
    byPath.get(version.path)?.findLast(({ blob }) => blob) === version;
  const past = all.filter((version) => kept.has(version) && !(isLatest(version) && isKept(version.path)));
  const isLast = (version: HomeVersion): number => Number(isLatest(version) || isLastText(version));
  let bytes = past.reduce((sum, { size }) => sum + Math.max(size, LEAST_SIZE), 0);
  for (const version of bytes > MOST_BYTES ? past.sort((a, b) => isLast(a) - isLast(b)) : []) {
    if (bytes <= MOST_BYTES) break;
    kept.delete(version);
    bytes -= Math.max(version.size, LEAST_SIZE);
  }
  return all.filter((version) => kept.has(version));
}

/** Changes stay in memory until `save`. Reading needs no lock. */
export class HomeHistory {
  private log: HomeVersion[] | undefined;
  private readonly staged = new Map<ObjectId, Buffer>();
  private isChanged = false;

  constructor(private readonly store: Store) {}

  /** Oldest first. It is another array after each change. */
  get versions(): readonly HomeVersion[] {
    this.log ??= readStored(this.store.fs, this.store.file(HOME_LOG), valid.HomeLog)?.versions ?? [];
    return this.log;
  }

  of(path: string): HomeVersion[] {
    return this.versions.filter((version) => version.path === path);
  }

  /** By its id, or the start of that. */
  find(revision: string): HomeVersion | undefined {
    if (!/^[0-9a-f]{6,40}$/i.test(revision)) return undefined;
    return this.versions.find(({ id }) => id.startsWith(revision.toLowerCase()));
  }

  /** Null for a deletion, and for a text whose file is lost or damaged. */
  read({ blob }: Pick<HomeVersion, "blob">): Buffer | null {
    const bytes = blob === null ? null : (this.staged.get(blob) ?? readIfPresent(this.store.fs, this.fileOf(blob)));
    return versionOf(bytes) === blob ? bytes : null;
  }

  /** The lines of an index that stayed home in that version, without the space around them. */
  linesOf(version: HomeVersion): [string, HomeCause][] {
    const bytes = version.lines && this.read(version);
    const texts = bytes ? splitLines(textOf(bytes)) : [];
    return texts.flatMap((text, i): [string, HomeCause][] => {
      const cause = version.lines?.[i + 1];
      return cause ? [[text.trim(), cause]] : [];
    });
  }

  /** A version of an index as far as its lines at home are in none of the `older` ones; undefined if all are. */
  newLines(version: Pick<HomeVersion, "path" | "lines">, raw: Buffer, older: HomeVersion[]): Kept | undefined {
    const known = new Set(older.flatMap((one) => this.linesOf(one).map(([text]) => text)));
    const texts = splitLines(textOf(raw));
    const fresh = Object.entries(version.lines ?? {}).filter(
      ([number]) => !known.has(texts[Number(number) - 1]?.trim() ?? ""),
    );
    return fresh[0] && { path: version.path, ...fresh[0][1], lines: Object.fromEntries(fresh) };
  }

  add(version: Omit<HomeVersion, "id" | "blob" | "size">, bytes: Buffer | null): void {
    const blob = versionOf(bytes);
    if (blob && bytes) this.staged.set(blob, bytes);
    const id = hashObject("blob", Buffer.from(JSON.stringify([this.versions.at(-1)?.id, version, blob])));
    this.replace([...this.versions, { id, ...version, blob, size: bytes?.length ?? 0 }]);
  }

  rename(from: string, path: string): void {
    this.replace(this.versions.map((version) => (version.path === from ? { ...version, path } : version)));
  }

  /** Changes the texts of some versions in place. `edit` returns the same buffer for one that stays. */
  amend(edit: (bytes: Buffer, version: HomeVersion) => Buffer): void {
    const amended = this.versions.map((version) => {
      const bytes = this.read(version);
      const next = bytes && edit(bytes, version);
      if (!next || next === bytes) return version;
      const blob = hashObject("blob", next);
      this.staged.set(blob, next);
      return { ...version, blob, size: next.length };
    });
    if (amended.some((version, i) => version !== this.versions[i])) this.replace(amended);
  }

  erase(picks: (version: HomeVersion) => boolean): void {
    this.replace(this.versions.filter((version) => !picks(version)));
  }

  /** For a log that is lost: every text that is left becomes home text again, under the name that `pathOf` knows. */
  rebuild(time: number, pathOf: (blob: ObjectId) => string): void {
    for (const blob of namesIn(this.store.fs, this.store.file(FOLDER))) {
      const bytes = this.read({ blob });
      if (bytes) this.add({ path: pathOf(blob), time, reason: "unmarked" }, bytes);
    }
    this.save(() => true);
  }

  /** True if there was anything to save. The present text of a file that `isKept` is never dropped. */
  save(isKept: (path: string) => boolean): boolean {
    if (!this.isChanged) return false;
    const { fs } = this.store;
    const versions = bounded([...this.versions], isKept);
    const blobs = new Set(versions.map(({ blob }) => blob));
    // Texts before the log: a crash in between leaves garbage, never a version without its text.
    for (const [blob, bytes] of this.staged)
      if (blobs.has(blob)) writeAtomically(fs, this.fileOf(blob), bytes, { mode: 0o600 });
    writeAtomically(fs, this.store.file(HOME_LOG), formatJson({ versions }));
    for (const name of namesIn(fs, this.store.file(FOLDER)))
      if (name !== "log.json" && !blobs.has(name)) removeIfPresent(fs, this.fileOf(name));
    if (versions.length < this.versions.length) this.log = versions;
    this.staged.clear();
    this.isChanged = false;
    return true;
  }

  private replace(versions: HomeVersion[]): void {
    this.log = versions;
    this.isChanged = true;
  }

  private fileOf(name: string): string {
    return this.store.file(`${FOLDER}/${name}`);
  }
}
