// What every reader asks: the project's memory and the others that it reads, as one set of notes with one ranking.
import { setTimeout as sleep } from "node:timers/promises";
import { explain } from "../core/errors.js";
import type { ContradictionMark } from "../core/types.generated.js";
import { byPath } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { otherMemories } from "../engine/other-memories.js";
import type { Session } from "../engine/session.js";
import { type LinkedNote, LinkGraph } from "../markdown/link-graph.js";
import type { OpenRecord } from "../metadata/conflicts.js";
import { whyRetired } from "../model/lifetime.js";
import type { ObjectId, Version } from "../model/objects.js";
import { Corpus } from "../search/corpus.js";
import { highest, type Match } from "../search/match.js";
import { UnusableSegment } from "../search/segment.js";
import type { Part } from "../search/tally.js";
import { queryTerms } from "../search/terms.js";
import { Note, type Withheld } from "./note.js";
import { type StoreOptions, StoreView } from "./store-view.js";

export interface ViewOptions extends StoreOptions {
  /** Adds the other memories that the project reads, whose notes are `@<name>/<path>`. */
  withOthers?: boolean;
}

export interface Hit {
  match: Match;
  note: Note;
}

/** The project's own notes win a tie. */
export function ownFirst(a: Note, b: Note): number {
  return Number(a.path !== a.entry) - Number(b.path !== b.entry);
}

export class MemoryView {
  /** These four are the project's own. */
  readonly session: Session;
  readonly head: ObjectId;
  readonly hosted: boolean;
  readonly records: OpenRecord[];
  readonly stores: StoreView[];
  /** The other memories that cannot be read now, each with the reason. */
  readonly absent = new Map<string, string>();
  private corpus: Corpus | undefined;
  private listed: { notes: Map<string, Note>; withheld: Map<string, Withheld> } | undefined;
  private graph: LinkGraph | undefined;
  private time: number | undefined;

  constructor(
    private readonly own: StoreView,
    /** A hook's time limit. Notes that are not indexed by then are left out: see `isPartial`. */
    readonly until: number | undefined,
  ) {
    [this.session, this.head, this.hosted, this.records] = [own.session, own.head, own.hosted, own.records];
    this.stores = [own];
  }

  /** One moment for the whole view. */
  get now(): number {
    this.time ??= this.session.context.now();
    return this.time;
  }

  get isAvailable(): boolean {
    return this.own.isAvailable;
  }

  requireAvailable(): void {
    this.own.requireAvailable();
  }

  /** The time limit left some notes out of `notes` and of searches. `buildIndex` in the background mends that. */
  get isPartial(): boolean {
    return this.unreadCount > 0;
  }

  get unreadCount(): number {
    return this.stores.reduce((sum, { search }) => sum + search.unread.size, 0);
  }

  /** For work that a reader can do without. Undefined if the time limit comes first. */
  async inTime<T>(work: Promise<T>): Promise<T | undefined> {
    if (this.until === undefined) return work;
    return Promise.race([work, sleep(this.until - Date.now(), undefined, { ref: false })]);
  }

  /** The memory that a path is in, and the path there. */
  locate(path: string): { store: StoreView; entry: string } {
    const other = path.startsWith("@") && this.stores.find(({ prefix }) => prefix !== "" && path.startsWith(prefix));
    const store = other && !this.own.versionOf(path) ? other : this.own;
    return { store, entry: path.slice(store.prefix.length) };
  }

  /** Of every entry, withheld or retired ones too. The project's come first. */
  paths(): readonly string[] {
    if (this.stores.length === 1) return this.own.paths();
    return [...new Set(this.stores.flatMap((store) => store.paths().map((entry) => store.prefix + entry)))];
  }

  /** The version that is the memory at a path. It reads nothing, so the entry may yet be withheld. */
  versionOf(path: string): Version {
    const { store, entry } = this.locate(path);
    return store.versionOf(entry);
  }

  /** Ids of the open conflicts that dispute a path. */
  conflictsAt(path: string): readonly string[] {
    const { store, entry } = this.locate(path);
    return store.conflictsAt(entry);
  }

  get(path: string): Note | Withheld | undefined {
    const { store, entry } = this.locate(path);
    return store.get(entry);
  }

  /** The same for a reader that passes over what is withheld. */
  note(path: string): Note | undefined {
    const found = this.get(path);
    return found instanceof Note ? found : undefined;
  }

  /** Every entry in turn. It keeps none, and builds no index. */
  *each(): Generator<Note | Withheld> {
    for (const path of this.paths()) {
      const { store, entry } = this.locate(path);
      yield store.peek(entry) as Note | Withheld;
    }
  }

  /** Every note that is in force, by path. It builds the index first, so that their cards cost no reading. */
  get notes(): ReadonlyMap<string, Note> {
    return this.list().notes;
  }

  get withheld(): ReadonlyMap<string, Withheld> {
    return this.list().withheld;
  }

  /** Every entry with what it is called, so that a link to a retired or withheld one is not taken for dead. */
  linkedNotes(): LinkedNote[] {
    this.buildIndex();
    return this.paths().map((path) => ({ path, names: this.note(path)?.card.names }));
  }

  /** Says where a link leads. A note's own links are in its card. */
  get links(): LinkGraph {
    this.graph ??= new LinkGraph(this.linkedNotes());
    return this.graph;
  }

