// A MEMORY.md lists the team's notes and one person's side by side, so it alone is shared in part.
import { asLatin1, decode, type Encoding, encode } from "../../core/encoding.js";
import type { HomeCause } from "../../core/types.generated.js";
import { privateLines } from "../../guards/personal.js";
import { type MarkdownLine, readLines } from "../../markdown/blocks.js";
import { joinLines, splitLines, withoutEnd } from "../../markdown/lines.js";
import { linkedPaths } from "../../markdown/links.js";
import { leadingName, type Mention, mentionSpans, nameKey } from "../../markdown/mentions.js";
import { type KeptLine, reinsert } from "../../merge/kept-lines.js";
import type { Version } from "../../model/objects.js";
import type { Session } from "../session.js";
import type { HomeText } from "./home-text.js";
import type { NamedNotes } from "./named-notes.js";

/** A blank line has no cause: it only keeps others in one piece. */
export type HomeLine = KeptLine & { cause?: HomeCause };

export interface KeptPart {
  raw: Buffer;
  personal: false;
  shared: Buffer;
  kept: HomeLine[];
}

interface Index {
  session: Session;
  notes: NamedNotes;
  homeText: HomeText;
  path: string;
  /** Its shared version so far. */
  last: Version;
}

/** "released": a passage tells of a note that is being shared, and goes with it. */
type Verdict = HomeCause | "released" | undefined;

const withoutTargets = (line: string): string => line.replace(/\]\([^)\n]{0,1000}\)/g, "]()").trim();

function byName({ notes, path }: Index, mentions: Mention[]): Verdict {
  for (const mention of mentions) {
    const from = notes.noteNamed(path, mention, ["personal", "home", "unseen"]);
    if (from !== undefined) return { reason: "link", from };
  }
  return mentions.some((mention) => notes.noteNamed(path, mention, ["released"])) ? "released" : undefined;
}

/** An agent writes the index line first, and until the note follows nothing says whether it is personal. */
function missingNote({ session, notes, path }: Index, { kind, text }: MarkdownLine): string | undefined {
  if (kind !== "item" && kind !== "row") return undefined;
  const name = leadingName(text);
  const isMissing = (link: string): boolean =>
    session.folder.covers(link) && notes.kindOf(link) === "missing" && !notes.hasMoved(path, link);
  return linkedPaths(path, text.trimStart()).find(isMissing) ?? (name && notes.missingNote(path, name));
}

/** An index is judged line by line, and a line of a pasted paragraph may be too short to be known by itself. */
function pastedLines({ homeText, path, last }: Index, lines: MarkdownLine[]): Map<string, string> {
  const isOpen = ({ kind, text }: MarkdownLine): boolean =>
    kind !== "fence" && (homeText.causeOfLine(path, text)?.reason ?? "copied") === "copied";
  return homeText.piecesAmong(
    lines.filter(isOpen).map(({ text }) => text),
    last,
  );
}

/** Why the new lines of a passage stay home, if not for a note that they name or stand under. The cheap tests come first. */
function byText(
  index: Index,
  lines: MarkdownLine[],
  isReleased: boolean,
  pastedFrom: (line: MarkdownLine) => string | undefined,
): HomeCause | undefined {
  const { session, notes, homeText, path, last } = index;
  const { sharing } = session.keptNotes;
  const own = lines.map(({ text }) => homeText.causeOfLine(path, text)).find(Boolean);
  const passage = lines.map(({ text }) => text.trimStart()).join("");
  // Lines from before setup are shared in bulk, and one of them may repeat a personal note.
  const personal = sharing.has(path) ? homeText.personal.sourceOf(passage, last)?.path : undefined;
  if (personal !== undefined && personal !== path && !sharing.has(personal))
    return { reason: "copied", from: personal };
  // A copy goes when its original does, so it is judged again while anything is being shared.
  if (own && !isReleased && (sharing.size === 0 || own.reason !== "copied" || own.from === path)) return own;
  const missing = notes.isPast ? undefined : missingNote(index, lines[0] as MarkdownLine);
  if (missing !== undefined) return { reason: "pending", from: missing };
  const edited = isReleased ? undefined : homeText.editedLine(path, passage, last);
  if (edited) return edited.reason === "earlier" ? edited : { reason: "copied", from: path };
  const from = homeText.sourceOf(passage, last)?.path ?? lines.map(pastedFrom).find(Boolean);
  return from === undefined || (isReleased && (from === path || sharing.has(from)))
    ? undefined
    : { reason: "copied", from };
}

/**
 * The shared lines that are no longer in the file, by the notes that they name and by their words, since a note may
 * have moved. The team keeps such a line.
 */
function replacedLines(path: string, lastText: string, now: MarkdownLine[]): Map<string, string> {
  const [old, present] = [readLines(lastText), new Set(now.map(({ text }) => withoutEnd(text)))];
  const passages = mentionSpans(path, old, ({ text }) => !present.has(withoutEnd(text)));
  return new Map(
    passages.flatMap(({ start, mentions }) => {
      const text = old[start]?.text ?? "";
      return mentions.flatMap(({ name }) => [nameKey(name), withoutTargets(text)]).map((key) => [key, text]);
    }),
  );
}

