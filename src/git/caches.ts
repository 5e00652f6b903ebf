// Whatever is in the store's cache/ may be deleted at any time, so no failure to read or write it stops a command.
import { join } from "node:path";
import type { FileSystem } from "../core/host.js";

const CACHES = ["stat-cache", "generations", "credits", "verdicts"] as const;

/** Format 1 had its caches at the top of the store. */
const FORMER = [...CACHES, "statements", "founding", "vectors", "stale-references.json", "last-stop"];

export const cacheFile = (storeDir: string, name: (typeof CACHES)[number]): string => join(storeDir, "cache", name);

/** Removes what was worked out about objects and files, for a repair. */
export function clearCaches(fs: FileSystem, storeDir: string): void {
  for (const name of CACHES) fs.rmSync(cacheFile(storeDir, name), { recursive: true, force: true });
}

export function removeFormerCaches(fs: FileSystem, storeDir: string): void {
  for (const name of FORMER) fs.rmSync(join(storeDir, name), { recursive: true, force: true });
}
