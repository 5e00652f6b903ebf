import { type Parsed, parseJson } from "../core/json.js";
import type { Tombstone } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { deriveId, hashObject, type ObjectId, type Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { filesOf } from "../model/tree-diff.js";
import { isConflict, readRecords, removeRecord } from "./conflicts.js";
import { type MetadataPath, metadataPath, parseMeta, putJson } from "./files.js";

export const TOMBSTONES = metadataPath("redacted");

/** Keeps each file well under the size at which metadata is no longer read. */
const MOST_BLOBS = 1000;

export function parseTombstone(tree: Tree, file: string): Parsed<Tombstone> {
  return parseMeta(tree, file, (json) => parseJson(json, valid.Tombstone));
}

/** By the file that holds each. */
export function readTombstones(tree: Tree): Map<MetadataPath, Tombstone> {
  const tombstones = new Map<MetadataPath, Tombstone>();
  for (const name of tree.list(TOMBSTONES).keys()) {
    const parsed = parseTombstone(tree, `${TOMBSTONES}/${name}`);
    if (parsed.ok) tombstones.set(`${TOMBSTONES}/${name}`, parsed.value);
  }
  return tombstones;
}

/** Named after what it holds, so that two people's redactions of one entry both last. */
export function putTombstone(tree: Tree, { path, reason, blobs, lifted }: Tombstone): void {
  for (let at = 0; at === 0 || at < blobs.length; at += MOST_BLOBS) {
    const some = blobs.slice(at, at + MOST_BLOBS);
    putJson(tree, `${TOMBSTONES}/${deriveId(path, ...some)}.json`, {
      path,
      reason,
      blobs: some,
      ...(lifted && { lifted }),
    });
  }
}

/** What the tombstones of some trees rule out: a path whatever it holds, and a version whatever its name. */
export class Redactions {
  private readonly paths = new Set<string>();
  private readonly blobs = new Set<ObjectId>();

  constructor(...trees: Tree[]) {
    for (const { path, blobs, lifted } of trees.flatMap((tree) => [...readTombstones(tree).values()])) {
      if (!lifted) this.paths.add(path);
      for (const blob of blobs) this.blobs.add(blob);
    }
  }

  get isEmpty(): boolean {
    return this.paths.size + this.blobs.size === 0;
  }

  /** The paths that are ruled out. */
  get entries(): string[] {
    return [...this.paths];
  }

  hasVersion(version: Version): boolean {
    return version !== null && this.blobs.has(version);
  }

  hasText(bytes: Uint8Array): boolean {
    return this.blobs.size > 0 && this.blobs.has(hashObject("blob", bytes));
  }

  covers(path: string, version: Version = null): boolean {
    return this.paths.has(path) || this.hasVersion(version);
  }

  /** Takes the redacted entries out of a tree, and the conflicts that hold a version of one. */
  sweep(tree: Tree): void {
    if (this.isEmpty) return;
    for (const [path, blob] of filesOf(tree)) if (this.covers(path, blob)) tree.put(path, null);
    for (const record of readRecords(tree).filter(isConflict)) {
      if (this.covers(record.path, record.ours) || this.hasVersion(record.base)) removeRecord(tree, record.id);
    }
  }
}