  /** It has expired, or someone has withdrawn or superseded it. */
  isRetired({ card }: Note): boolean {
    return card.lifetime !== null && whyRetired(card.lifetime, this.now) !== undefined;
  }

  /** The flagged statements of a note whose other side a reader may see too. */
  contradictionsOf(note: Note): ContradictionMark[] {
    return this.locate(note.path).store.marks?.at(note) ?? [];
  }

  /** The ids of what disputes a note or, with `passage`, that part of it. */
  disputesOf(note: Note, passage?: string): { disputed?: true; conflicts?: string[] } {
    const conflicts = [...note.conflicts, ...(this.locate(note.path).store.marks?.idsIn(note, passage) ?? [])];
    return conflicts.length > 0 ? { disputed: true, conflicts } : {};
  }

  /** The notes that have any of the query's words, best first. Retired ones are left out unless asked for. */
  search(
    query: string,
    { retired, most = Number.POSITIVE_INFINITY }: { retired?: boolean; most?: number } = {},
  ): Hit[] {
    return highest(this.matches(query, { retired }), most, ({ relevance }) => relevance)
      .map((match) => ({ match, note: this.noteOf(match) }))
      .sort((a, b) => b.match.relevance - a.match.relevance || ownFirst(a.note, b.note) || byPath(a.note, b.note))
      .slice(0, most);
  }

  /** The same in no order, and without their notes. `all` adds those that have none of the words. */
  matches(query: string, { retired = false, all = false }: { retired?: boolean; all?: boolean } = {}): Match[] {
    const withholdsDisputed = this.hosted && this.records.length > 0;
    const isGiven = (match: Match): boolean => {
      // The index has left out what is refused, and nothing else could keep such a note from a reader.
      if (!withholdsDisputed && match.field("hasMarkers") === false && match.field("lifetime") === null) return true;
      const note = this.entryOf(match);
      return note instanceof Note && note.version === match.version && (retired || !this.isRetired(note));
    };
    return this.query((corpus) => corpus.match(queryTerms(query), all).filter(isGiven));
  }

  /** For one that `matches` gave. */
  noteOf(match: Match): Note {
    return this.entryOf(match) as Note;
  }

  private entryOf({ path, version }: Match): Note | Withheld | undefined {
    const { store, entry } = this.locate(path);
    return store.get(entry, path.startsWith("@") ? undefined : version);
  }

  /** For other questions to the index. Its paths may be withheld, so what is given out must come from `note`. */
  query<T>(ask: (corpus: Corpus) => T): T {
    this.requireAvailable();
    // Damage shows only when a piece is read. Its notes are then indexed again.
    for (;;) {
      try {
        this.buildIndex();
        return ask(this.corpus as Corpus);
      } catch (error) {
        if (!(error instanceof UnusableSegment)) throw error;
        for (const { search } of this.stores) search.recover(error);
        this.corpus = undefined;
      }
    }
  }

  buildIndex(): void {
    this.corpus ??= new Corpus([...this.stores].flatMap((store) => this.partsOf(store)));
  }

  /** Another memory whose store is damaged leaves the view. */
  private partsOf(store: StoreView): Part[] {
    try {
      // No spread: V8 gives its copies differing shapes, and then compiles the loops over postings again for each.
      return store.search.parts().map(({ segment, live }) => ({ segment, live, prefix: store.prefix }));
    } catch (thrown) {
      if (store === this.own) throw thrown;
      this.stores.splice(this.stores.indexOf(store), 1);
      this.absent.set(store.prefix.slice(0, -1), explain(thrown).code);
      store.session.objects.release();
      return [];
    }
  }

  private list(): NonNullable<MemoryView["listed"]> {
    if (this.listed) return this.listed;
    this.requireAvailable();
    this.buildIndex();
    const listed: MemoryView["listed"] = { notes: new Map(), withheld: new Map() };
    for (const path of this.paths()) {
      const { store, entry } = this.locate(path);
      const found = store.search.unread.has(entry) ? undefined : store.get(entry);
      if (!(found instanceof Note)) found && listed.withheld.set(path, found);
      else if (!this.isRetired(found)) listed.notes.set(path, found);
    }
    this.listed = listed;
    return listed;
  }
}

/** Whatever is wrong with another memory, the project's is still read. */
async function addOthers(view: MemoryView, { until }: ViewOptions): Promise<void> {
  for (const { name, context } of otherMemories(view.session.context)) {
    try {
      const store = await StoreView.open(context, `${name}/`, { until, hosted: view.hosted });
      if (store.hosted && store.records.length > 0) {
        store.session.objects.release();
        view.absent.set(name, "disputed");
      } else view.stores.push(store);
    } catch (thrown) {
      view.absent.set(name, explain(thrown).code);
    }
  }
}

/** Reads the memory as it is now, uncommitted edits included. It takes no lock, and waits for no writer. */
export async function withView<T>(
  context: WorkspaceContext,
  options: ViewOptions,
  read: (view: MemoryView) => T | Promise<T>,
): Promise<T> {
  const view = new MemoryView(await StoreView.open(context, "", options), options.until);
  try {
    if (options.withOthers) await addOthers(view, options);
    return await read(view);
  } finally {
    for (const { session } of view.stores) session.objects.release();
  }
}
