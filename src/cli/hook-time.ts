// How long a hook may keep git or an agent waiting.
import { setTimeout as sleep } from "node:timers/promises";
import { TmemError } from "../core/errors.js";
import type { Workspace } from "../workspace/workspace.js";

function hookSeconds(byDefault = 10): number {
  const given = Number(process.env.TMEM_HOOK_TIMEOUT);
  return given > 0 ? Math.min(given, 3600) : byDefault;
}

/** When a hook that begins its work now must end it. All of its steps share that time. */
export function deadline(seconds?: number): number {
  return Date.now() + hookSeconds(seconds) * 1000;
}

/** The work goes on after the limit, until the process exits; that stops git, and a store survives it like any crash. */
export async function inTime<T>(workspace: Workspace, until: number, work: Promise<T>): Promise<T> {
  const done = await Promise.race([work.then((value) => ({ value })), sleep(until - Date.now(), undefined)]);
  if (done) return done.value;
  throw (
    (await workspace.background().obstacle()) ??
    new TmemError("remote-unreachable", `Gave up on the memory after ${hookSeconds()} s.`, {
      hint: "To wait for it: tmem sync",
    })
  );
}

export async function exitWhenFlushed(code: number): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) await new Promise((flushed) => stream.write("", flushed));
  process.exit(code);
}
