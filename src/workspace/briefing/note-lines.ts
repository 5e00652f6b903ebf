// How a note appears in a briefing: as a line, or with its text.
import { splitWords } from "../../core/split-words.js";
import { cautionsOn } from "../../features/rot/cautions.js";
import { describeStale, staleReferences } from "../../features/rot/stale-references.js";
import { MEMORY_BYTES, MEMORY_LINES } from "../../guards/outgrown.js";
import { splitLines } from "../../markdown/lines.js";
import { linkedPaths } from "../../markdown/links.js";
import { withoutComments } from "../../search/summary.js";
import type { Note } from "../../view/note.js";
import type { MemoryView } from "../../view/view.js";
import { oneLine, sizeOf } from "./layout.js";

const LONGEST_SUMMARY = 160;
const SHORT_SUMMARY = 60;
/** A file's name of so many words is a title already. */
const TELLING_NAME = 3;

export function line(path: string, text = ""): string {
  return [`- ${oneLine(path)}`, oneLine(text, LONGEST_SUMMARY)].filter(Boolean).join(": ");
}

/** The entries that a client loads by itself, and the notes that their loaded part links to. */
export function loadedWith(view: MemoryView, paths: string[]): Set<string> {
  const loadedPart = (path: string): string =>
    splitLines(Buffer.from(view.note(path)?.text ?? "").toString("utf8", 0, MEMORY_BYTES))
      .slice(0, MEMORY_LINES)
      .join("");
  return new Set(paths.flatMap((path) => [path, ...linkedPaths(path, loadedPart(path))]));
}

export class NoteLines {
  private readonly marks = new Map<string, string[]>();
  private readonly stale = new Map<string, string>();
  private readonly indexes = new Map<string, Map<string, string>>();

  private loaded: ReadonlySet<string> = new Set();

  constructor(private readonly view: MemoryView) {}

  /** Looks up the marks of these notes. That reads them and may ask git, so it is for those that will be shown. */
  async mark(paths: Iterable<string>): Promise<void> {
    const notes = [...paths].flatMap((path) => (this.marks.has(path) ? [] : (this.view.note(path) ?? [])));
    const cautions = await cautionsOn(this.view, notes);
    for (const { path } of notes) this.marks.set(path, cautions.get(path) ?? []);
  }

  /** Returns those of the notes that name code which has moved or gone, as far as git tells in time. */
  async markStale(paths: string[]): Promise<string[]> {
    const { view } = this;
    if (paths.length === 0) return [];
    const found = await view.inTime(
      staleReferences(
        view.session,
        paths.filter((path) => view.note(path)?.entry === path),
        (path) => view.note(path)?.text ?? "",
      ),
    );
    for (const [path, stale] of found ?? []) this.stale.set(path, `stale: ${stale.map(describeStale).join("; ")}`);
    return paths.filter((path) => this.stale.has(path));
  }

  /** The reader has what the index says of these already. */
  avoidRepeating(loaded: ReadonlySet<string>): void {
    this.loaded = loaded;
  }

  full(path: string): string {
    return this.withMarks(path, this.summaryOf(path));
  }

  /** For the far end of a list, where a reader only skims. */
  short(path: string): string {
    const name = splitWords(path.replace(/^.*\/|\.\w+$/g, "")).filter((word) => !/\d/.test(word));
    return this.withMarks(path, name.length >= TELLING_NAME ? "" : oneLine(this.summaryOf(path), SHORT_SUMMARY));
  }

  /** An index may still describe the text from before the change. */
  changed(note: Note): string {
    return this.withMarks(note.path, this.view.disputesOf(note).disputed ? "disputed" : note.card.summary);
  }

  /** Quoted, so that no line of it passes for tmem's own. A text that is too long is cut at a line. */
  quoted(note: Note, bytes: number): string[] {
    const body = withoutComments(note.parsed.parts.body.slice(0, bytes * 4));
    const texts = splitLines(body).filter((text) => text.trim() !== "");
    const [lines, rest] = [
      [this.withMarks(note.path, texts.length > 0 ? "" : note.card.summary)],
      "  (Read the rest of it.)",
    ];
    let room = bytes - sizeOf([...lines, rest]);
    for (const text of texts) {
      const indent = " ".repeat(Math.min(text.search(/\S/), 8));
      const quote = `  > ${indent}${oneLine(text, text.length)}`;
      room -= sizeOf([quote]);
      if (room < 0) return [lines.length > 1 ? lines : this.full(note.path), rest].flat();
      lines.push(quote);
    }
    return lines;
  }

  private withMarks(path: string, text: string): string {
    const marks = [...(this.marks.get(path) ?? []), this.stale.get(path) ?? []].flat();
    return line(path, text) + marks.map((mark) => ` [${oneLine(mark, LONGEST_SUMMARY)}]`).join("");
  }

  /** What an index above it says of it, or else what it says of itself. */
  private summaryOf(path: string): string {
    const note = this.view.note(path);
    if (note && this.view.disputesOf(note).disputed) return "disputed";
    const folders = path.split("/").map((_, i, parts) => parts.slice(0, i));
    for (const index of folders.map((folder) => [...folder, "MEMORY.md"].join("/"))) {
      if (!this.indexes.has(index)) this.indexes.set(index, new Map(this.view.note(index)?.card.listed));
      const said = this.indexes.get(index)?.get(path);
      if (said) return this.loaded.has(path) ? "" : said;
    }
    return note?.card.summary ?? "";
  }
}
