// A segment is the index of some notes, and never changes. It is read by position, so a query reads only the words that
// it asks for, and every piece that is read has a checksum.
//
// A *row* is a note's title or one of its passages. The file holds the header's size and checksum, the header as JSON,
// and the sections that it names:
//   names      each note's version and path, divided by NUL
//   firstRows  each note's first row, which is its title, and then the number of rows
//   lengths    each note's length in terms
//   isFact     a 1 for each fact
//   rows       for each row: its note's number << 16, IS_SUMMARY, and its length in terms
//   card.*     a JSON array for each field of the card
//   directory  for each bucket: its start in `buckets`, its size and its checksum
//   buckets    for the terms whose family hashes there: the size of their text, that text, the end of each one's
//              postings, and the postings. A posting is a row << 8, and how often the row has the term.
import { crc32 } from "node:zlib";
import { BoundedCache } from "../git/bounded-cache.js";
import { CARD_FIELDS, type CardField } from "./card.js";
import { familyOf } from "./terms.js";

/** Raise this whenever a text can give other terms, passages or cards. */
const VERSION = 5;
export const SIGNATURE = [VERSION, ...Object.keys(CARD_FIELDS)].join(" ");

export const IS_SUMMARY = 0x8000;
export const LONGEST_ROW = 0x7fff;
const VERSION_LENGTH = 40;

/** Where it starts after the header, its size and its checksum. */
export type Extent = [start: number, size: number, checksum: number];

export interface Header {
  signature: string;
  /** The work that it took to build, in bytes of text. */
  weight: number;
  sections: Record<string, Extent>;
}

/** The segment is cut short, changed, gone or from another version. Its notes are indexed again. */
export class UnusableSegment extends Error {
  constructor(readonly segment: string) {
    super(`The index segment ${segment} cannot be used.`);
  }
}

export function bucketOf(term: string, buckets: number): number {
  const family = familyOf(term);
  let hash = 0x811c9dc5;
  for (let at = 0; at < family.length; at++) hash = Math.imul(hash ^ family.charCodeAt(at), 0x01000193);
  return (hash >>> 0) % buckets;
}

function wordsIn(bytes: Buffer): Uint32Array {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Uint32Array(aligned.buffer, aligned.byteOffset, bytes.length >>> 2);
}

interface Bucket {
  terms: string[];
  /** Where each term's postings end. */
  ends: Uint32Array;
  postings: Uint32Array;
}

function decodeBucket(bytes: Buffer): Bucket {
  const words = wordsIn(bytes);
  const [textSize = 0] = words;
  const terms = textSize === 0 ? [] : bytes.toString("utf8", 4, 4 + textSize).split(" ");
  const ends = words.subarray(1 + Math.ceil(textSize / 4));
  return { terms, ends, postings: ends.subarray(terms.length) };
}

export class Segment {
  readonly weight: number;
  /** Each note's version, followed by its path. */
  readonly names: string[];
  readonly firstRows: Uint32Array;
  readonly lengths: Uint32Array;
  readonly isFact: Uint32Array;
  readonly rows: Uint32Array;
  private readonly sections: Header["sections"];
  private readonly start: number;
  private readonly columns = new Map<CardField, unknown[]>();
  /** A server is asked for the same words again and again. */
  private readonly buckets = new BoundedCache<number, Bucket>(1 << 20, ({ ends }) => ends.byteLength + 500);
  private directory: Uint32Array | undefined;

  /** `read` gives fewer bytes, or none, where the file has no more. */
  constructor(
    readonly name: string,
    private readonly read: (position: number, length: number) => Buffer | undefined,
  ) {
    const [size = 0, checksum = 0] = wordsIn(read(0, 8) ?? Buffer.alloc(0));
    if (size === 0 || size > 1 << 16) throw new UnusableSegment(name);
    const header: Header = JSON.parse(this.checked(8, size, checksum).toString());
    if (header.signature !== SIGNATURE) throw new UnusableSegment(name);
    [this.sections, this.weight, this.start] = [header.sections, header.weight, 8 + size];
    this.names = this.section("names").toString().split("\0");
    this.firstRows = wordsIn(this.section("firstRows"));
    this.lengths = wordsIn(this.section("lengths"));
    this.isFact = wordsIn(this.section("isFact"));
    this.rows = wordsIn(this.section("rows"));
  }

  pathAt(note: number): string {
    return (this.names[note] as string).slice(VERSION_LENGTH);
  }

  versionAt(note: number): string {
    return (this.names[note] as string).slice(0, VERSION_LENGTH);
  }

  /** Empty in a segment that is not stored. */
  column(field: CardField): unknown[] {
    let values = this.columns.get(field);
    if (!values) {
      values = JSON.parse(this.section(`card.${field}`).toString()) as unknown[];
      this.columns.set(field, values);
    }
    return values;
  }

  /** The postings of the terms that `picks` chooses, among those that may be of this term's family. */
  postings(term: string, picks: (other: string) => boolean): [string, Uint32Array][] {
    const { terms, ends, postings } = this.bucketOf(term);
    const found: [string, Uint32Array][] = [];
    for (const [i, other] of terms.entries())
      if (picks(other)) found.push([other, postings.subarray(i === 0 ? 0 : ends[i - 1], ends[i])]);
    return found;
  }

  private bucketOf(term: string): Bucket {
    this.directory ??= wordsIn(this.section("directory"));
    const at = 3 * bucketOf(term, this.directory.length / 3);
    const known = this.buckets.get(at);
    if (known) return known;
    const [start = 0, size = 0, checksum = 0] = this.directory.subarray(at, at + 3);
    const position = this.start + (this.sections.buckets as Extent)[0] + start;
    return this.buckets.add(at, decodeBucket(this.checked(position, size, checksum)));
  }

  private section(name: string): Buffer {
    const [start, size, checksum] = this.sections[name] as Extent;
    return this.checked(this.start + start, size, checksum);
  }

  private checked(position: number, size: number, checksum: number): Buffer {
    const bytes = this.read(position, size);
    if (bytes?.length !== size || crc32(bytes) !== checksum) throw new UnusableSegment(this.name);
    return bytes;
  }
}
