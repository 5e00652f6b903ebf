import { randomBytes } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ifPossible, TmemError } from "../core/errors.js";
import { namesIn, removeIfPresent, statIfPresent } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import { NOT_LISTENING_YET, openLivenessSocket, probeLivenessSocket } from "./liveness-socket.js";
import { LockQueue } from "./lock-queue.js";
import { isStopped, livenessOf, ownIdentity, sharesKernel } from "./process-identity.js";

const HEARTBEAT_MS = 5_000;
/** How long a holder on another machine may miss its heartbeat. */
const SILENT_FOR_MS = 120_000;

function canHoldSockets(fs: FileSystem): boolean {
  return process.platform === "linux" && fs.lstatSync === lstatSync;
}

/** Ends a ticket's name. Through a second mount of a network disk, a live socket would seem dead. */
function deviceOf(fs: FileSystem, dir: string): string {
  return `-${fs.statSync(dir).dev.toString(36)}`;
}

/** Asks the best witness there is: the ticket's socket, then the table of processes, then the heartbeat. */
async function isLive(fs: FileSystem, dir: string, ticket: string): Promise<boolean> {
  const stat = statIfPresent(fs, join(dir, ticket));
  if (!stat) return false;
  const hasSocket = canHoldSockets(fs) && stat.isSocket() && sharesKernel(ticket) && ticket.endsWith(deviceOf(fs, dir));
  let liveness = hasSocket ? await probeLivenessSocket(dir, ticket) : "unknown";
  if (liveness === "unknown") liveness = livenessOf(ticket, stat.mtimeMs);
  return liveness === "unknown" ? Date.now() - stat.mtimeMs < SILENT_FOR_MS : liveness === "alive";
}

/** The first live ticket but one's own. The dead ones before it are cleared away. */
export async function findHolder(fs: FileSystem, dir: string, own?: string): Promise<string | undefined> {
  for (const name of namesIn(fs, dir)) {
    if (name === own) continue;
    if (await isLive(fs, dir, name)) {
      if (!name.endsWith(NOT_LISTENING_YET)) return name;
    } else removeIfPresent(fs, join(dir, name));
  }
  return undefined;
}

/** Returns the function that takes it away again. */
async function leaveTicket(fs: FileSystem, dir: string, name: string): Promise<() => void> {
  const ticket = join(dir, name);
  const closeSocket = canHoldSockets(fs) ? await openLivenessSocket(dir, name) : null;
  if (!closeSocket) fs.closeSync(fs.openSync(ticket, "wx"));
  // The work under the lock meets the same fault, and can report it.
  const beat = (): void => ifPossible(() => fs.utimesSync(ticket, new Date(), new Date()));
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    closeSocket?.();
    removeIfPresent(fs, ticket);
  };
}

/**
 * Each contender leaves a ticket named after its process, and holds the lock if it then sees no other live one. No two
 * tickets share a name, so clearing a dead one can never remove the lock of a process that has just taken over.
 * Returns the function that gives the lock back, or else the rival's ticket.
 */
async function contend(fs: FileSystem, dir: string): Promise<(() => void) | string> {
  const name = `${ownIdentity()}-${randomBytes(4).toString("hex")}${deviceOf(fs, dir)}`;
  const release = await leaveTicket(fs, dir, name);
  const rival = await findHolder(fs, dir, name).catch((error: unknown) => {
    release();
    throw error;
  });
  if (rival === undefined) return release;
  release();
  return rival;
}

/**
 * Takes the lock that `dir` stands for, in order of arrival, and returns the function that gives it back. `waitMs` is how
 * long the line may stand still: a long one that moves is no reason to give up.
 */
export async function acquire(fs: FileSystem, dir: string, waitMs: number): Promise<() => void> {
  fs.mkdirSync(dir, { recursive: true });
  const queue = new LockQueue(fs, `${dir}-queue`);
  let moved: { at: number; holder: string; ahead: number } | undefined;
  try {
    for (;;) {
      // Looking first keeps those who wait out of each other's way.
      const holder = (await findHolder(fs, dir)) ?? (queue.isFirst() ? await contend(fs, dir) : undefined);
      if (typeof holder === "function") return holder;
      queue.stand();
      const [at, ahead] = [performance.now(), queue.ahead().length];
      if (holder !== undefined) {
        queue.noteHeld();
        // Both must change: others giving up is no progress, and neither is the turn of one who jumped the line.
        if (!moved || (holder !== moved.holder && ahead < moved.ahead)) moved = { at, holder, ahead };
        if (at - moved.at >= waitMs) throw locked(holder);
      }
      // The next in line looks most often, and less so behind a long operation.
      const pause = Math.max(10 * (ahead + 1), (at - (moved?.at ?? at)) / 20);
      await sleep(Math.random() * Math.min(pause, 100));
    }
  } finally {
    queue.leave();
  }
}

export const pidOf = (ticket: string): number => Number(ticket.split("-")[3]);

export function locked(holder: string): TmemError {
  const [pid, isFrozen] = [pidOf(holder), isStopped(holder)];
  const message = `Another tmem process (pid ${pid}) is using this workspace${isFrozen ? ", and is suspended" : ""}.`;
  const hint = isFrozen
    ? `Let it go on: kill -CONT ${pid}`
    : "Try again when it is done, or wait longer: tmem config lock.timeout <seconds>";
  return new TmemError("locked", message, { hint });
}
