import { isUtf8 } from "node:buffer";
import { TmemError } from "./errors.js";

/** How a file spells its text. Anything that is neither UTF-8 nor UTF-16 with a BOM is read as Latin-1, which keeps every byte. */
export interface Encoding {
  charset: "utf8" | "utf16le" | "utf16be" | "latin1";
  bom: boolean;
  /** For a file that is not Unicode: its text as it was read, which is all that is known of how it spells anything. */
  original?: string;
}

export const UTF8: Encoding = { charset: "utf8", bom: false };

export const BOM = "\uFEFF";
/** One stray byte makes a UTF-8 file read as Latin-1, and its BOM must not then hide its frontmatter. */
const BOM_IN_LATIN1 = "\xef\xbb\xbf";

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function charsetOf(bytes: Buffer): Encoding["charset"] {
  if (bytes.length % 2 === 0 && bytes[0] === 0xff && bytes[1] === 0xfe) return "utf16le";
  if (bytes.length % 2 === 0 && bytes[0] === 0xfe && bytes[1] === 0xff) return "utf16be";
  return isUtf8(bytes) ? "utf8" : "latin1";
}

/** The text without its BOM. `encode` gives the same bytes back. */
export function decode(input: Uint8Array): { text: string; encoding: Encoding } {
  const bytes = asBuffer(input);
  const charset = charsetOf(bytes);
  const raw = charset === "utf16be" ? Buffer.from(bytes).swap16().toString("utf16le") : bytes.toString(charset);
  const mark = charset === "latin1" ? BOM_IN_LATIN1 : BOM;
  const bom = raw.startsWith(mark);
  const text = bom ? raw.slice(mark.length) : raw;
  return { text, encoding: { charset, bom, ...(charset === "latin1" && { original: text }) } };
}

export function isAscii(text: string): boolean {
  return !/[\x80-\uffff]/.test(text);
}

/** The ASCII characters in it are those that can be the later bytes of a character, as in Shift JIS and GB 18030. */
const WORD = /[\d@-~\x80-\uffff]+/g;

/**
 * A file that is not Unicode may be in any encoding, so tmem cannot spell a new word in it. It can hold ASCII, and the
 * words that it had.
 */
export function canEncode(text: string, { charset, original }: Encoding): boolean {
  if (charset !== "latin1") return true;
  if (original === undefined) return !/[\u0100-\uffff]/.test(text);
  const known = new Set(original.match(WORD));
  return (text.match(WORD) ?? []).every((word) => isAscii(word) || known.has(word));
}

/** A text as a Latin-1 file would hold it without a byte changing. UTF-16 has no such form, and becomes UTF-8. */
export function asLatin1({ text, encoding }: { text: string; encoding: Encoding }): string {
  return encoding.charset === "latin1" ? text : Buffer.from(text).toString("latin1");
}

/** Refuses a text that the file cannot hold, unless it keeps none of the file's doubtful bytes, and so can be UTF-8. */
export function encode(text: string, encoding: Encoding): Buffer {
  const { charset, bom, original = text } = encoding;
  if (canEncode(text, encoding)) {
    const raw = (bom ? (charset === "latin1" ? BOM_IN_LATIN1 : BOM) : "") + text;
    return charset === "utf16be" ? Buffer.from(raw, "utf16le").swap16() : Buffer.from(raw, charset);
  }
  const doubtful = new Set(original.match(/[\x80-\xff]/g));
  if (![...doubtful].some((byte) => text.includes(byte))) return encode(text, { charset: "utf8", bom });
  throw new TmemError("encoding", "The file is not valid UTF-8, so only ASCII can be added to it.", {
    hint: "Nothing was written. Write the new text in ASCII, or have a person save the file as UTF-8 first.",
  });
}

/** Input that is read once and not written back, such as a batch, where a guess would be stored as if it were right. */
export function unicodeTextOf(bytes: Uint8Array, name: string): string {
  const { text, encoding } = decode(bytes);
  if (encoding.charset !== "latin1" && !text.includes("\0")) return text;
  throw new TmemError("encoding", `${name} is not UTF-8 text.`, {
    hint: "Save it with the encoding UTF-8, and try again.",
  });
}

export function textOf(bytes: Uint8Array): string {
  return decode(bytes).text;
}

/** Two files as one. A program that meant to append, and found no file, has begun its own with a BOM. */
export function concatFiles(first: Buffer, second: Buffer): Buffer {
  const { text, encoding } = decode(second);
  const isAlike = first.length > 0 && decode(first).encoding.charset === encoding.charset;
  return Buffer.concat([first, isAlike ? encode(text, { charset: encoding.charset, bom: false }) : second]);
}

/** A file with its text edited, in its own encoding. The same bytes if the text is the same. */
export function withText(bytes: Buffer, edit: (text: string) => string): Buffer {
  const { text, encoding } = decode(bytes);
  const edited = edit(text);
  return edited === text ? bytes : encode(edited, encoding);
}
