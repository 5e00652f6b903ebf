// The one place that decides what may be read, which text of a file is the memory, and how it is marked.
import { setTimeout as sleep } from "node:timers/promises";
import { Buckets } from "../core/buckets.js";
import { ifPossible } from "../core/errors.js";
import { statIfPresent } from "../core/files.js";
import type { FileState } from "../core/types.generated.js";
import type { WorkspaceContext } from "../engine/context.js";
import { blockingRecords, unavailable, withRenames } from "../engine/disputes.js";
import { findMarkers } from "../engine/markers.js";
import { expectScope } from "../engine/relation.js";
import type { Session } from "../engine/session.js";
import { type LinkedNote, LinkGraph } from "../markdown/link-graph.js";
import type { OpenRecord } from "../metadata/conflicts.js";
import { hasFlags } from "../metadata/contradictions.js";
import { readManifest } from "../metadata/manifest.js";
import { whyRetired } from "../model/lifetime.js";
import type { ObjectId, Version } from "../model/objects.js";
import { filesOf } from "../model/tree-diff.js";
import type { Corpus, Match } from "../search/corpus.js";
import { queryTerms } from "../search/terms.js";
import type { ContradictionMarks } from "./marks.js";
import { Note, type NoteSource, type Withheld } from "./note.js";
import { NoteSearch } from "./note-search.js";
import { type Snapshot, type SnapshotOptions, takeSnapshot } from "./snapshot.js";

export interface ViewOptions extends SnapshotOptions {
  expectScope?: string;
  /** Overrides the workspace's setting. Only what a person reads, such as `check`, may switch the gate off. */
  hosted?: boolean;
  /** A hook's time limit, as `Date.now()` counts. Notes that are not indexed by then are left out: see `isPartial`. */
  until?: number;
}

export interface Hit extends Match {
  note: Note;
}

const NONE: readonly string[] = [];

export class MemoryView {
  /** The dry run that it was taken from, for the settings, the guards and the history. */
  readonly session: Session;
  readonly head: ObjectId;
  readonly hosted: boolean;
  readonly until: number | undefined;
  readonly records: OpenRecord[];
  private readonly disputes = new Buckets<string, string>();
  private readonly known = new Map<string, Note | Withheld | undefined>();
  private readonly searcher: NoteSearch;
  private readonly source: NoteSource;
  private marks: ContradictionMarks | undefined;
  private listed: { notes: Map<string, Note>; withheld: Map<string, Withheld> } | undefined;
  private graph: LinkGraph | undefined;
  private time: number | undefined;

  private constructor(
    private readonly snapshot: Snapshot,
    options: ViewOptions,
  ) {
    const { session, committed, states } = snapshot;
    [this.session, this.head, this.records] = [session, snapshot.head, snapshot.records];
    this.until = options.until;
    this.hosted = options.hosted ?? session.hosted;
    for (const { path, id } of withRenames(session, this.records)) this.disputes.add([path], id);
    const { redactions } = session.guards;
    const skipped = new Map(
      [...states].filter(([path, { version, refusal }]) => refusal || version !== committed.version(path)),
    );
    const hasErased = !redactions.isEmpty || [...states.values()].some(({ isPersonal }) => isPersonal);
    const isErased = (path: string, version: ObjectId): boolean =>
      states.get(path)?.isPersonal === true || redactions.covers(path, version);
    const needs = { skipped, until: options.until, ...(hasErased && { isErased }) };
    this.searcher = new NoteSearch(session, committed, needs, () =>
      [...skipped.keys()].flatMap((path) => this.note(path) ?? []),
    );
    this.source = {
      blob: (version) => session.objects.blob(version),
      indexed: ({ path, version }, field) => this.searcher.field(path, version, field),
      modified: (path) => ifPossible(() => statIfPresent(session.context.fs, session.folder.file(path)))?.mtimeMs ?? 0,
    };
  }

  /** Prefer `withView`, which closes it. */
  static async open(context: WorkspaceContext, options: ViewOptions = {}): Promise<MemoryView> {
    const snapshot = await takeSnapshot(context, options);
    try {
      const { session } = snapshot;
      expectScope(readManifest(session.tip()).scopeId, options.expectScope);
      const view = new MemoryView(snapshot, options);
      if (hasFlags(session.tip())) view.marks = new (await import("./marks.js")).ContradictionMarks(view);
      return view;
    } catch (error) {
      snapshot.session.objects.release();
      throw error;
    }
  }

  close(): void {
    this.session.objects.release();
  }

  /** One moment for the whole view. */
  get now(): number {
    this.time ??= this.session.context.now();
    return this.time;
  }

  /** False when a conflict keeps all of the memory from a hosted agent. Every read then throws `unavailable`. */
  get isAvailable(): boolean {
    return !this.hosted || blockingRecords(this.session.settings, this.records).length === 0;
  }

  requireAvailable(): void {
    if (!this.isAvailable) throw unavailable(this.records);
  }

  /** The time limit left some notes out of `notes` and of searches. `buildIndex` in the background mends that. */
  get isPartial(): boolean {
    return this.unreadCount > 0;
  }

  get unreadCount(): number {
    return this.searcher.unread.size;
  }

  /** For work that a reader can do without. Undefined if the time limit comes first. */
  async inTime<T>(work: Promise<T>): Promise<T | undefined> {
    if (this.until === undefined) return work;
    return Promise.race([work, sleep(this.until - Date.now(), undefined, { ref: false })]);
  }

