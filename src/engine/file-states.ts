import type { EntryReport } from "../core/types.generated.js";
import { type ConflictRecord, readRecords } from "../metadata/conflicts.js";
import type { Tree } from "../model/tree.js";
import type { LocalText } from "./privacy/privacy.js";
import type { Session } from "./session.js";

/** Why a file stays as it is. A file has one reason at a time. */
type Cause =
  /** Its edit is in no commit, and incoming changes to it wait. */
  | { state: "held" | "rejected"; problem: EntryReport }
  /** It holds what the enclosing git repository wrote, or lacks what that removed. That is nobody's edit. */
  | { state: "checked-out" }
  /** The disk would not let tmem bring it up to date. It has a warning. */
  | { state: "behind" };

/** What a run has found out about a file. An index can have lines at home beside any cause. */
export interface Finding {
  cause?: Cause;
  home?: LocalText;
}

/**
 * Why each file is not simply what the head says. Findings last for a run, which may have several sessions. Incoming holds
 * and pins last longer, in `state.json`, and disputes are records in the tree.
 */
export class FileStates {
  constructor(
    private readonly session: Session,
    private readonly found: Map<string, Finding>,
  ) {}

  /** The paths that have a finding or a pin. */
  get paths(): string[] {
    return [...new Set([...this.found.keys(), ...this.pinned])];
  }

  causeAt(path: string): Cause | undefined {
    return this.found.get(path)?.cause;
  }

  setCause(path: string, cause: Cause): void {
    this.found.set(path, { ...this.found.get(path), cause });
  }

  clearCause(path: string): void {
    const home = this.homeAt(path);
    if (home) this.found.set(path, { home });
    else this.found.delete(path);
  }

  /** Before a scan of these paths, or of all: what it will find again is forgotten. */
  forget(paths: Iterable<string> = [...this.found.keys()]): void {
    for (const path of paths) {
      const cause = this.causeAt(path);
      if (cause && !("problem" in cause)) this.found.set(path, { cause });
      else this.found.delete(path);
    }
  }

  /** Why a file's edit is held or rejected, if it is. */
  problemAt(path: string): EntryReport | undefined {
    const cause = this.causeAt(path);
    return cause && "problem" in cause ? cause.problem : undefined;
  }

  get problems(): EntryReport[] {
    return [...this.found.keys()].flatMap((path) => this.problemAt(path) ?? []);
  }

  setProblem(problem: EntryReport): void {
    this.setCause(problem.path, { state: problem.state === "held" ? "held" : "rejected", problem });
  }

  /** Set for a file of which some or all stays on this machine. */
  homeAt(path: string): LocalText | undefined {
    return this.found.get(path)?.home;
  }

  get atHome(): [string, LocalText][] {
    return [...this.found].flatMap(([path, { home }]): [string, LocalText][] => (home ? [[path, home]] : []));
  }

  setHome(path: string, home: LocalText): void {
    this.found.set(path, { ...this.found.get(path), home });
  }

  /**
   * The checked-out files that an update leaves alone, since git could not switch back if they changed. `state.json` keeps
   * them under the key `visiting`.
   */
  get pinned(): string[] {
    return this.session.state.visiting ?? [];
  }

  set pinned(paths: string[]) {
    this.session.state.visiting = paths.length > 0 ? paths.toSorted() : undefined;
  }

  unpin(picks: (path: string) => boolean): void {
    this.pinned = this.pinned.filter((path) => !picks(path));
  }

  get checkedOut(): Set<string> {
    const found = [...this.found.keys()].filter((path) => this.causeAt(path)?.state === "checked-out");
    return new Set([...found, ...this.pinned]);
  }

  /** By path: the conflicts whose `ours` a file here holds. Edits to such a file go to the record, not to the path. */
  disputed(tree: Tree = this.session.tip()): Map<string, ConflictRecord> {
    const { session } = this;
    const own = readRecords(tree).filter((record) => session.owns(record));
    return new Map(
      own.filter(({ path, ours }) => session.folderTree.version(path) === ours).map((record) => [record.path, record]),
    );
  }

  /** Returns a test for the files that an update must not write over. */
  frozen(): (path: string) => boolean {
    const { state, keptNotes } = this.session;
    const lasting = new Set([...state.held, ...this.pinned]);
    return (path) =>
      lasting.has(path) || Boolean(this.problemAt(path) || this.homeAt(path)?.personal || keptNotes.get(path));
  }
}