/** For each line, why it stays home. `summaryOf` is the note that a passage's first line names. */
function* judgeLines(
  index: Index,
  lines: MarkdownLine[],
  isNew: (line: MarkdownLine) => boolean,
): Generator<{ line: MarkdownLine; cause?: HomeCause; summaryOf?: string }> {
  const tagged = privateLines(lines.map(({ text }) => text).join(""));
  const isPicked = index.session.keptNotes.sharing.get(index.path);
  let pasted: Map<string, string> | undefined;
  const pastedFrom = ({ text }: MarkdownLine): string | undefined => {
    pasted ??= pastedLines(index, lines.filter(isNew));
    return pasted.get(text);
  };
  /** The last passage that named a note, for as long as lines are indented under it. */
  let parent: { indent: number; verdict: Verdict } | undefined;
  /** The last heading that did, for as long as lines stand under it. */
  let section: { level: number; verdict: Verdict } | undefined;
  for (const { start, lines: own, mentions } of mentionSpans(index.path, lines, isNew)) {
    const [first, fresh] = [own[0], own.filter(isNew)];
    const indent = first.text.search(/\S/);
    if (parent && first.kind !== "blank" && indent <= parent.indent) parent = undefined;
    if (section && first.kind === "heading" && first.level <= section.level) section = undefined;
    const named = byName(index, mentions);
    // An item with a link of its own tells of that, wherever it is filed.
    let verdict =
      named ?? (first.kind === "item" && first.text.includes("](") ? undefined : (parent ?? section)?.verdict);
    if (named && first.level > 1) section ??= { level: first.level, verdict: named };
    if (typeof verdict !== "object" && fresh.length > 0) {
      const isTagged = own.some((_, i) => tagged.has(start + i));
      const cause: HomeCause | undefined = isTagged
        ? { reason: "private" }
        : byText(index, fresh, verdict === "released", pastedFrom);
      verdict = cause && !own.some((_, i) => isPicked?.(start + i + 1, cause)) ? cause : undefined;
    }
    const cause = typeof verdict === "object" ? verdict : undefined;
    const isSummary = cause?.reason === "pending" || (cause?.reason === "link" && cause === named);
    if (isSummary || named) parent ??= { indent, verdict: cause ?? named };
    for (const line of own)
      yield isNew(line) ? { line, cause, summaryOf: isSummary && line === first ? cause.from : undefined } : { line };
  }
}

/** Null when all of the index may be shared. */
export function splitIndex(index: Index, raw: Buffer): KeptPart | null {
  const { session, path, last } = index;
  const { text, encoding } = decode(raw);
  const lines = readLines(text);
  const stored = decode(last ? session.objects.blob(last) : Buffer.alloc(0));
  const lastText = encoding.charset === "latin1" ? asLatin1(stored) : stored.text;
  const before = new Set(splitLines(lastText).map(withoutEnd));
  const isNew = (line: MarkdownLine): boolean => line.kind !== "blank" && !before.has(withoutEnd(line.text));

  const shared: string[] = [];
  const kept: HomeLine[] = [];
  let replaced: Map<string, string> | undefined;
  let number = 0;
  for (const { line, cause, summaryOf } of judgeLines(index, lines, isNew)) {
    number++;
    // Blank lines go with a kept opening, such as a whole index from before setup, so that it stays in one piece.
    if (line.kind === "blank" && shared.length === 0 && kept.length > 0 && !/^[\t ]*[\r\n]/.test(lastText))
      kept.push({ text: line.text, line: number, position: 0 });
    else if (!cause) shared.push(line.text);
    else {
      replaced ??= replacedLines(path, lastText, lines);
      const standIn = summaryOf && (replaced.get(nameKey(summaryOf)) ?? replaced.get(withoutTargets(line.text)));
      kept.push({ text: line.text, line: number, position: shared.length, standIn, cause });
      if (standIn === undefined) continue;
      for (const [key, text] of replaced) if (text === standIn) replaced.delete(key);
      shared.push(standIn);
    }
  }
  if (kept.length === 0) return null;
  return { raw, personal: false, shared: encode(joinLines(shared), { ...encoding, original: undefined }), kept };
}

/** The lines for the home history, by number. One that only waits for its note is not home text. */
export function homeLinesOf({ keptNotes }: Session, kept: HomeLine[]): Record<string, HomeCause> {
  const waits = ({ reason, from = "" }: HomeCause): boolean =>
    reason === "pending" || (reason === "link" && keptNotes.get(from) !== undefined && !keptNotes.isAtHome(from));
  return Object.fromEntries(kept.flatMap(({ line, cause }) => (cause && !waits(cause) ? [[line, cause]] : [])));
}

/** The number in the file of a line of its shared part. */
export function lineInFile({ kept }: KeptPart, line: number): number {
  return line + kept.filter(({ position, standIn }) => position < line && standIn === undefined).length;
}

/** The file to write when the shared version becomes `next`: the lines that stay home are still in it. */
export function withKeptLines({ raw, shared, kept }: KeptPart, next: Buffer | null): Buffer {
  const [home, file] = [decode(raw).encoding, decode(next ?? shared)];
  // As bytes where it can be, since the file and the new version may be in different encodings.
  const isWide = file.encoding.charset.startsWith("utf16");
  const view = (text: string, encoding: Encoding): string => (isWide ? text : asLatin1({ text, encoding }));
  const lines = kept.map((line) => ({
    ...line,
    text: view(line.text, home),
    standIn: line.standIn && view(line.standIn, home),
  }));
  const old = decode(shared);
  const text = reinsert(lines, view(old.text, old.encoding), next ? view(file.text, file.encoding) : "");
  return encode(text, isWide ? file.encoding : { charset: "latin1", bom: file.encoding.bom });
}
