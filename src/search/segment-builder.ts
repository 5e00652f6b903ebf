import { crc32 } from "node:zlib";
import type { ObjectId } from "../model/objects.js";
import { CARD_FIELDS } from "./card.js";
import type { ParsedNote } from "./parsed-note.js";
import { bucketOf, type Header, IS_SUMMARY, LONGEST_ROW, SIGNATURE } from "./segment.js";
import { searchWords, stem } from "./terms.js";

/** Opening a note costs as much as this many bytes of it. */
const NOTE_WEIGHT = 400;
/** Bounds the memory that building takes and the work that a kill loses, and keeps a note's number under 16 bits. */
export const HEAVIEST = 4 << 20;
/** A posting has 24 bits for its row. */
const MOST_PASSAGES = 1 << 22;
const TERMS_PER_BUCKET = 8;

const bytesOf = (words: number[] | Uint32Array): Buffer => Buffer.from(Uint32Array.from(words).buffer);

function encodeBucket(terms: [string, number[]][]): Buffer {
  const text = Buffer.from(terms.map(([term]) => term).join(" "));
  const ends = 1 + Math.ceil(text.length / 4);
  const words = new Uint32Array(terms.reduce((size, [, list]) => size + 1 + list.length, ends));
  const bytes = Buffer.from(words.buffer);
  words[0] = text.copy(bytes, 4);
  let end = 0;
  for (const [i, [, list]] of terms.entries()) {
    words.set(list, ends + terms.length + end);
    end += list.length;
    words[ends + i] = end;
  }
  return bytes;
}

/** Writes the format that segment.ts describes. */
export class SegmentBuilder {
  weight = 0;
  private readonly names: string[] = [];
  private readonly notes: { first: number; length: number; isFact: boolean }[] = [];
  private readonly rows: number[] = [];
  private readonly columns = Object.entries(CARD_FIELDS).map(([name, read]) => ({
    name,
    read,
    values: [] as unknown[],
  }));
  private readonly byTerm = new Map<string, number[]>();
  /** The same lists, so that a word is stemmed once. */
  private readonly byWord = new Map<string, number[]>();

  /** A segment that is not stored needs no cards: its notes are at hand. */
  constructor(private readonly hasCards: boolean) {}

  get isFull(): boolean {
    return this.weight >= HEAVIEST;
  }

  add(note: ParsedNote, version: ObjectId): void {
    const { title, passages } = note.searchable;
    const first = this.rows.length;
    let length = this.addRow(title(), 0);
    for (const { text, setting, isSummary } of passages.slice(0, MOST_PASSAGES))
      length += this.addRow(`${text} ${setting}`, isSummary ? IS_SUMMARY : 0);
    this.notes.push({ first, length, isFact: note.fact !== undefined });
    this.names.push(version + note.path);
    if (this.hasCards) for (const { read, values } of this.columns) values.push(read(note));
    this.weight += NOTE_WEIGHT + note.text.length;
  }

  encode(): Buffer {
    const buckets = Array.from(
      { length: 1 + Math.floor(this.byTerm.size / TERMS_PER_BUCKET) },
      (): [string, number[]][] => [],
    );
    for (const entry of this.byTerm) buckets[bucketOf(entry[0], buckets.length)]?.push(entry);
    const encoded = buckets.map((terms) => (terms.length > 0 ? encodeBucket(terms) : Buffer.alloc(0)));
    let offset = 0;
    const extentOf = (bytes: Buffer): [number, number, number] => {
      offset += bytes.length;
      return [offset - bytes.length, bytes.length, crc32(bytes)];
    };
    const directory = encoded.flatMap(extentOf);
    const sections: [string, Buffer][] = [
      ["names", Buffer.from(this.names.join("\0"))],
      ["firstRows", bytesOf([...this.notes.map(({ first }) => first), this.rows.length])],
      ["lengths", bytesOf(this.notes.map(({ length }) => length))],
      ["isFact", bytesOf(this.notes.map(({ isFact }) => Number(isFact)))],
      ["rows", bytesOf(this.rows)],
      ...this.columns.map(({ name, values }): [string, Buffer] => [
        `card.${name}`,
        Buffer.from(JSON.stringify(values)),
      ]),
      ["directory", bytesOf(directory)],
      ["buckets", Buffer.concat(encoded)],
    ];
    offset = 0;
    const extents = Object.fromEntries(sections.map(([name, bytes]) => [name, extentOf(bytes)]));
    const header: Header = { signature: SIGNATURE, weight: this.weight, sections: extents };
    const json = Buffer.from(JSON.stringify(header));
    return Buffer.concat([bytesOf([json.length, crc32(json)]), json, ...sections.map(([, bytes]) => bytes)]);
  }

  /** Returns its length in terms. */
  private addRow(text: string, flags: number): number {
    const [row, words] = [this.rows.length, searchWords(text)];
    for (const word of words) {
      const list = this.byWord.get(word) ?? this.listFor(word);
      const last = list.length === 0 ? -1 : (list[list.length - 1] as number);
      if (last >> 8 !== row) list.push((row << 8) | 1);
      else if ((last & 0xff) < 0xff) list[list.length - 1] = last + 1;
    }
    this.rows.push((this.names.length << 16) | flags | Math.min(words.length, LONGEST_ROW));
    return words.length;
  }

  private listFor(word: string): number[] {
    const term = stem(word);
    const list = this.byTerm.get(term) ?? [];
    this.byTerm.set(term, list);
    this.byWord.set(word, list);
    return list;
  }
}
