import { BOM } from "../../core/encoding.js";
import { splitLines, withoutBom, withoutEnd } from "../../markdown/lines.js";
import { survivors } from "./diff.js";
import { type MergeChunk, mapVersions, pick, type VersionName, type Versions } from "./types.js";

/** A text split into what it says and how it is spelt. */
interface Spelt {
  /** No BOM, and "\n" after every line. */
  plain: string;
  bom: boolean;
  finalNewline: boolean;
  /** The ending of each line that has one. */
  endings: string[];
}

export function unspell(text: string): Spelt {
  const lines = splitLines(withoutBom(text));
  const endings = lines.map((line) => line.slice(withoutEnd(line).length)).filter(Boolean);
  const plain = lines.map((line) => `${withoutEnd(line)}\n`).join("");
  return { plain, bom: text.startsWith(BOM), finalNewline: endings.length === lines.length, endings };
}

const MIXED = "mixed";

function styleOf({ endings }: Spelt): string | undefined {
  return endings.every((ending) => ending === endings[0]) ? endings[0] : MIXED;
}

/** The one line ending of the result, or MIXED when each line must keep its own. */
function mergedStyle(versions: Versions<Spelt>): string {
  const { base, ours = base, theirs = base } = mapVersions(versions, styleOf);
  if (base === undefined && (ours === MIXED || theirs === MIXED)) return MIXED;
  if (base === undefined) return ours && theirs && ours !== theirs ? "\n" : (ours ?? theirs ?? "\n");
  // Of two new styles, one ending throughout beats a mixture, and LF beats the others.
  return pick({ base, ours, theirs }) ?? ["\n", "\r\n"].find((style) => style === ours || style === theirs) ?? "\r";
}

/** Gives each line the ending that it has in the versions that hold it; a merged line follows the one above. */
function endingsFor(lines: string[], versions: Versions<Spelt>): string[] {
  const found = mapVersions(versions, ({ plain, endings }) =>
    survivors(lines, splitLines(plain)).map((i) => endings[i ?? -1]),
  );
  let ending = versions.base.endings[0] ?? "\n";
  return lines.map((_, i) => {
    const { base, ours = base, theirs = base } = mapVersions(found, (endings) => endings[i]);
    ending = pick({ base, ours, theirs }) ?? ending;
    return ending;
  });
}

const mapTexts = (chunk: MergeChunk, view: (text: string, version: VersionName) => string): MergeChunk =>
  chunk.kind === "agreed"
    ? { kind: "agreed", text: view(chunk.text, "ours") }
    : {
        ...chunk,
        base: view(chunk.base, "base"),
        ours: view(chunk.ours, "ours"),
        theirs: view(chunk.theirs, "theirs"),
      };

function withEndings(chunks: MergeChunk[], versions: Versions<Spelt>): MergeChunk[] {
  const style = mergedStyle(versions);
  if (style === "\n") return chunks;
  if (style !== MIXED) return chunks.map((chunk) => mapTexts(chunk, (text) => text.replaceAll("\n", style)));

  const readAs = (version: VersionName) => {
    const texts = chunks.map((chunk) => (chunk.kind === "agreed" ? chunk.text : chunk[version]));
    const endings = endingsFor(splitLines(texts.join("")), versions).values();
    return texts.map((text) => text.replace(/\n/g, () => endings.next().value ?? "\n"));
  };
  const ours = readAs("ours");
  const clean = chunks.every(({ kind }) => kind === "agreed");
  const spelt = clean ? { base: ours, ours, theirs: ours } : { base: readAs("base"), ours, theirs: readAs("theirs") };
  return chunks.map((chunk, i) => mapTexts(chunk, (text, version) => spelt[version][i] ?? text));
}

/** Spells plain chunks in the conventions of the side that changed them. */
export function respell(chunks: MergeChunk[], versions: Versions<Spelt>): MergeChunk[] {
  const spelt = withEndings(chunks, versions).slice();
  const last = spelt.at(-1);
  const isEnded = pick(mapVersions(versions, ({ finalNewline }) => finalNewline));
  if (last && !isEnded) spelt[spelt.length - 1] = mapTexts(last, withoutEnd);
  if (!pick(mapVersions(versions, ({ bom }) => bom))) return spelt;
  const [first, ...rest] = spelt;
  return first?.kind === "agreed"
    ? [{ ...first, text: BOM + first.text }, ...rest]
    : [{ kind: "agreed", text: BOM }, ...spelt];
}
