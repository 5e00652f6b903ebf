import type { LocalState } from "../../core/types.generated.js";

/**
 * The files that hold what the enclosing git repository wrote, or lack what it removed. That is nobody's edit, so the next
 * update brings the memory back, except to a file that is pinned: git could not switch back if that one changed.
 */
export class CheckedOutFiles {
  private readonly found = new Set<string>();

  /** Pins outlast the run. `state.json` keeps them under the key `visiting`. */
  constructor(private readonly session: { state: LocalState }) {}

  get pinned(): string[] {
    return this.session.state.visiting ?? [];
  }

  set pinned(paths: string[]) {
    this.session.state.visiting = paths.length > 0 ? paths.toSorted() : undefined;
  }

  get paths(): Set<string> {
    return new Set([...this.found, ...this.pinned]);
  }

  add(path: string): void {
    this.found.add(path);
  }

  /** Lets the next update write over these paths. */
  unpin(picks: (path: string) => boolean): void {
    this.pinned = this.pinned.filter((path) => !picks(path));
  }
}
