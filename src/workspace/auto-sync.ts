import { explain, type TmemError } from "../core/errors.js";
import { callsForSync } from "../core/states.js";
import type { Report } from "../core/types.generated.js";
import type { Workspace } from "./workspace.js";

export interface AutoSyncOptions {
  /** How long after the last nudge to sync. */
  debounceMs?: number;
  /** How long after one sync to start the next, when nothing nudges. */
  pollMs?: number;
  /** Drops a nudge when there is nothing to send. For a file watcher, which also sees what a sync itself writes. */
  checkNudges?: boolean;
  /** Told of every sync, whether or not it changed anything. */
  onReport?(report: Report): void;
  onError?(error: TmemError): void;
}

export interface AutoSync {
  /** Settles when the first sync has ended, well or not. */
  readonly first: Promise<void>;
  /** Says that the folder has changed. */
  nudge(): void;
  /** Waits for a sync under way, then shares what is still unsent, once. A failure goes to `onError`. */
  stop(): Promise<void>;
}

const LONGEST_BACK_OFF_MS = 5 * 60_000;

/** Syncs at once, after nudges stop, and on a poll that slows down while syncs fail. Never two at a time. */
export function startAutoSync(workspace: Workspace, options: AutoSyncOptions): AutoSync {
  const { debounceMs = 2_000, pollMs = 30_000 } = options;
  // Two timers, so that edits which never pause cannot put off the poll.
  let debounce: NodeJS.Timeout | undefined;
  let poll: NodeJS.Timeout | undefined;
  let running: Promise<void> | undefined;
  let stopping: Promise<void> | undefined;
  /** What waits for the running sync to end. */
  let due: "sync" | "check" | undefined;
  let isNudged = false;
  let failures = 0;

  async function syncOnce(): Promise<void> {
    clearTimeout(poll);
    due = undefined;
    isNudged = false;
    try {
      const report = await workspace.sync({ unattended: true });
      failures = 0;
      options.onReport?.(report);
    } catch (error) {
      failures++;
      options.onError?.(explain(error));
    } finally {
      const wait = Math.max(pollMs, Math.min(pollMs * 2 ** failures, LONGEST_BACK_OFF_MS));
      if (!stopping) poll = setTimeout(request, wait, "sync");
    }
  }

  async function syncIfUnsent(): Promise<void> {
    if (callsForSync(await workspace.status().catch(() => null))) await syncOnce();
  }

  function request(kind: "sync" | "check"): void {
    if (due !== "sync") due = kind;
    if (running || stopping) return;
    const step = due === "sync" ? syncOnce : syncIfUnsent;
    due = undefined;
    running = step().finally(() => {
      running = undefined;
      if (due) request(due);
    });
  }

  async function finish(): Promise<void> {
    clearTimeout(debounce);
    clearTimeout(poll);
    await running;
    // Asks the folder, since an edit made a moment ago may not have nudged yet.
    await syncIfUnsent();
  }

  request("sync");
  return {
    first: Promise.resolve(running),
    nudge() {
      if (stopping) return;
      isNudged = true;
      clearTimeout(debounce);
      debounce = setTimeout(() => isNudged && request(options.checkNudges ? "check" : "sync"), debounceMs);
    },
    stop() {
      stopping ??= finish();
      return stopping;
    },
  };
}
