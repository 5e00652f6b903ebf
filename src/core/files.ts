import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { damaged, errno, ifPossible } from "./errors.js";
import type { FileSystem } from "./host.js";
import { parseJson, type Validator } from "./json.js";
import { persist } from "./patience.js";

export function isMissing(error: unknown): boolean {
  return errno(error) === "ENOENT" || errno(error) === "ENOTDIR";
}

/** Null only when the file is not there: a permission error must never read as absence. */
export function ifPresent<T>(action: () => T): T | null {
  try {
    return action();
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}

export function readIfPresent(fs: FileSystem, file: string): Buffer | null {
  return ifPresent(() => fs.readFileSync(file));
}

export function statIfPresent(fs: FileSystem, file: string): Stats | null {
  const stat = (): Stats | undefined => fs.lstatSync(file, { throwIfNoEntry: false });
  // Windows refuses a look at a file that is deleted and still open.
  return ifPresent(process.platform === "win32" ? () => persist(stat, 100) : stat) ?? null;
}

export function namesIn(fs: FileSystem, dir: string): string[] {
  return ifPresent(() => fs.readdirSync(dir)) ?? [];
}

export function removeIfPresent(fs: FileSystem, file: string): void {
  ifPresent(() => fs.unlinkSync(file));
}

/** Tidying, so any failure just leaves the folder there. */
export function removeIfEmpty(fs: FileSystem, dir: string): boolean {
  // On Windows, rmdir also takes away a link to a folder.
  return ifPossible(() => fs.lstatSync(dir).isDirectory() && fs.rmdirSync(dir) === undefined) ?? false;
}

/** A JSON file that the store can do without: null when it is missing, unreadable or damaged. */
export function readCache<T>(fs: FileSystem, file: string, validate: Validator<T>): T | null {
  const parsed = parseJson(ifPossible(() => readIfPresent(fs, file)) ?? "", validate);
  return parsed.ok ? parsed.value : null;
}

export function writeCache(fs: FileSystem, file: string, value: object): void {
  ifPossible(() => writeAtomically(fs, file, JSON.stringify(value), { durable: false }));
}

/** One of the store's own JSON files. */
export function readStored<T>(fs: FileSystem, file: string, validate: Validator<T>): T | null {
  const bytes = readIfPresent(fs, file);
  if (!bytes) return null;
  const parsed = parseJson(bytes, validate);
  if (parsed.ok) return parsed.value;
  throw damaged(`${file} is damaged: ${parsed.problem}.`);
}

export function withFile<T>(fs: FileSystem, file: string, flags: string | number, use: (fd: number) => T): T {
  const fd = fs.openSync(file, flags);
  try {
    return use(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Up to `length` bytes: fewer only at the end of the file. */
export function readAt(fs: FileSystem, fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  let filled = 0;
  for (let count = -1; count !== 0 && filled < length; filled += count) {
    count = fs.readSync(fd, buffer, filled, length - filled, position + filled);
  }
  return buffer.subarray(0, filled);
}

/** Makes the names in a folder survive a power cut, where the system allows it. */
export function syncDir(fs: FileSystem, dir: string): void {
  try {
    withFile(fs, dir, "r", (fd) => fs.fsyncSync(fd));
  } catch (error) {
    if (errno(error) === "EIO" || errno(error) === "ENOSPC") throw error;
  }
}

/** Of a file that tmem has just made, so a refusal means that the disk has no modes, as exFAT has none. */
export function setMode(fs: FileSystem, fd: number, mode: number): void {
  try {
    fs.fchmodSync(fd, mode);
  } catch (error) {
    if (!["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS"].includes(errno(error) ?? "")) throw error;
  }
}

interface WriteOptions {
  mode?: number;
  /** False for a cache, which may be lost. */
  durable?: boolean;
}

/** After a crash the file holds the old bytes or the new, never a mix. */
export function writeAtomically(
  fs: FileSystem,
  file: string,
  data: Uint8Array | string,
  options: WriteOptions = {},
): void {
  const fill = (fd: number): string => {
    fs.writeFileSync(fd, data);
    return basename(file);
  };
  createAtomically(fs, dirname(file), fill, options);
}

/** The same for a file that is written in pieces. `fill` returns its name, which may depend on what it wrote. */
export function createAtomically(
  fs: FileSystem,
  dir: string,
  fill: (fd: number) => string,
  { mode, durable = true }: WriteOptions = {},
): void {
  // git's fsck passes over this prefix, and its gc clears it away.
  const temp = `${dir}${sep}tmp_obj_${randomUUID().slice(-12)}`;
  const created = fs.mkdirSync(dir, { recursive: true });
  try {
    const name = withFile(fs, temp, "wx", (fd) => {
      if (mode !== undefined) setMode(fs, fd, mode);
      const chosen = fill(fd);
      if (durable) fs.fsyncSync(fd);
      return chosen;
    });
    fs.renameSync(temp, `${dir}${sep}${name}`);
  } catch (error) {
    removeIfPresent(fs, temp);
    throw error;
  }
  if (durable) syncDir(fs, dir);
  if (durable && created) syncDir(fs, dirname(created));
}
