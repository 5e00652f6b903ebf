// The index of the committed folder, as segments in a cache folder. A note counts only while a segment names its path
// and version, so no state of that folder makes an answer wrong, and any process may add to it without a lock.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { textOf } from "../core/encoding.js";
import { ifPossible } from "../core/errors.js";
import { namesIn, readAt, withFile, writeAtomically } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import type { ObjectStore } from "../git/object-store.js";
import type { ObjectId } from "../model/objects.js";
import { Tree } from "../model/tree.js";
import { diffFiles, filesOf } from "../model/tree-diff.js";
import type { CardField } from "./card.js";
import { ParsedNote } from "./parsed-note.js";
import { Segment, UnusableSegment } from "./segment.js";
import { HEAVIEST, SegmentBuilder } from "./segment-builder.js";
import type { Part } from "./tally.js";

/** The notes to index. */
export interface Source {
  objects: ObjectStore;
  tree: ObjectId | null;
  covers(path: string): boolean;
  /** Changes whenever `covers` may. */
  rules: string;
}

export interface Needs {
  /** Paths that the reader has another text for, or may not read. */
  skipped: ReadonlyMap<string, unknown>;
  /** Whether a version's words must not stay on the disk. */
  isErased?(path: string, version: ObjectId): boolean;
  /** The time at which to stop building. */
  until?: number;
}

interface Place {
  part: Part;
  note: number;
}

const SUFFIX = ".segment";
/** Light segments are built again as one when there are so many. */
const MOST_LIGHT = 12;

export function inMemory(bytes: Buffer, name = ""): Segment {
  return new Segment(name, (position, length) => bytes.subarray(position, position + length));
}

export class StoredIndex {
  private readonly places = new Map<string, Place>();
  /** The notes that no segment has. */
  private missing = new Map<string, ObjectId>();
  private readonly parts = new Map<string, Part>();
  /** Discarded, but still on a disk that is read-only. To open a damaged one again would never end. */
  private readonly undeleted = new Set<string>();
  private followed: Pick<Source, "tree" | "rules"> | undefined;
  private hasListed = false;

  constructor(
    private readonly fs: FileSystem,
    private readonly dir: string,
  ) {}

  /** Indexes what is missing. Returns the segments with the notes that count, and those that time did not allow. */
  update(source: Source, needs: Needs): { parts: Part[]; unindexed: Set<string> } {
    const { skipped, isErased, until } = needs;
    this.follow(source);
    const wanted = (): string[] => [...this.missing.keys()].filter((path) => !skipped.has(path));
    if (!this.hasListed || wanted().length > 0) this.openNew();
    if (isErased) {
      for (const { segment, live } of this.without(skipped)) {
        const holdsErased = (_: string, note: number): boolean =>
          live[note] === 0 && isErased(segment.pathAt(note), segment.versionAt(note));
        if (segment.names.some(holdsErased)) this.discard(segment.name);
      }
    }
    if (wanted().length > 0) {
      this.discardWorn(until === undefined);
      this.build(source, wanted(), until);
    }
    return { parts: this.without(skipped), unindexed: new Set(wanted()) };
  }

  /** A field of a note's card, or undefined if the index does not have it. It builds nothing. */
  field(source: Source, path: string, version: ObjectId, name: CardField): unknown {
    if (!this.hasListed) {
      this.follow(source);
      this.openNew();
    }
    const place = this.places.get(path);
    try {
      if (!place?.part.segment.names[place.note]?.startsWith(version)) return undefined;
      return place.part.segment.column(name)[place.note];
    } catch (error) {
      return this.recover(error);
    }
  }

  /** Drops the segment that an error is about, so that the next update replaces it. Throws any other error. */
  recover(error: unknown): undefined {
    if (!(error instanceof UnusableSegment)) throw error;
    this.discard(error.segment);
  }

  /** Copies of the parts, in which these paths do not count. */
  private without(paths: Needs["skipped"]): Part[] {
    const copies = new Map(Array.from(this.parts.values(), (part) => [part, part.live.slice()]));
    for (const { part, note } of [...paths.keys()].flatMap((path) => this.places.get(path) ?? []))
      (copies.get(part) as Uint8Array)[note] = 0;
    return Array.from(copies, ([{ segment }, live]) => ({ segment, live }));
  }