  /** The files that are not simply what the head says. */
  get outOfStep(): ReadonlyMap<string, { state: FileState }> {
    return this.snapshot.states;
  }

  /** Of every entry, withheld or retired ones too. */
  paths(): string[] {
    this.requireAvailable();
    const { committed, states } = this.snapshot;
    const inStep = [...filesOf(committed).keys()].filter(
      (path) => !states.has(path) && this.session.folder.covers(path),
    );
    return [
      ...inStep,
      ...[...states].flatMap(([path, { version, refusal }]) => (version || refusal ? path : [])),
    ].sort();
  }

  /** The version that is the memory at a path. It reads nothing, so the entry may yet be withheld. */
  versionOf(path: string): Version {
    const { session, committed, states } = this.snapshot;
    return states.has(path)
      ? (states.get(path)?.version ?? null)
      : session.folder.covers(path)
        ? committed.version(path)
        : null;
  }

  /** Ids of the open conflicts that dispute a path. */
  conflictsAt(path: string): readonly string[] {
    return this.records.length > 0 ? this.disputes.get(path) : NONE;
  }

  /** A caller that has its `version` from the index saves a walk of the tree. */
  get(path: string, version?: ObjectId): Note | Withheld | undefined {
    if (!this.known.has(path)) this.known.set(path, this.classify(path, version));
    return this.known.get(path);
  }

  /** The same for a reader that passes over what is withheld. */
  note(path: string): Note | undefined {
    const found = this.get(path);
    return found instanceof Note ? found : undefined;
  }

  /** The same without keeping it, for a reader of every text, whose memory would otherwise grow with the folder. */
  *each(): Generator<Note | Withheld> {
    for (const path of this.paths()) yield (this.known.get(path) ?? this.classify(path)) as Note | Withheld;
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
  contradictionsOf(note: Note): ReturnType<ContradictionMarks["at"]> {
    return this.marks?.at(note) ?? [];
  }

  /** The ids of what disputes a note or, with `passage`, that part of it. */
  disputesOf(note: Note, passage?: string): { disputed?: true; conflicts?: string[] } {
    const conflicts = [...note.conflicts, ...(this.marks?.idsIn(note, passage) ?? [])];
    return conflicts.length > 0 ? { disputed: true, conflicts } : {};
  }

  /** The notes that have any of the query's words, best first. Retired ones are left out unless asked for. */
  search(query: string, options?: { retired?: boolean }): Hit[] {
    return this.matches(query, options).sort(
      (a, b) => b.relevance - a.relevance || (a.note.path < b.note.path ? -1 : 1),
    );
  }

  /** The same in no order. `all` adds the notes that have none of the words. */
  matches(query: string, { retired = false, all = false }: { retired?: boolean; all?: boolean } = {}): Hit[] {
    const hits: Hit[] = [];
    for (const match of this.query((corpus) => corpus.match(queryTerms(query), all))) {
      const note = this.get(match.path, match.version);
      if (note instanceof Note && (retired || !this.isRetired(note))) hits.push(Object.assign(match, { note }));
    }
    return hits;
  }

  /** For other questions to the index. Its paths may be withheld, so what is given out must come from `note`. */
  query<T>(ask: (corpus: Corpus) => T): T {
    this.requireAvailable();
    return this.searcher.query(ask);
  }

  buildIndex(): void {
    this.searcher.query(() => {});
  }

  private list(): NonNullable<MemoryView["listed"]> {
    if (this.listed) return this.listed;
    const paths = this.paths();
    this.buildIndex();
    const listed: MemoryView["listed"] = { notes: new Map(), withheld: new Map() };
    for (const path of paths) {
      const found = this.searcher.unread.has(path) ? undefined : this.get(path);
      if (!(found instanceof Note)) found && listed.withheld.set(path, found);
      else if (!this.isRetired(found)) listed.notes.set(path, found);
    }
    this.listed = listed;
    return listed;
  }

  private classify(path: string, indexed?: ObjectId): Note | Withheld | undefined {
    this.requireAvailable();
    const { session } = this;
    const status = this.snapshot.states.get(path);
    const version = indexed ?? this.versionOf(path);
    const conflicts = this.conflictsAt(path);
    const isOrdinary = !status || status.state === "behind" || status.state === "edited";
    const state = isOrdinary && conflicts.length > 0 ? "disputed" : (status?.state ?? "in-step");
    const refusal = status?.refusal;
    const conflict = this.hosted && conflicts[0];
    if (conflict) return { path, state, reason: `unresolved conflict ${conflict}`, cause: { conflict } };
    if (typeof refusal === "string") return { path, state, reason: refusal, cause: { barrier: refusal } };
    if (refusal) return { path, state, reason: session.guards.reasonFor(refusal), cause: { rejection: refusal } };
    if (!version) return undefined;
    const note = new Note(path, version, state, conflicts, this.source, status);
    const markersOn = note.card.hasMarkers ? findMarkers(session, path, note.text) : null;
    return markersOn ? { path, state, reason: `conflict markers on line ${markersOn}`, cause: { markersOn } } : note;
  }
}

/** Reads the memory as it is now, uncommitted edits included. It takes no lock, and waits for no writer. */
export async function withView<T>(
  context: WorkspaceContext,
  options: ViewOptions,
  read: (view: MemoryView) => T | Promise<T>,
): Promise<T> {
  const view = await MemoryView.open(context, options);
  try {
    return await read(view);
  } finally {
    view.close();
  }
}
