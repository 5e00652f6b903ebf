import type { EntryNote, EntryReport, Report, Warning } from "../core/types.generated.js";
import type { Outcome } from "../merge/draft.js";
import { kindOfChange } from "../model/tree-diff.js";
import type { Finding } from "./file-states.js";

/** What a run has done and met so far. Open records are not listed here: the report reads them from the final tree. */
export class ReportBuilder {
  readonly entries = new Map<string, EntryReport>();
  /** By path. Read and changed through `FileStates`. */
  readonly findings = new Map<string, Finding>();
  /** Ids of the records that this run made. */
  readonly opened = new Set<string>();
  readonly warnings = new Map<string, Warning>();
  /** The unpushed commits were made again after the host refused them, which is worth one try. */
  isRestamped = false;
  /** Why a commit was left unsigned, with the next step. */
  signingFailure: string | undefined;
  /** Set once this run has pushed: true for the memory's branch, or else the proposal. */
  pushed: true | Report["proposal"];

  add(outcome: Outcome, extra: Partial<EntryReport> = {}): void {
    const { path, state, base, local, remote, conflict } = outcome;
    const earlier = this.entries.get(path)?.state;
    if (state === "both-changed") {
      this.opened.add(conflict ?? "");
      this.entries.delete(path);
    } else if (state === "clean-apply") {
      this.entries.set(path, { ...outcome, ...extra });
    } else if (earlier !== "clean-apply") {
      const change = kindOfChange({ before: base, after: state === "local-only" ? local : remote });
      this.entries.set(path, { ...this.entries.get(path), ...outcome, change, ...extra });
    }
  }

  /** One warning is kept for each code and subject. */
  warn(code: string, message: string, path?: string, subject = path ?? message): void {
    this.warnings.set(`${code} ${subject}`, { code, message, ...(path !== undefined && { path }) });
  }

  withdraw(code: string, subject: string): void {
    this.warnings.delete(`${code} ${subject}`);
  }
}

/** The trailers for what a diff cannot show: merges, disputes, and conflicts that closed by themselves. */
export function notesOn(outcomes: Outcome[]): EntryNote[] {
  return outcomes
    .filter(({ state }) => state === "clean-apply" || state === "both-changed")
    .map(({ path, state, conflict }) => ({
      path,
      state,
      conflict,
      ...(conflict && state === "clean-apply" && { choice: "merged" }),
    }));
}
