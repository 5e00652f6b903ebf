// The one place that decides what of a workspace may be read, which text of a file is the memory, and how it is marked.
import { Buckets } from "../core/buckets.js";
import { ifPossible } from "../core/errors.js";
import { statIfPresent } from "../core/files.js";
import type { FileState } from "../core/types.generated.js";
import type { WorkspaceContext } from "../engine/context.js";
import { blockingRecords, unavailable, withRenames } from "../engine/disputes.js";
import { findMarkers } from "../engine/markers.js";
import { expectScope } from "../engine/relation.js";
import type { Session } from "../engine/session.js";
import type { OpenRecord } from "../metadata/conflicts.js";
import { hasFlags } from "../metadata/contradictions.js";
import { readManifest } from "../metadata/manifest.js";
import type { ObjectId, Version } from "../model/objects.js";
import { filesOf } from "../model/tree-diff.js";
import type { CardField } from "../search/card.js";
import type { ContradictionMarks } from "./marks.js";
import { Note, type NoteSource, type Withheld } from "./note.js";
import { NoteSearch } from "./note-search.js";
import { type Snapshot, type SnapshotOptions, takeSnapshot } from "./snapshot.js";

export interface StoreOptions extends SnapshotOptions {
  expectScope?: string;
  /** Overrides the workspace's setting. Only what a person reads, such as `check`, may switch the gate off. */
  hosted?: boolean;
}

const NONE: readonly string[] = [];

/** One memory's part of a view. Its methods take paths without the `prefix`, and its notes have it. */
export class StoreView implements NoteSource {
  /** The dry run that it was taken from, for the settings, the guards and the history. */
  readonly session: Session;
  readonly head: ObjectId;
  readonly hosted: boolean;
  readonly records: OpenRecord[];
  readonly search: NoteSearch;
  marks: ContradictionMarks | undefined;
  private readonly disputes = new Buckets<string, string>();
  private readonly known = new Map<string, Note | Withheld | undefined>();
  private listed: { paths: string[]; files: ReadonlyMap<string, ObjectId> } | undefined;

  private constructor(
    private readonly snapshot: Snapshot,
    /** "@org/", or "" for the project's own. */
    readonly prefix: string,
    { hosted, until }: StoreOptions,
  ) {
    const { session, committed, states } = snapshot;
    [this.session, this.head, this.records] = [session, snapshot.head, snapshot.records];
    this.hosted = hosted ?? session.hosted;
    for (const { path, id } of withRenames(session, this.records)) this.disputes.add([path], id);
    const { redactions } = session.guards;
    const skipped = new Map(
      [...states].filter(([path, { version, refusal }]) => refusal || version !== committed.version(path)),
    );
    const hasErased = !redactions.isEmpty || [...states.values()].some(({ isPersonal }) => isPersonal);
    const isErased = (path: string, version: ObjectId): boolean =>
      states.get(path)?.isPersonal === true || redactions.covers(path, version);
    this.search = new NoteSearch(session, committed, { skipped, until, ...(hasErased && { isErased }) }, () =>
      this.isAvailable ? [...skipped.keys()].flatMap((path) => this.note(path) ?? []) : [],
    );
  }

  static async open(context: WorkspaceContext, prefix: string, options: StoreOptions): Promise<StoreView> {
    const snapshot = await takeSnapshot(context, options);
    try {
      const { session } = snapshot;
      expectScope(readManifest(session.tip()).scopeId, options.expectScope);
      const store = new StoreView(snapshot, prefix, options);
      if (hasFlags(session.tip())) store.marks = new (await import("./marks.js")).ContradictionMarks(store);
      return store;
    } catch (error) {
      snapshot.session.objects.release();
      throw error;
    }
  }

  /** False when a conflict keeps all of the memory from a hosted agent. Every read then throws `unavailable`. */
  get isAvailable(): boolean {
    return !this.hosted || blockingRecords(this.session.settings, this.records).length === 0;
  }

  requireAvailable(): void {
    if (!this.isAvailable) throw unavailable(this.records);
  }

  /** The files that are not simply what the head says. */
  get outOfStep(): ReadonlyMap<string, { state: FileState }> {
    return this.snapshot.states;
  }

  paths(): readonly string[] {
    this.requireAvailable();
    if (this.listed) return this.listed.paths;
    const { session, committed, states } = this.snapshot;
    const files = filesOf(committed);
    const inStep = [...files.keys()].filter((path) => !states.has(path) && session.folder.covers(path));
    const others = [...states].flatMap(([path, { version, refusal }]) => (version || refusal ? path : []));
    this.listed = { paths: inStep.concat(others).sort(), files };
    return this.listed.paths;
  }

  versionOf(path: string): Version {
    const { session, committed, states } = this.snapshot;
    const status = states.get(path);
    if (status) return status.version;
    return session.folder.covers(path) ? (this.listed?.files.get(path) ?? committed.version(path)) : null;
  }

  conflictsAt(path: string): readonly string[] {
    return this.records.length > 0 ? this.disputes.get(path) : NONE;
  }

  /** A caller that has its `version` from the index saves a walk of the tree. */
  get(path: string, version?: ObjectId): Note | Withheld | undefined {
    if (!this.known.has(path)) this.known.set(path, this.classify(path, version));
    return this.known.get(path);
  }

  /** The same without keeping it, for a reader of every text, whose memory would otherwise grow with the folder. */
  peek(path: string): Note | Withheld | undefined {
    return this.known.get(path) ?? this.classify(path);
  }

  note(path: string): Note | undefined {
    const found = this.get(path);
    return found instanceof Note ? found : undefined;
  }

  blob(version: ObjectId): Buffer {
    return this.session.objects.blob(version);
  }

  indexed({ entry, version }: Note, field: CardField): unknown {
    return this.search.field(entry, version, field);
  }

  modified(path: string): number {
    const { context, folder } = this.session;
    return ifPossible(() => statIfPresent(context.fs, folder.file(path)))?.mtimeMs ?? 0;
  }

  private classify(entry: string, indexed?: ObjectId): Note | Withheld | undefined {
    this.requireAvailable();
    const { session } = this;
    const path = this.prefix + entry;
    const status = this.snapshot.states.get(entry);
    const version = indexed ?? this.versionOf(entry);
    const conflicts = this.conflictsAt(entry);
    const isOrdinary = !status || status.state === "behind" || status.state === "edited";
    const state = isOrdinary && conflicts.length > 0 ? "disputed" : (status?.state ?? "in-step");
    const refusal = status?.refusal;
    const conflict = this.hosted && conflicts[0];
    if (conflict) return { path, state, reason: `unresolved conflict ${conflict}`, cause: { conflict } };
    if (typeof refusal === "string") return { path, state, reason: refusal, cause: { barrier: refusal } };
    if (refusal) return { path, state, reason: session.guards.reasonFor(refusal), cause: { rejection: refusal } };
    if (!version) return undefined;
    const note = new Note(entry, version, state, conflicts, this, status);
    const markersOn = note.card.hasMarkers ? findMarkers(session, entry, note.text) : null;
    return markersOn ? { path, state, reason: `conflict markers on line ${markersOn}`, cause: { markersOn } } : note;
  }
}
