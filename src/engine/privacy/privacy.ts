import { asLatin1, decode, type Encoding, encode, textOf } from "../../core/encoding.js";
import type { HomeReason } from "../../core/types.generated.js";
import { type MarkdownLine, readLines } from "../../markdown/blocks.js";
import { joinLines, splitLines, withoutEnd } from "../../markdown/lines.js";
import { linkedPaths } from "../../markdown/links.js";
import { isIndex, leadingWikiLink, type Mention, mayMention, nameKey, passagesOf } from "../../markdown/mentions.js";
import { type KeptLine, reinsert } from "../../merge/kept-lines.js";
import { deriveId, type Version } from "../../model/objects.js";
import type { Session } from "../session.js";
import { NamedNotes } from "./named-notes.js";

/** A file of which some or all stays on this machine. */
export type LocalText = { raw: Buffer } & (
  | { personal: true; reason: HomeReason }
  | { personal: false; shared: Buffer; kept: KeptLine[] }
);

export function lineKey(line: string): string {
  return deriveId(line.trim());
}

const withoutTargets = (line: string): string => line.replace(/\]\([^)\n]{0,1000}\)/g, "]()").trim();

/** Decides what of a file may be shared, for one look at the folder. */
export class Privacy {
  private readonly notes: NamedNotes;

  /** With `withdrawn` it looks at past commits, where these are the names that notes at home had then. */
  constructor(
    private readonly session: Session,
    private readonly withdrawn?: Set<string>,
  ) {
    this.notes = new NamedNotes(session, withdrawn);
  }

  /** Null when all of it may. `last` is its shared version so far: lines that are in that are no secret. */
  split(path: string, raw: Buffer, last: Version): LocalText | null {
    const reason = this.session.keptNotes.reasonFor(path, textOf(raw), last);
    return reason ? { raw, personal: true, reason } : this.splitLines(path, raw, last);
  }

  /** Takes out the new lines that tell of a note at home. */
  splitLines(path: string, raw: Buffer, last: Version): (LocalText & { personal: false }) | null {
    const { text, encoding } = decode(raw);
    if (!mayMention(path, text)) return null;
    const lines = readLines(text);
    const stored = decode(last ? this.session.objects.blob(last) : Buffer.alloc(0));
    const lastText = encoding.charset === "latin1" ? asLatin1(stored) : stored.text;
    const before = new Set(splitLines(lastText).map(withoutEnd));
    const isNew = (line: MarkdownLine): boolean => line.kind !== "blank" && !before.has(withoutEnd(line.text));

    const shared: string[] = [];
    const kept: KeptLine[] = [];
    let replaced: Map<string, string> | undefined;
    /** The last passage that was kept, for as long as lines are indented under it. */
    let parent: { indent: number; target: string } | undefined;
    /** The last heading that was kept, for as long as lines stand under it. */
    let section: { level: number; target: string } | undefined;
    for (const { start, end, mentions } of passagesOf(path, lines, isNew)) {
      const own = lines.slice(start, end);
      const first = own[0] as MarkdownLine;
      const indent = first.text.search(/\S/);
      if (parent && first.kind !== "blank" && indent <= parent.indent) parent = undefined;
      if (section && first.kind === "heading" && first.level <= section.level) section = undefined;
      const named = own.some(isNew) ? this.reasonToKeep(path, own.filter(isNew), mentions, start + 1) : undefined;
      // An item with a link of its own tells of that, wherever it is filed.
      const above = parent ?? section;
      const target = named ?? (first.kind === "item" && first.text.includes("](") ? undefined : above?.target);
      if (named !== undefined && first.level > 1 && mentions.length > 0)
        section ??= { level: first.level, target: named };
      if (named !== undefined) parent ??= { indent, target: named };
      for (const [i, line] of own.entries()) {
        // Blank lines go with a kept opening, such as a whole index from before setup, so that it stays in one piece.
        if (line.kind === "blank" && shared.length === 0 && kept.length > 0 && !/^[\t ]*[\r\n]/.test(lastText)) {
          kept.push({ text: line.text, line: start + i + 1, position: 0 });
          continue;
        }
        if (target === undefined || !isNew(line)) {
          shared.push(line.text);
          continue;
        }
        replaced ??= this.replacedLines(path, lastText, lines);
        const isSummary = i === 0 && named !== undefined;
        const standIn = isSummary
          ? (replaced.get(nameKey(named)) ?? replaced.get(withoutTargets(line.text)))
          : undefined;
        kept.push({ text: line.text, line: start + i + 1, position: shared.length, standIn });
        if (standIn === undefined) continue;
        for (const [key, text] of replaced) if (text === standIn) replaced.delete(key);
        shared.push(standIn);
      }
    }
    return kept.length === 0
      ? null
      : { raw, personal: false, shared: encode(joinLines(shared), { ...encoding, original: undefined }), kept };
  }

  /**
   * The shared lines that are no longer in the file, by the notes that they name and by their words, since a note may
   * have moved. The team keeps such a line.
   */
  private replacedLines(path: string, lastText: string, now: MarkdownLine[]): Map<string, string> {
    const [old, present] = [readLines(lastText), new Set(now.map(({ text }) => withoutEnd(text)))];
    const passages = passagesOf(path, old, ({ text }) => !present.has(withoutEnd(text)));
    return new Map(
      passages.flatMap(({ start, mentions }) => {
        const text = old[start]?.text ?? "";
        return mentions.flatMap(({ name }) => [nameKey(name), withoutTargets(text)]).map((key) => [key, text]);
      }),
    );
  }

  /** The note that keeps a passage's new lines home, if there is one. */
  private reasonToKeep(path: string, lines: MarkdownLine[], mentions: Mention[], number: number): string | undefined {
    const { state, report } = this.session;
    const first = lines[0] as MarkdownLine;
    // Once kept, a line is kept wherever it is moved or copied, and whatever becomes of its note.
    const earlier = state.keptLines?.[lineKey(first.text)];
    let target = earlier !== undefined && this.notes.kindOf(earlier) !== "released" ? earlier : undefined;
    // An index keeps its own older lines, which may be as common as a heading.
    if (target !== undefined && isIndex(target) && target !== path) target = undefined;
    for (const mention of mentions) target ??= this.notes.homeNote(path, mention);
    if (target !== undefined) {
      state.keptLines ??= {};
      for (const { text } of lines) state.keptLines[lineKey(text)] = target;
      return target;
    }
    // An agent writes the index line first, and until the note follows nothing says whether it is personal.
    if (this.withdrawn || !isIndex(path) || (first.kind !== "item" && first.kind !== "row")) return undefined;
    const wiki = leadingWikiLink(first.text);
    const missing =
      linkedPaths(path, first.text.trimStart()).find(
        (link) => this.session.folder.covers(link) && this.notes.kindOf(link) === "missing",
      ) ??
      (wiki && this.notes.missingNote(path, wiki));
    if (missing !== undefined) {
      const message = `Line ${number} of ${path} links to an entry that does not exist, so it is not shared yet. Write the entry, or remove the link.`;
      report.warn("link-pending", message, path);
    }
    return missing;
  }
}

/** The file to write when the shared version becomes `next`: the lines that stay home are still in it. */
export function withKeptLines({ raw, shared, kept }: LocalText & { personal: false }, next: Buffer | null): Buffer {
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
