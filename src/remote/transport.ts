import type { GitSetting } from "./git-process.js";

/** A ref below this remembers where a branch of the remote was last seen. If it is lost, the next fetch brings it back. */
export const TRACKING_REFS = "refs/remotes/origin";

/** Moves one branch between the store and a remote. Failures are `TmemError`s that never hold a credential. */
export interface Transport {
  /** The branch's tip, or null when there is no such branch. It downloads nothing. */
  peek(): Promise<string | null>;
  /** Logs in as a push of `commit` would, and sends nothing. So the server's hooks and branch rules get no say. */
  rehearsePush(commit: string): Promise<void>;
  /** Downloads the branch's objects into the store and returns its tip; null when the repository exists but has no such branch. */
  fetch(): Promise<string | null>;
  /**
   * Compare-and-swap, from `expected`, the tip that we believe the branch has (null: none). Only for a purge or a
   * proposal's branch is it ever no ancestor of `commit`, and a `commit` of null deletes the latter. "stale": the branch
   * is not at `expected` (moved, rewound, deleted, or someone else held its ref lock). Already at `commit` counts as "pushed".
   */
  push(update: { commit: string | null; expected: string | null }): Promise<"pushed" | "stale">;
}

export interface TransportOptions {
  gitdir: string;
  url: string;
  gitSettings?: GitSetting[] | undefined;
  /** `tmem/<scope>` */
  branch: string;
  /** A fetch also brings the branches below this prefix, as tracking refs. */
  mirror?: string;
  /** The whole environment: `process.env` is never read. */
  env: Record<string, string | undefined>;
  /** No person has named this host, so it does not get `TMEM_TOKEN`. */
  withoutToken?: boolean;
  /** Whether git and ssh may ask for a password on the terminal. */
  interactive: boolean;
  /** How long the remote may be silent. A transfer that makes progress can take any time. */
  timeoutMs: number;
  onProgress?: (text: string) => void;
}
