import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { damaged, errno, TmemError } from "../core/errors.js";
import { ifPresent, namesIn, readAt, readIfPresent, statIfPresent, withFile } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import { type Commit, parseCommit } from "../model/commit.js";
import {
  type GitObject,
  hashObject,
  type Listing,
  type ObjectId,
  type Objects,
  type ObjectType,
  objectHeader,
} from "../model/objects.js";
import { Tree } from "../model/tree.js";
import { parseTree } from "../model/tree-format.js";
import { BoundedCache } from "./bounded-cache.js";
import { durableFs } from "./durable-fs.js";
import { chunkFor, inflateStart, PackReader, PEEK } from "./pack-reader.js";
import { deflate, writePack } from "./pack-writer.js";

const MOST_LOOSE = 32;
const SMALL = 64 << 10;
const LARGEST_PACK = 256 << 20;

/** The objects of a git directory. New ones stay in memory until `flush`. */
export class ObjectStore implements Objects {
  private readonly staged = new Map<ObjectId, GitObject>();
  private readonly listings = new BoundedCache<ObjectId, Listing>(600_000, (listing) => listing.size + 1);
  private readonly commits = new BoundedCache<ObjectId, Commit>(32 << 20, ({ message }) => message.length + 400);
  /** The manifest and the records are read many times in one operation, and an incoming entry twice. */
  private readonly small = new BoundedCache<ObjectId, Buffer>(16 << 20, (bytes) => bytes.length + 300);
  private packs: Map<string, PackReader> | null = null;

  constructor(
    private readonly fs: FileSystem,
    private readonly gitdir: string,
  ) {}

  stage(type: ObjectType, bytes: Buffer): ObjectId {
    const id = hashObject(type, bytes);
    this.staged.set(id, { type, bytes });
    return id;
  }

  has(id: ObjectId): boolean {
    return this.staged.has(id) || this.isStored(id);
  }

  read(id: ObjectId, type: ObjectType): Buffer {
    const object = this.object(id);
    if (object.type !== type) throw damaged(`Object ${id} is not a ${type}.`);
    return (this.staged.has(id) ? object : verified(id, object)).bytes;
  }

  typeOf(id: ObjectId): ObjectType {
    return this.object(id).type;
  }

  /** An object's size, without inflating it. */
  sizeOf(id: ObjectId): number {
    const peekLoose = (): number | null => {
      const start = ifPresent(() => withFile(this.fs, this.loosePath(id), "r", (fd) => readAt(this.fs, fd, 0, PEEK)));
      return start && parseLooseHeader(inflateStart(start)).size;
    };
    return (
      (this.staged.get(id)?.bytes ?? this.small.get(id))?.length ??
      this.lookUp(id, (pack, offset) => pack.sizeAt(offset), peekLoose)
    );
  }

  blob(id: ObjectId): Buffer {
    const known = this.small.get(id);
    if (known) return known;
    const bytes = this.read(id, "blob");
    return bytes.length < SMALL && !this.staged.has(id) ? this.small.add(id, bytes) : bytes;
  }

  listing(id: ObjectId): Listing {
    return this.listings.get(id) ?? this.listings.add(id, parseTree(this.read(id, "tree")));
  }

  commit(id: ObjectId): Commit {
    return this.commits.get(id) ?? this.commits.add(id, parseCommit(id, this.read(id, "commit")));
  }

  /** A commit's tree, as a copy that is free to edit; empty for no commit. */
  treeOf(commit: ObjectId | null | undefined): Tree {
    return new Tree(this, commit ? this.commit(commit).tree : null);
  }

  /** Writes in the order of staging, so that an object never reaches the disk before those that it names. */
  async flush(): Promise<void> {
    const fresh = [...this.staged].filter(([id]) => !this.isStored(id));
    if (fresh.length > MOST_LOOSE) {
      for (const batch of batches(fresh)) writePack(this.fs, join(this.gitdir, "objects", "pack"), batch);
      this.refreshPacks();
    } else if (fresh.length > 0) {
      const { writeObject } = await import("./isomorphic.js");
      const fs = durableFs(this.fs);
      for (const [oid, { type, bytes }] of fresh) {
        const object = deflate(Buffer.concat([objectHeader(type, bytes.length), bytes]));
        await writeObject({ fs, gitdir: this.gitdir, format: "deflated", oid, object });
      }
    }
    this.staged.clear();
  }

