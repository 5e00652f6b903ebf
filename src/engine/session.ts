import { damaged, errno } from "../core/errors.js";
import type { LocalState, Person, Settings } from "../core/types.generated.js";
import { Asides } from "../folder/asides.js";
import { Folder } from "../folder/folder.js";
import { Replacer } from "../folder/replace.js";
import { hasOneForm, looksAlike } from "../folder/spelling.js";
import { REFS, Store } from "../git/store.js";
import { type ConflictOwner, Draft } from "../merge/draft.js";
import { type ConflictRecord, isConflict, type OpenRecord } from "../metadata/conflicts.js";
import type { Flag } from "../metadata/contradictions.js";
import { formatCommit, identityField } from "../model/commit.js";
import type { ObjectId, Version } from "../model/objects.js";
import { Tree } from "../model/tree.js";
import { packIfDue } from "./auto-gc.js";
import { conflictRefMoves } from "./conflict-refs.js";
import { WorkspaceContext } from "./context.js";
import { leaveOriginal } from "./copies.js";
import { FileStates } from "./file-states.js";
import { type CommitOptions, newCommit } from "./new-commit.js";
import { KeptNotes } from "./privacy/kept-notes.js";
import { refuseHomeMessage } from "./privacy/messages.js";
import { guardsOf, Reader } from "./reader.js";
import { ReportBuilder } from "./report-builder.js";
import { refuseSecret, refuseSecretMessage } from "./revisions.js";
import { stageSigned } from "./signing/sign.js";

export interface SessionOptions {
  /** Plans in memory, and saves nothing. */
  dryRun?: boolean;
  /** Lets several sessions add up to one report. */
  report?: ReportBuilder;
  /** What the writer says of its change. That goes to the team, so it is refused if it holds a secret or gives away what stays home. */
  message?: string;
}

const NOBODY: Person = { name: "", email: "" };

/**
 * One operation's hold on a workspace. Its steps move `head`, `base`, `folderTree` and `state` in memory, and `save`
 * makes all of that true at once. A dry run is the same steps without the save.
 */
export class Session extends Reader {
  /** What the folder holds: for each entry, the version last committed from or written to the disk. */
  folderTree: Tree;
  state: LocalState;
  readonly folder: Folder;
  readonly asides: Asides;
  readonly replacer: Replacer;
  readonly report: ReportBuilder;
  readonly files: FileStates;
  readonly keptNotes: KeptNotes;
  readonly dryRun: boolean;
  readonly hooks = this.context.hooks;
  /** Commits that this run made again, without a note that was marked: the new id by the old. */
  readonly remade = new Map<ObjectId, ObjectId>();
  /** Other refs to set at the next save. */
  private readonly extraRefs = new Map<string, ObjectId | null>();
  /** What the store holds. */
  saved: { head: ObjectId; state: string };

  constructor(context: WorkspaceContext, settings: Settings, store: Store, options: SessionOptions) {
    super(context, settings, store);
    const state = store.readState();
    if (!state) throw damaged(`${store.file("state.json")} is missing.`);
    this.state = state;
    this.saved = { head: this.head, state: JSON.stringify(state) };
    leaveOriginal(context, state);
    this.folderTree = new Tree(this.objects, store.refs.read(REFS.folder));
    this.folder = new Folder(context.fs, context.dir, settings["entries.include"] ?? [], {
      folder: () => this.folderTree,
      head: () => this.tip(),
    });
    this.asides = new Asides(context.fs, store.dir);
    this.replacer = new Replacer(this.folder, store.dir, this.asides);
    this.report = options.report ?? new ReportBuilder();
    this.files = new FileStates(this, this.report.findings);
    this.keptNotes = new KeptNotes(this);
    this.dryRun = options.dryRun ?? false;
  }

  /** A dry run in another workspace on this machine, without its lock. The caller releases its objects. */
  lookAt(dir: string): Session {
    const context = new WorkspaceContext(dir, this.context.options, this.hooks);
    return new Session(context, context.readSettings(), new Store(context.fs, context.storeDir), { dryRun: true });
  }

  private get author(): Person {
    return this.dryRun ? NOBODY : this.context.author;
  }

  /** This workspace as the owner of a new conflict. Lazy, since finding the author starts git. */
  readonly conflictOwner = (): ConflictOwner => ({
    owner: this.state.id,
    author: identityField(this.author.name),
    strategy: this.settings["merge.strategy"] ?? (this.hosted ? "entry" : "text"),
  });

