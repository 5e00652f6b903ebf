import { explain, ifPossible, TmemError } from "../core/errors.js";
import { readIfPresent, removeIfPresent, statIfPresent, writeAtomically } from "../core/files.js";
import { findProgram } from "../core/programs.js";
import { countPacks, hasManyLoose, packSomeLoose } from "../git/loose.js";
import { runGit } from "../remote/git-process.js";
import type { Session } from "./session.js";

/** Each pack costs a little at every start. */
const MOST_PACKS = 30;
/** Others wait for the lock meanwhile, by default for 15 seconds. Large packs are left as they are, so it is seldom met. */
const UNASKED = { settings: ["gc.bigPackThreshold=8m"], timeoutMs: 5000 };
/** Why packing by itself last failed. */
const FAILURE = "packing-failure";
const RETRY_AFTER_MS = 24 * 3_600_000;

function hasGit({ context }: Session): boolean {
  return context.onRealDisk && Boolean(findProgram("git", context.env));
}

/** Joins the packs into one with deltas, where there is a git to do it. It keeps unreachable objects for two weeks. */
export async function repack(
  session: Session,
  { settings = [], timeoutMs }: Partial<typeof UNASKED> = {},
): Promise<void> {
  const { context, store } = session;
  if (!hasGit(session)) return;
  context.progress("Packing the store");
  store.objects.release();
  const all = ["gc.pruneExpire=2.weeks.ago", "repack.writeBitmaps=false", ...settings];
  const args = [...all.flatMap((setting) => ["-c", setting]), "gc", "--quiet"];
  const { code, timedOut } = await runGit(args, { env: context.env, gitdir: store.dir, timeoutMs });
  if (code === 0) return;
  const message = timedOut ? "git took too long to pack the store." : "git could not pack the store.";
  throw new TmemError("damaged-store", message, { hint: "See what is wrong: tmem verify" });
}

/** Removes every object that no ref reaches. No fetch may be under way. */
export async function pruneNow(session: Session): Promise<void> {
  const { clearPackLitter, pruneUnreachable } = await import("../git/prune.js");
  clearPackLitter(session.store);
  const settings = ["gc.pruneExpire=now", "gc.bigPackThreshold=0", "gc.writeCommitGraph=false"];
  // git gives up on some trees that the guards merely reject.
  const isPruned =
    hasGit(session) &&
    (await repack(session, { settings }).then(
      () => true,
      () => false,
    ));
  if (!isPruned) pruneUnreachable(session.store);
}

/**
 * One bounded step, after a command that changed the store. That command's work is done, so a failure is kept for the
 * next reports, and is not run into again for a day.
 */
export async function packIfDue(session: Session): Promise<void> {
  const { store } = session;
  const note = (cause: string): void =>
    ifPossible(() => writeAtomically(store.fs, store.file(FAILURE), cause, { durable: false }));
  try {
    const failure = statIfPresent(store.fs, store.file(FAILURE));
    if (failure && Date.now() - failure.mtimeMs < RETRY_AFTER_MS) return;
    if (failure) forgetPackingFailure(session);
    if (hasManyLoose(store)) packSomeLoose(store);
    else if (countPacks(store) > MOST_PACKS && hasGit(session)) {
      await repack(session, UNASKED);
      if (countPacks(store) > MOST_PACKS) note("It has too many large packs.");
    }
  } catch (error) {
    note(explain(error).message);
  }
}

export function forgetPackingFailure({ store }: Session): void {
  removeIfPresent(store.fs, store.file(FAILURE));
}

export function warnOfPackingFailure({ store, report }: Session): void {
  const cause = ifPossible(() => readIfPresent(store.fs, store.file(FAILURE)));
  if (cause) report.warn("packing-failed", `The store was not packed, and will get slower. ${cause} Run: tmem gc`);
}
