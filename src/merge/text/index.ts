import { asBuffer, asLatin1, canEncode, decode, type Encoding, encode, UTF8 } from "../../core/encoding.js";
import { headOf } from "../../markdown/frontmatter.js";
import { toChunks } from "./chunks.js";
import { respell, unspell } from "./conventions.js";
import { readAlike } from "./encodings.js";
import { mergeFrontmatter } from "./frontmatter.js";
import { type Document, parseDocument } from "./lines.js";
import { withMarkers } from "./markers.js";
import { mergeLines } from "./merge-lines.js";
import { followMoves } from "./moves.js";
import { review } from "./review.js";
import { DEFAULT_STAMP_KEYS, stampMatcher } from "./stamps.js";
import { decide } from "./take.js";
import {
  type MergeChunk,
  type MergeOptions,
  type MergeResult,
  mapVersions,
  pick,
  SIDES,
  type Versions,
} from "./types.js";

export { hasMarkers, withMarkers } from "./markers.js";
export { DEFAULT_STAMP_KEYS } from "./stamps.js";
export type { MergeChunk, MergeOptions, MergeResult, Versions } from "./types.js";

const swapped = <V extends Versions<unknown>>(v: V): V => ({ ...v, ours: v.theirs, theirs: v.ours });

/** A side that lost its frontmatter may still have those lines, as body. They can only be compared if all read so. */
function parseAlike(texts: Versions<string>): Versions<Document> {
  const heads = mapVersions(texts, headOf);
  const lost = heads.base !== "" && SIDES.some((side) => heads[side] === "");
  return mapVersions(texts, (text) => (lost ? parseDocument(text, "") : parseDocument(text)));
}

function mergePlain(texts: Versions<string>, stampKeys: readonly string[]): MergeChunk[] {
  const same = pick(texts);
  if (same !== undefined) return [{ kind: "agreed", text: same }];

  // Ties go to "ours", so the sides are named by their content: every clone then breaks each tie the same way.
  const inOrder = texts.ours < texts.theirs;
  const documents = parseAlike(inOrder ? texts : swapped(texts));
  const bodies = followMoves(mapVersions(documents, ({ body }) => body));
  const pieces = [
    ...mergeFrontmatter(
      mapVersions(documents, ({ head }) => head),
      stampMatcher(stampKeys),
    ),
    ...review(mergeLines(bodies), bodies),
  ];
  return toChunks(inOrder ? pieces : pieces.map(swapped), documents);
}

function mergeChunks(versions: Versions<string>, stampKeys: readonly string[]): MergeChunk[] {
  const same = pick(versions);
  if (same !== undefined) return [{ kind: "agreed", text: same }];
  const { base, ours, theirs } = versions;
  if ([base, ours, theirs].some((text) => text.includes("\0")))
    return [{ kind: "disputed", base, ours, theirs, line: 1 }];
  const spelt = mapVersions(versions, unspell);
  return respell(
    mergePlain(
      mapVersions(spelt, ({ plain }) => plain),
      stampKeys,
    ),
    spelt,
  );
}

/** Merges two edits of one Markdown text. Swapping the sides changes neither the verdict nor a clean result. */
export function mergeText(versions: Versions<string>, options: MergeOptions = {}): MergeResult {
  const chunks = mergeChunks(versions, options.stampKeys ?? DEFAULT_STAMP_KEYS);
  return { clean: chunks.every(({ kind }) => kind === "agreed"), text: decide(chunks, options.take ?? "ours"), chunks };
}

/**
 * `mergeText` for files. The result has the encoding of the side that changed it; `text` and `chunks` are in that
 * `encoding`, with no BOM. `reason` is set when the encodings stand in the way.
 */
export function mergeBytes(
  versions: Versions<Uint8Array>,
  options: MergeOptions = {},
): MergeResult & { bytes: Uint8Array; encoding: Encoding; reason?: string } {
  const whole = pick(mapVersions(versions, (bytes) => asBuffer(bytes).toString("latin1")));
  if (whole !== undefined) {
    const bytes = Buffer.from(whole, "latin1");
    const { text, encoding } = decode(bytes);
    return { clean: true, text, chunks: [{ kind: "agreed", text }], bytes, encoding };
  }
  const { texts, encoding, clash } = readAlike(versions);
  const isBinary = Object.values(texts).some((text) => text.includes("\0"));
  const result = clash || isBinary ? undefined : mergeText(texts, options);
  if (result && canEncode(result.text, encoding)) return { ...result, bytes: encode(result.text, encoding), encoding };

  const { take = "ours" } = options;
  const chunks: MergeChunk[] = [{ kind: "disputed", ...texts, line: 1 }];
  const text = decide(chunks, take);
  const bytes = take === "both" ? encode(text, encoding) : versions[take];
  return { clean: false, chunks, text, bytes, encoding, reason: clash ?? (result && "it is not valid UTF-8") };
}

/** The file with markers around each dispute. A label is UTF-8 even among bytes that are not, since it is deleted with its marker. */
export function markedBytes(
  result: MergeResult & { encoding: Encoding },
  labels: Versions<string>,
): { bytes: Buffer; markerSize: number } {
  const { charset, bom } = result.encoding;
  const spelt = mapVersions(labels, (text) => (charset === "latin1" ? asLatin1({ text, encoding: UTF8 }) : text));
  const { text, markerSize } = withMarkers(result, spelt);
  return { bytes: encode(text, { charset, bom }), markerSize };
}