  override spell(path: string): string {
    const here = hasOneForm(path) ? [path] : this.folder.names.namesakes(path);
    return here.includes(path) ? path : (here.find((other) => looksAlike(other, path)) ?? super.spell(path));
  }

  protected override originsOf(path: string): Version[] {
    return [this.folderTree.version(path)];
  }

  draft(tree: Tree = this.tip()): Draft {
    return new Draft(tree, {
      guards: guardsOf(tree),
      stampKeys: this.settings["merge.stampKeys"],
      occasion: this.fetched,
    });
  }

  owns(record: OpenRecord): record is ConflictRecord {
    return isConflict(record) && (record.owner === this.state.id || this.state.adopted.includes(record.owner));
  }

  commit(tree: Tree, options: CommitOptions): void {
    this.head = this.stageCommit(tree, options);
  }

  stageCommit(tree: Tree, options: CommitOptions): ObjectId {
    const commit = newCommit(this.context, tree, options.parents ?? [this.head], options, this.author);
    return this.dryRun ? this.objects.stage("commit", formatCommit(commit)) : stageSigned(this, commit);
  }

  /** Keeps the head's history on a ref that is never pushed, before the head leaves it. */
  keepHistoryPrivately(): void {
    this.setRef(`${REFS.beforeJoin}/${this.head}`, this.head);
  }

  /** At the next save. */
  setRef(name: string, to: ObjectId | null): void {
    this.extraRefs.set(name, to);
  }

  /** Lets the features add to a tree that holds new text. */
  async beforeCommit(tree: Tree, judged?: Flag[]): Promise<void> {
    for (const hooks of this.hooks) await hooks.beforeCommit?.(this, tree, judged);
  }

  /** None once history has been made again: a version that it no longer has would pass its own lines for a teammate's deletion. */
  get arrivals(): LocalState["arrivals"] {
    const { arrivals } = this.state;
    const isKept = (): boolean =>
      this.head === this.saved.head || this.store.graph.isAncestor(this.saved.head, this.head);
    return arrivals && isKept() ? arrivals : undefined;
  }

  async save(): Promise<void> {
    this.state.arrivals = this.arrivals;
    this.keptNotes.save();
    const wanted = new Map<string, ObjectId | null>([
      [REFS.head, this.head],
      [REFS.folder, this.folderTree.write()],
      [REFS.base, this.base],
      [REFS.fetched, this.fetched],
      ...this.extraRefs,
    ]);
    const refs = [...wanted].map(([name, to]) => ({ name, from: this.store.refs.read(name), to }));
    const moves = [...refs, ...conflictRefMoves(this.store.refs, this.tip())].filter(({ from, to }) => from !== to);
    const state = JSON.stringify(this.state);
    this.store.graph.generations.of(this.head);
    await this.store.transact({ refs: moves, ...(state !== this.saved.state && { state: this.state }) });
    this.saved = { head: this.head, state };
  }

  /** Finishes the bookkeeping of a folder update that was cut short. The files that it never reached stay pending. */
  async recoverFolder(): Promise<void> {
    const landed = this.replacer.interrupted();
    if (!landed) return;
    for (const { path, version } of landed) if (version !== undefined) this.folderTree.put(path, version);
    await this.save();
    this.replacer.finish();
  }
}

/** Runs one operation under the workspace's lock, after finishing whatever a crash left half done. */
export async function withSession<T>(
  context: WorkspaceContext,
  options: SessionOptions,
  operate: (session: Session) => T | Promise<T>,
): Promise<T> {
  refuseSecretMessage(options.message);
  const store = new Store(context.fs, context.storeDir);
  // Refuses a newer format before anything else in the store is trusted.
  store.readState();
  const settings = context.readSettings();
  if (!options.dryRun) refuseSecret(context.agent, "The agent's name");
  const unlock = await context.lock("folder", settings).catch((error: unknown) => {
    // Memory mounted read-only can still be read.
    if (options.dryRun && ["EROFS", "EACCES"].includes(errno(error) ?? "")) return null;
    throw error;
  });
  let session: Session | undefined;
  try {
    if (unlock) await store.recover();
    session = new Session(context, settings, store, options);
    if (unlock) await session.recoverFolder();
    for (const hooks of options.dryRun ? [] : session.hooks) await hooks.onOpen?.(session);
    // In a session of its own, so that a note which it is the first to meet is still news to this one.
    if (options.message) refuseHomeMessage(new Session(context, settings, store, { dryRun: true }), options.message);
    const result = await operate(session);
    if (!options.dryRun) await packIfDue(session);
    return result;
  } finally {
    await session?.replacer.incoming.dropAhead();
    store.objects.release();
    unlock?.();
  }
}
