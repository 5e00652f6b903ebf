// A listening Unix socket is a sign of life that the kernel keeps: it answers while its process is busy or frozen, is
// refused from the moment that the process dies, and means the same in every container that sees the file.
import * as fs from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { errno } from "../core/errors.js";
import { removeIfPresent } from "../core/files.js";
import type { Liveness } from "./process-identity.js";

/** Ends the name of a socket that is not yet in its place. */
export const NOT_LISTENING_YET = ".new";

/** A socket's address holds about 100 bytes, which a workspace's path may exceed. */
async function byShortPath<T>(dir: string, use: (shortDir: string) => Promise<T>): Promise<T> {
  const fd = fs.openSync(dir, "r");
  try {
    return await use(`/proc/self/fd/${fd}`);
  } finally {
    fs.closeSync(fd);
  }
}

/** Listens at `name`, and returns the function that stops. Null where the disk or a sandbox allows no socket. */
export async function openLivenessSocket(dir: string, name: string): Promise<(() => void) | null> {
  const server = createServer({ pauseOnConnect: true }, (socket) => socket.destroy()).unref();
  try {
    // Under another name first, since between `bind` and `listen` it looks dead.
    await byShortPath(dir, (shortDir) => {
      const options = { path: `${shortDir}/${name}${NOT_LISTENING_YET}`, exclusive: true, writableAll: true };
      return new Promise<void>((done, fail) => server.on("error", fail).listen(options, done));
    });
    fs.renameSync(join(dir, name + NOT_LISTENING_YET), join(dir, name));
    return () => server.close();
  } catch {
    server.close();
    removeIfPresent(fs, join(dir, name + NOT_LISTENING_YET));
    return null;
  }
}

export function probeLivenessSocket(dir: string, name: string): Promise<Liveness> {
  // EAGAIN: so many have asked that the queue of a frozen process is full.
  const meanings: Record<string, Liveness> = { ECONNREFUSED: "dead", EAGAIN: "alive" };
  return byShortPath(dir, (shortDir) => {
    const socket = connect(`${shortDir}/${name}`);
    return new Promise<Liveness>((done) => {
      socket.on("connect", () => done("alive")).on("error", (error) => done(meanings[errno(error) ?? ""] ?? "unknown"));
    }).finally(() => socket.destroy());
  });
}
