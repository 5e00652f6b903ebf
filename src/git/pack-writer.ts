import { createHash } from "node:crypto";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { createAtomically, writeAtomically } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import type { GitObject, ObjectId } from "../model/objects.js";
import { INDEX_HEADER, PACK_TYPES } from "./pack-reader.js";

interface Row {
  id: ObjectId;
  crc: number;
  offset: number;
}

export function deflate(bytes: Buffer): Buffer {
  // zlib's defaults set aside 256 KB for each call, which costs more than compressing a note.
  const small = bytes.length < 4096 ? { windowBits: 12, memLevel: 5, chunkSize: bytes.length + 64 } : {};
  return deflateSync(bytes, { level: 1, ...small });
}

function slotHeader({ type, bytes }: GitObject): Buffer {
  const header = [(PACK_TYPES.indexOf(type) << 4) | (bytes.length & 15)];
  for (let rest = bytes.length >>> 4; rest > 0; rest >>>= 7) header.push(rest & 0x7f);
  return Buffer.from(header.map((byte, i) => (i < header.length - 1 ? byte | 0x80 : byte)));
}

function words(values: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(values.length * 4);
  for (const [i, value] of values.entries()) bytes.writeUInt32BE(value, i * 4);
  return bytes;
}

const WRITE_SIZE = 1 << 20;

/** Writes the pack piece by piece, so that it is never in memory beside its objects. Returns its checksum. */
function writeSlots(fs: FileSystem, fd: number, objects: [ObjectId, GitObject][], rows: Row[]): Buffer {
  const hash = createHash("sha1");
  let parts = [Buffer.from("PACK"), words([2, objects.length])];
  let [written, end] = [0, 12];
  const drain = (): void => {
    const bytes = Buffer.concat(parts);
    hash.update(bytes);
    fs.writeFileSync(fd, bytes);
    [parts, written] = [[], end];
  };
  for (const [id, object] of objects) {
    const [header, body] = [slotHeader(object), deflate(object.bytes)];
    parts.push(header, body);
    rows.push({ id, crc: crc32(body, crc32(header)), offset: end });
    end += header.length + body.length;
    if (end - written > WRITE_SIZE) drain();
  }
  drain();
  const checksum = hash.digest();
  fs.writeFileSync(fd, checksum);
  return checksum;
}

function formatIndex(rows: Row[], checksum: Buffer): Buffer {
  rows.sort((a, b) => (a.id < b.id ? -1 : 1));

  const upTo = new Array<number>(256).fill(0);
  for (const [i, { id }] of rows.entries()) upTo[Number.parseInt(id.slice(0, 2), 16)] = i + 1;
  for (let i = 1; i < 256; i++) upTo[i] ||= upTo[i - 1] ?? 0;

  const index = Buffer.concat([
    INDEX_HEADER,
    words(upTo),
    Buffer.from(rows.map(({ id }) => id).join(""), "hex"),
    words(rows.map(({ crc }) => crc)),
    words(rows.map(({ offset }) => offset)),
    checksum,
  ]);
  return Buffer.concat([index, createHash("sha1").update(index).digest()]);
}

/** Stores many objects with two syncs, where loose files would take two for each. Returns the name that both files start with. */
export function writePack(fs: FileSystem, dir: string, objects: [ObjectId, GitObject][]): string {
  const rows: Row[] = [];
  let checksum: Buffer = Buffer.alloc(0);
  const stem = (): string => `pack-${checksum.toString("hex")}`;
  createAtomically(fs, dir, (fd) => {
    checksum = writeSlots(fs, fd, objects, rows);
    return `${stem()}.pack`;
  });
  // The index last: a pack without one is invisible.
  writeAtomically(fs, join(dir, `${stem()}.idx`), formatIndex(rows, checksum));
  return stem();
}