  private follow({ objects, tree, covers, rules }: Source): void {
    const last = this.followed;
    if (last?.tree === tree && last.rules === rules) return;
    const now = new Tree(objects, tree);
    this.followed = undefined;
    if (last?.rules === rules && last.tree && objects.has(last.tree)) {
      for (const { path, after } of diffFiles(new Tree(objects, last.tree), now))
        if (covers(path)) this.set(path, after);
    } else {
      for (const known of [this.places, this.parts]) known.clear();
      this.hasListed = false;
      this.missing = new Map(filesOf(now));
      for (const path of this.missing.keys()) if (!covers(path)) this.missing.delete(path);
    }
    this.followed = { tree, rules };
  }

  private set(path: string, version: ObjectId | null): void {
    const old = this.places.get(path);
    if (old) old.part.live[old.note] = 0;
    this.places.delete(path);
    if (version) this.missing.set(path, version);
    else this.missing.delete(path);
  }

  private openNew(): void {
    this.hasListed = true;
    for (const name of (ifPossible(() => namesIn(this.fs, this.dir)) ?? []).sort()) {
      try {
        if (name.endsWith(SUFFIX) && !this.parts.has(name) && !this.undeleted.has(name)) this.adopt(this.onDisk(name));
      } catch (error) {
        this.recover(error);
      }
    }
  }

  private onDisk(name: string): Segment {
    const { fs } = this;
    return new Segment(name, (position, length) =>
      ifPossible(() => withFile(fs, join(this.dir, name), "r", (fd) => readAt(fs, fd, position, length))),
    );
  }

  private adopt(segment: Segment): void {
    const part = { segment, live: new Uint8Array(segment.names.length) };
    for (let note = 0; note < segment.names.length; note++) {
      const path = segment.pathAt(note);
      if (this.missing.get(path) !== segment.versionAt(note)) continue;
      this.places.set(path, { part, note });
      part.live[note] = 1;
      this.missing.delete(path);
    }
    this.parts.set(segment.name, part);
  }

  private discard(name: string): void {
    const part = this.parts.get(name);
    part?.live.forEach((isLive, note) => {
      if (isLive) this.set(part.segment.pathAt(note), part.segment.versionAt(note));
    });
    this.parts.delete(name);
    if (!ifPossible(() => this.fs.unlinkSync(join(this.dir, name)) === undefined)) this.undeleted.add(name);
  }

  /** Drops empty segments. With time to spare, also those that are mostly old versions, or many and light. */
  private discardWorn(hasTime: boolean): void {
    const all = [...this.parts.values()].sort((a, b) => a.segment.weight - b.segment.weight);
    const light = all.filter(({ segment }) => segment.weight < HEAVIEST / 2);
    // The heavier half stays, so that a note is indexed again only a few times.
    const merged = new Set(hasTime && light.length > MOST_LIGHT ? light.slice(0, MOST_LIGHT / 2) : []);
    for (const part of all) {
      const share = part.live.reduce((sum, isLive) => sum + isLive, 0) / part.live.length;
      if (share === 0 || merged.has(part) || (hasTime && share < 1 / 3)) this.discard(part.segment.name);
    }
  }

  private build({ objects }: Source, paths: string[], until = Number.POSITIVE_INFINITY): void {
    let builder = new SegmentBuilder(true);
    for (const path of paths) {
      if (Date.now() >= until) break;
      const version = this.missing.get(path) as ObjectId;
      builder.add(new ParsedNote(path, textOf(objects.read(version, "blob"))), version);
      if (!builder.isFull) continue;
      this.store(builder.encode());
      builder = new SegmentBuilder(true);
    }
    if (builder.weight > 0) this.store(builder.encode());
  }

  /** On a disk that is read-only or full, or where another process takes the file away, it stays in memory. */
  private store(bytes: Buffer): void {
    const name = `${Date.now().toString(36)}-${randomUUID().slice(-12)}${SUFFIX}`;
    ifPossible(() => writeAtomically(this.fs, join(this.dir, name), bytes, { durable: false }));
    try {
      this.adopt(this.onDisk(name));
    } catch (error) {
      this.recover(error);
      this.adopt(inMemory(bytes, name));
    }
  }
}
