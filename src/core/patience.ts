// On Windows a file that a virus scanner, an indexer or a backup has open cannot be replaced, removed, or at times read.
// They let go within moments.
import * as nodeFs from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { errno, ifPossible } from "./errors.js";
import type { FileSystem } from "./host.js";

const IN_USE = new Set(["EBUSY", "EPERM", "EACCES"]);
const RETRIED = [
  "mkdirSync",
  "openSync",
  "readFileSync",
  "renameSync",
  "rmSync",
  "unlinkSync",
  "writeFileSync",
] as const;

/** Without one of the store's files a command stops. An entry just waits for the next, and there may be thousands. */
const PATIENCE_MS = { store: 2000, entry: 500 };
/** After a wait in vain for one entry, the others get only a second look for so long. */
const SKIP_WAITING_MS = 10_000;

/** Whether an error may mean only that another program has the file open. */
function mayBeInUse(error: unknown): boolean {
  return IN_USE.has(errno(error) ?? "");
}

/** Calls `action` again, for up to `ms`, while the file may be in use. */
export function persist<T>(action: () => T, ms = PATIENCE_MS.store): T {
  for (let pause = 5, left = ms; ; left -= pause, pause = Math.min(2 * pause, 100)) {
    try {
      return action();
    } catch (error) {
      if (left <= 0 || !mayBeInUse(error)) throw error;
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
  }
}

/** Whether permissions account for a refusal, so that no wait will help. Windows does not tell. */
function isForbidden(fs: FileSystem, file: string): boolean {
  if (process.platform === "win32" || fs.lstatSync !== nodeFs.lstatSync) return false;
  const allows = (path: string, mode: number): boolean =>
    ifPossible(() => nodeFs.accessSync(path, mode) === undefined) ?? false;
  let dir = dirname(file);
  while (!nodeFs.existsSync(dir) && dir !== dirname(dir)) dir = dirname(dir);
  const { R_OK, W_OK, X_OK } = nodeFs.constants;
  return !allows(dir, W_OK | X_OK) || (nodeFs.existsSync(file) && !allows(file, R_OK));
}

/** The same file system, with a short wait wherever a file is in use. Entries are in `dir`, and outside `storeDir`. */
export function patient(fs: FileSystem, dir: string, storeDir: string): FileSystem {
  let skipsWaitingUntil = 0;
  const isEntry = (file: string): boolean => file.startsWith(dir + sep) && !file.startsWith(storeDir + sep);
  const retrying = (call: (typeof RETRIED)[number]) => {
    const once = (args: unknown[]): unknown => (fs[call] as (...all: unknown[]) => unknown)(...args);
    return (...args: unknown[]): unknown => {
      try {
        return once(args);
      } catch (error) {
        // A write to an open file may have been made in part.
        if (!mayBeInUse(error) || typeof args[0] !== "string") throw error;
        const files = args.slice(0, call === "renameSync" ? 2 : 1).map((file) => resolve(String(file)));
        if (files.some((file) => isForbidden(fs, file))) throw error;
        if (!files.some(isEntry)) return persist(() => once(args));
      }
      const skipsWaiting = performance.now() < skipsWaitingUntil;
      try {
        return persist(() => once(args), skipsWaiting ? 0 : PATIENCE_MS.entry);
      } catch (error) {
        if (!skipsWaiting) skipsWaitingUntil = performance.now() + SKIP_WAITING_MS;
        throw error;
      }
    };
  };
  const calls = new Map<string | symbol, unknown>(RETRIED.map((call) => [call, retrying(call)]));
  return new Proxy(fs, { get: (target, name) => calls.get(name) ?? Reflect.get(target, name) });
}
