import { createHash, hash } from "node:crypto";

export type ObjectId = string;
export type ObjectType = "commit" | "tree" | "blob" | "tag";

/** One version of an entry; null where it does not exist. */
export type Version = ObjectId | null;

export interface GitObject {
  type: ObjectType;
  bytes: Buffer;
}

/** A name's place in a tree. */
export interface TreeItem {
  mode: string;
  id: ObjectId;
}

export type Listing = ReadonlyMap<string, TreeItem>;

/** All that planning needs of a store. `stage` keeps an object in memory only, so a plan changes nothing. */
export interface Objects {
  blob(id: ObjectId): Buffer;
  listing(id: ObjectId): Listing;
  sizeOf(id: ObjectId): number;
  stage(type: ObjectType, bytes: Buffer): ObjectId;
}

export function objectHeader(type: ObjectType, size: number): Buffer {
  return Buffer.from(`${type} ${size}\0`);
}

const scratch = Buffer.allocUnsafeSlow(64 << 10);

export function hashObject(type: ObjectType, bytes: Uint8Array): ObjectId {
  const header = `${type} ${bytes.length}\0`;
  const end = header.length + bytes.length;
  if (end > scratch.length) return createHash("sha1").update(header).update(bytes).digest("hex");
  // Copying a note costs less than setting up a streaming hash for it.
  scratch.set(bytes, scratch.write(header, "latin1"));
  return hash("sha1", scratch.subarray(0, end));
}

export function versionOf(bytes: Uint8Array | null): Version {
  return bytes && hashObject("blob", bytes);
}

/** A short name that is the same wherever the same parts meet. */
export function deriveId(...parts: (string | number | null)[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 12);
}
