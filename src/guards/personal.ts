// Headers are read line by line, not as YAML, so that a slip elsewhere in one cannot get a personal note shared.
import { isCode, readLines } from "../markdown/blocks.js";
import { findFrontmatter } from "../markdown/frontmatter.js";
import { withoutEnd } from "../markdown/lines.js";

/**
 * What a note says of itself. "personal" is tmem's own marker, and "private" says the same in other words. "doubtful":
 * something looks like the marker, but is mistyped or out of place.
 */
export type Marker = "personal" | "doubtful" | "private" | "feedback";

const QUOTE = `["'“”‘’]?`;
const KEYS = "type|shared?|private|personal|scope|visibility|privacy|sensitivity";
const MARKER_KEY = String.raw`${QUOTE}(?:metadata\.)?(?:is[_-]?)?(${KEYS})${QUOTE}\s*[:=：]`;
const MARKER_LINE = new RegExp(String.raw`^[\s\p{Cf}]*${MARKER_KEY}(.*)`, "iu");
const MARKER_IN_BRACES = new RegExp(String.raw`[{,]\s{0,99}${MARKER_KEY}\s{0,99}(\[[^\]]{0,200}|[^,}]{0,200})`, "giu");
const MAY_HAVE_MARKER = new RegExp(String.raw`(?:${KEYS})\W{0,3}[:=：]`, "i");
const FOR_ONE_PERSON = /^(?:user|personal|private|local|me|self)$/;
const KEY = /^["']?([^\s"':#{-][^"':]*)["']?\s*:(.*)/;
/** A line of a list or of a value that began above. */
const CONTINUATION = /^\s*-\s|^\s+[^:]*$|^\]/;
/** `---` as it is meant, half typed or autocorrected, and the delimiters of other kinds of header. */
const DELIMITER = /^[\s\p{Cf}]*(?:[-–—]+|\+\+\+|\.\.\.|\*{3,}|_{3,}|[{}])\s*$/u;
const FIELD_LIKE = /^(?:$|\s|-\s|\p{Cf}*["']?[\w-]+["']?\s*[:=：])/u;

/** What a quotation, a numbered listing or a comment puts around a header's line, and an editor that takes it for prose. */
const WRAPPING =
  /^(?:> ?)+|^ *\d+[\t→]|^#{1,6} |^<!-- ?|-->\s*$|^- (?=[\w-]+::)|(?<=\w:):|\*\*(?=\w)|(?<=[\w:])\*\*|\\(?=[-_[]|$)/g;
/** A header whose line breaks became spaces, or were written as `\n`. */
const FLATTENED = /^(?:-{3}(?: |\\n))?[\w-]+: \S/;
const PRIVATE_TAG = /<\/?private(?:\s[^<>]{0,99})?>/gi;

/** What one key and its value say, where the value may be a list. */
export function markerOfField(key: string, value: string): Marker | null {
  const items = value
    .toLowerCase()
    .replace(/(?:^|\s)#.*|(?:^|\s)(?:!!|&)\w+/gm, "")
    .split(/[\n,;|/()[\]{}>]/)
    .map((item) => item.replace(/^\s*-\s|["'“”‘’`]|\.\s*$/g, "").trim())
    .filter(Boolean);
  const isNo = items.some((item) => /^(?:false|no?|off|0)$/.test(item));
  const name = key.toLowerCase();
  const isYes = /^(?:true|y|yes|on|[\d.%]+)$/.test(items.join());
  if (name === "type" && items.includes("user")) return "personal";
  if (["type", "scope", "visibility", "privacy"].includes(name) && items.some((item) => FOR_ONE_PERSON.test(item)))
    return "private";
  if (name === "type") return items.includes("feedback") ? "feedback" : null;
  if (name === "private" || name === "personal") return isYes && !isNo ? "private" : null;
  if (name === "sensitivity") return Number(items[0]) >= 3 ? "private" : null;
  if (name === "shared") return isNo ? "doubtful" : null;
  if (name !== "share") return null;
  return isNo ? "personal" : isYes ? null : "doubtful";
}

/** The keys that may be markers, with their values: those at the top, and those under `metadata`. */
function* markerFields(lines: string[]): Generator<[key: string, value: string]> {
  let parent = "";
  for (const [i, line] of lines.entries()) {
    const [, key, rest = ""] = KEY.exec(line.slice(0, 2000)) ?? [];
    // Only a key whose value goes on below it has children. After any other, indentation is just a slip.
    const isTop = key !== undefined || parent === "";
    const [, name, value = ""] = (isTop || parent === "metadata" ? MARKER_LINE.exec(line.slice(0, 2000)) : null) ?? [];
    if (name) {
      const below = /^\s*(?:[|>[#].*)?$/.test(value) ? lines.slice(i + 1, i + 21) : [];
      const end = below.findIndex((next) => !CONTINUATION.test(next));
      yield [name, [value, ...(end < 0 ? below : below.slice(0, end))].join("\n")];
    }
    if (key !== undefined) parent = /^\s*(?:[|>{[#].*)?$/.test(rest) ? key.trim().toLowerCase() : "";
    if (parent === "metadata" || line.startsWith("{"))
      for (const [, inner = "", given = ""] of line.matchAll(MARKER_IN_BRACES)) yield [inner, given];
  }
}

function markersIn(lines: string[]): (Marker | null)[] {
  return Array.from(markerFields(lines), ([key, value]) => markerOfField(key, value));
}

/** The runs of lines, outside code, that look like keys and touch a delimiter or the top: headers that have slipped. */
function* strayHeaders(body: string): Generator<string[]> {
  // A model may wrap a whole note in a fence, which makes it no example.
  const unwrapped = body.replace(/^\s*(?:```|~~~).*(?=\r?\n---)/, "");
  let run: string[] = [];
  let [touches, isTop] = [true, true];
  for (const line of readLines(unwrapped, "")) {
    const text = withoutEnd(line.text).replace(WRAPPING, "");
    const isDelimiter = !isCode(line) && DELIMITER.test(text);
    if (isTop && !isCode(line) && FLATTENED.test(text)) yield text.split(/\\n| (?=[\w-]+: |-{3})/);
    isTop &&= isDelimiter || text.trim() === "";
    if (!isDelimiter && !isCode(line) && FIELD_LIKE.test(text)) run.push(text);
    else {
      if (touches || isDelimiter) yield run;
      [run, touches] = [[], isDelimiter];
    }
  }
  if (touches) yield run;
}

export function readMarker(note: string): Marker | null {
  // UTF-16 that has lost its BOM is read with a NUL beside each letter.
  const text = note.replaceAll("\0", "");
  if (!MAY_HAVE_MARKER.test(text)) return null;
  const { yaml, body } = findFrontmatter(text);
  const markers = markersIn(yaml.split(/\r\n?|\n/));
  for (const header of MAY_HAVE_MARKER.test(body) ? strayHeaders(body) : [])
    for (const marker of markersIn(header))
      if (marker !== "doubtful") markers.push(marker === "personal" ? "doubtful" : marker);
  return (["personal", "doubtful", "private", "feedback"] as const).find((marker) => markers.includes(marker)) ?? null;
}

/** Whether an entry's frontmatter says `type: user` or `share: false`, at the top or under `metadata`. */
export function isPersonal(text: string): boolean {
  return readMarker(text) === "personal";
}

/**
 * The lines, counted from 0, from each `<private>` tag to its closing tag or else to the end. In code, only tags with
 * words between them count: one that stands alone, or a pair around dots, is the tag being spoken of.
 */
export function privateLines(text: string): Set<number> {
  const found = new Set<number>();
  const lines = /<private\b/i.test(text) ? readLines(text) : [];
  const tagsIn = (piece: string): string[] => piece.match(PRIVATE_TAG) ?? [];
  let [isOpen, isMeant] = [false, true];
  for (const [i, line] of lines.entries()) {
    if (line.kind === "fence") {
      let [block, next] = ["", i + 1];
      while (lines[next]?.kind === "code") block += lines[next++]?.text;
      isMeant = enclosesWords(block);
    }
    const tags = isCode(line)
      ? tagsIn(isMeant ? line.text : "")
      : tagsIn(line.text.replace(/`[^`]{0,200}`/g, (span) => (enclosesWords(span) ? span : "")));
    if (isOpen || tags.some((tag) => tag[1] !== "/")) found.add(i);
    if (tags.length > 0) isOpen = tags.at(-1)?.[1] !== "/";
  }
  return found;
}

/** The text with what stands in `<private>` tags as paragraphs of their own. Empty if it has no such tags. */
export function withTaggedApart(text: string): string {
  const apart = text.replace(PRIVATE_TAG, "\n\n");
  return apart === text ? "" : apart;
}

function enclosesWords(code: string): boolean {
  const tags = [...code.matchAll(PRIVATE_TAG)];
  return tags.some(({ 0: tag, index }, i) => {
    const next = tags[i + 1];
    return tag[1] !== "/" && next?.[0][1] === "/" && /[\p{L}\p{N}]/u.test(code.slice(index + tag.length, next.index));
  });
}

/** As in `CLAUDE.local.md`. */
export function hasLocalName(path: string): boolean {
  return /\.local\.[a-z]+$/i.test(path);
}
