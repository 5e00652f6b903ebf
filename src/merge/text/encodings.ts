// A file that is not Unicode could be in any encoding, so it is never converted: it is merged as bytes, or not at all.

import { asLatin1, decode, type Encoding, isAscii } from "../../core/encoding.js";
import { mapVersions, pick, SIDES, type Versions } from "./types.js";

/** Three versions, read so that they can be compared and written back. */
export interface Alike {
  texts: Versions<string>;
  encoding: Encoding;
  /** Set when only one side is Unicode, and names the encodings. ASCII goes with either. */
  clash?: string;
}

const isWide = ({ charset }: Encoding): boolean => charset.startsWith("utf16");

export function readAlike(versions: Versions<Uint8Array>): Alike {
  const files = mapVersions(versions, decode);
  const bom = pick(mapVersions(files, ({ encoding }) => encoding.bom && !isWide(encoding))) ?? false;
  const unicode = SIDES.map((side) => files[side]).filter(({ encoding }) => encoding.charset !== "latin1");
  if (unicode.length === 2) {
    // Of two different new forms of Unicode, UTF-8 is the one that agents read.
    const charset = pick(mapVersions(files, ({ encoding }) => encoding.charset)) ?? "utf8";
    return { texts: mapVersions(files, ({ text }) => text), encoding: { charset, bom: charset !== "utf8" || bom } };
  }
  const texts = mapVersions(files, asLatin1);
  const other = unicode.find(({ text, encoding }) => isWide(encoding) || !isAscii(text));
  return {
    texts,
    encoding: { charset: "latin1", bom, original: Object.values(texts).join("\n") },
    clash: other && `one side is ${isWide(other.encoding) ? "UTF-16" : "UTF-8"}, and the other is not valid UTF-8`,
  };
}