  /** Writes stored objects into a pack as well, and returns its name. */
  pack(ids: ObjectId[]): string {
    const objects = ids.map((id): [ObjectId, GitObject] => [id, verified(id, this.object(id))]);
    const name = writePack(this.fs, join(this.gitdir, "objects", "pack"), objects);
    this.refreshPacks();
    return name;
  }

  /** Forgets what was staged and lets go of open files. The store can still be used. */
  release(): void {
    this.staged.clear();
    for (const pack of this.packs?.values() ?? []) pack.close();
    this.packs = null;
  }

  private object(id: ObjectId): GitObject {
    return (
      this.staged.get(id) ??
      this.lookUp(
        id,
        (pack, offset) => pack.readAt(offset),
        () => this.readLoose(id),
      )
    );
  }

  private isStored(id: ObjectId): boolean {
    for (const pack of (this.packs ?? this.refreshPacks()).values()) if (pack.find(id) !== null) return true;
    return statIfPresent(this.fs, this.loosePath(id)) !== null;
  }

  private lookUp<T>(id: ObjectId, packed: (pack: PackReader, offset: number) => T, loose: () => T | null): T {
    const inPacks = (packs: Map<string, PackReader>): T | null => {
      for (const pack of packs.values()) {
        const offset = pack.find(id);
        if (offset !== null) return ifPresent(() => packed(pack, offset));
      }
      return null;
    };
    try {
      // A fetch or a gc may have added or replaced packs since they were listed.
      const found = inPacks(this.packs ?? this.refreshPacks()) ?? loose() ?? inPacks(this.refreshPacks());
      if (found === null) throw damaged(`Object ${id} is missing from the store.`);
      return found;
    } catch (error) {
      if (error instanceof TmemError || /^E[A-Z]+$/.test(errno(error) ?? "")) throw error;
      throw damaged(`Object ${id} in the store is damaged.`, error);
    }
  }

  private refreshPacks(): Map<string, PackReader> {
    const dir = join(this.gitdir, "objects", "pack");
    const names = new Set(namesIn(this.fs, dir));
    const packs = new Map<string, PackReader>();
    for (const name of names) {
      const stem = name.slice(0, -".idx".length);
      if (!name.endsWith(".idx") || !names.has(`${stem}.pack`)) continue;
      const pack = this.packs?.get(stem) ?? ifPresent(() => new PackReader(this.fs, join(dir, stem)));
      if (pack) packs.set(stem, pack);
    }
    for (const [stem, pack] of this.packs ?? []) if (!packs.has(stem)) pack.close();
    this.packs = packs;
    return packs;
  }

  private loosePath(id: ObjectId): string {
    return `${this.gitdir}/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  private readLoose(id: ObjectId): GitObject | null {
    const deflated = readIfPresent(this.fs, this.loosePath(id));
    if (!deflated) return null;
    const wrapped = inflateSync(deflated, { chunkSize: chunkFor(deflated) });
    const { type, length } = parseLooseHeader(wrapped);
    return { type, bytes: wrapped.subarray(length) };
  }
}

function verified(id: ObjectId, object: GitObject): GitObject {
  if (hashObject(object.type, object.bytes) !== id) throw damaged(`Object ${id} does not match its id.`);
  return object;
}

function parseLooseHeader(wrapped: Buffer): { type: ObjectType; size: number; length: number } {
  const header = /^(commit|tree|blob|tag) (\d+)\0/.exec(wrapped.toString("latin1", 0, 32));
  if (!header) throw new Error("a loose object has no header");
  return { type: header[1] as ObjectType, size: Number(header[2]), length: header[0].length };
}

function* batches(objects: [ObjectId, GitObject][]): Generator<[ObjectId, GitObject][]> {
  let start = 0;
  let size = 0;
  for (const [i, [, { bytes }]] of objects.entries()) {
    size += bytes.length;
    if (size < LARGEST_PACK && i < objects.length - 1) continue;
    yield objects.slice(start, i + 1);
    [start, size] = [i + 1, 0];
  }
}
