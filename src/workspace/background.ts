// The one process that pulls, syncs and indexes for a workspace's hooks. It outlives them, the client and their signals. A request
// is an empty file named after its job, so any number of requests that wait are one.
import { spawn } from "node:child_process";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { explain, type TmemError } from "../core/errors.js";
import { readCache, removeIfPresent, statIfPresent, writeCache } from "../core/files.js";
import type { BackgroundResult, Report } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import type { WorkspaceContext } from "../engine/context.js";
import { pull, sync } from "../engine/sync.js";
import { ledgerDigest } from "../features/rot/ledger-digest.js";
import { acquire, findHolder, locked, pidOf } from "../git/lock.js";
import { isStopped } from "../git/process-identity.js";
import { maskSecrets } from "../guards/guards.js";
import { withView } from "../view/view.js";
import { inOthers, withOutcome } from "./other-memories.js";
import { creditTurn } from "./sessions/turns.js";

/** Each does the work of those after it. */
const JOBS = ["sync", "pull", "index"] as const;
type Job = (typeof JOBS)[number];

export type Outcome = Report | { error: NonNullable<BackgroundResult["error"]> };

/** Enough to outwait an exchange that runs into `remote.timeout`, at the default settings. */
const MOST_LOCK_WAITS = 8;
/** A request this new has a process on its way, even if that has no lock yet. */
const STARTING_MS = 5000;
const OTHERS_MS = 1500;
const POLL_MS = 25;
const INTERRUPTED = { code: "interrupted", message: "The sync was cut short.", hint: "To finish it: tmem sync" };

export class Background {
  constructor(private readonly context: WorkspaceContext) {}

  /** Only the command may call this, as it runs the same script. "last-sync" first waits for this process to end. */
  start(role: "background" | "last-sync"): ReturnType<typeof spawn> {
    const { dir, env, options } = this.context;
    const args = [resolve(process.argv[1] ?? ""), "-C", dir, "hook", role];
    const child = spawn(process.execPath, [...args, ...(options.hosted ? ["--hosted"] : [])], {
      env: { ...env, TMEM_IN_HOOK: "1" },
      cwd: dir,
      stdio: [role === "last-sync" ? "pipe" : "ignore", "ignore", "ignore"],
      detached: true,
      windowsHide: true,
    });
    // One that cannot start leaves its request for the next.
    child.on("error", () => {}).unref();
    return child;
  }

  /** Leaves a request for `serve`. False if it is taken at once, or the disk cannot be written. */
  leave(job: Job): boolean {
    if (!this.requested(job)) writeCache(this.context.fs, this.file(job), {});
    return this.requested(job) !== null;
  }

  /** Has the job done. Returns a function that waits for it, and gives undefined if it is not done by `until`. */
  async request(job: Job): Promise<(until: number) => Promise<Outcome | undefined>> {
    const since = Date.now();
    const isStarting = JOBS.some((one) => Math.abs(since - (this.requested(one)?.mtimeMs ?? 0)) < STARTING_MS);
    if (this.leave(job) && !isStarting && !(await this.holder("background"))) this.start("background");
    return async (until) => {
      do {
        const isAlive = this.requested(job) || (await this.holder("background"));
        const result = readCache(this.context.fs, this.file("result.json"), valid.BackgroundResult);
        if (result && result.startedAt >= since && [job, "sync"].includes(result.job))
          return result.error ? { error: result.error } : (result.report as unknown as Report);
        if (!isAlive) return { error: INTERRUPTED };
        await sleep(POLL_MS);
      } while (Date.now() < until);
      return undefined;
    };
  }

  /** Does the jobs until none is left, unless another process is doing them. */
  async serve(): Promise<void> {
    // Asked again after the lock is given back, since a request that saw it held has started no process.
    while (JOBS.some((job) => this.requested(job))) {
      const unlock = await acquire(this.context.fs, this.context.lockDir("background"), 1000);
      try {
        for (let job = this.take(); job; job = this.take()) {
          if (job !== "index") await this.run(job);
          // A request that waits is more urgent, and will end here too.
          if (!this.requested("sync") && !this.requested("pull")) await this.prepareReading().catch(() => {});
        }
      } finally {
        unlock();
      }
    }
  }

  /** Why work is late, if the cause is another tmem and not the remote. */
  async obstacle(): Promise<TmemError | undefined> {
    const [folder, remote, own] = await Promise.all(["folder", "remote", "background"].map((one) => this.holder(one)));
    const isOurs = (ticket: string): boolean =>
      pidOf(ticket) === process.pid || (own !== undefined && pidOf(ticket) === pidOf(own));
    const blocking = [folder, remote, own].find((ticket) => ticket && (isStopped(ticket) || !isOurs(ticket)));
    return blocking ? locked(blocking) : undefined;
  }

  private take(): Job | undefined {
    const waiting = JOBS.filter((job) => this.requested(job));
    for (const job of waiting) removeIfPresent(this.context.fs, this.file(job));
    return waiting[0];
  }

  private async run(job: "sync" | "pull"): Promise<void> {
    const result: BackgroundResult = { job, startedAt: Date.now() };
    const others = inOthers(this.context, job, { unattended: true });
    for (let waits = 1; !result.report && !result.error; waits++) {
      try {
        await creditTurn(this.context);
        const report = await (job === "pull" ? pull(this.context, {}) : sync(this.context, { unattended: true }));
        // A hook waits for this result, and must not wait long for another memory's remote.
        const outcome = await Promise.race([others, sleep(OTHERS_MS, undefined, { ref: false })]);
        result.report = { ...(outcome ? withOutcome(report, outcome) : report) };
      } catch (thrown) {
        const { code, message, hint } = explain(thrown);
        if (code !== "locked" || waits === MOST_LOCK_WAITS)
          result.error = { code, message: maskSecrets(message), hint: maskSecrets(hint) };
      }
    }
    writeCache(this.context.fs, this.file("result.json"), result);
    await others;
  }

  /** Builds what a hook has no time to. Whatever fails here fails for the next reader too, who reports it. */
  private prepareReading(): Promise<void> {
    return withView(this.context, { hosted: false, withOthers: true }, (view) => {
      view.buildIndex();
      for (const { session, head } of view.stores) ledgerDigest(session, head);
    });
  }

  private file(name: string): string {
    return join(this.context.storeDir, "cache", "background", name);
  }

  private requested(job: Job): { mtimeMs: number } | null {
    return statIfPresent(this.context.fs, this.file(job));
  }

  private holder(lock: string): Promise<string | undefined> {
    return findHolder(this.context.fs, this.context.lockDir(lock)).catch(() => undefined);
  }
}
