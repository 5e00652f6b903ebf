import { ifPossible } from "../core/errors.js";
import { hashObject, type ObjectId } from "../model/objects.js";
import { type Barrier, barrierOver, type Folder, type FolderListing, type Reading, readRegular } from "./folder.js";
import type { StatCache } from "./stat-cache.js";

/** What the disk holds in the listed files that are not their `folderTree` version. Each is read when its turn comes. */
export function* changedFiles(
  folder: Folder,
  listing: FolderListing,
  folderTree: ReadonlyMap<string, ObjectId>,
  cache: StatCache,
  sizeLimit: number,
): Generator<[string, Reading]> {
  for (const path of listing.paths) {
    const file = folder.names.listedFile(path);
    const version = folderTree.get(path);
    // The read that follows a failure here says what is wrong.
    const stat = ifPossible(() => folder.fs.lstatSync(file, { throwIfNoEntry: false }));
    if (stat && version && cache.holds(stat, version)) continue;
    const reading = readRegular(folder.fs, file, sizeLimit, stat);
    const blob = Buffer.isBuffer(reading) ? hashObject("blob", reading) : undefined;
    if (stat && blob) cache.remember(stat, blob);
    if (!blob || blob !== version) yield [path, reading];
  }
  cache.save();
}

/** The `folderTree` entries that are not listed: null for one that is gone, or else what hides it. */
export function missingFiles(
  folder: Folder,
  listing: FolderListing,
  folderTree: ReadonlyMap<string, ObjectId>,
): Map<string, Barrier | null> {
  const missing = new Map<string, Barrier | null>();
  if (listing.paths.reduce((found, path) => found + Number(folderTree.has(path)), 0) === folderTree.size)
    return missing;
  const listed = new Set(listing.paths);
  for (const path of folderTree.keys()) {
    if (!listed.has(path) && folder.covers(path)) missing.set(path, barrierOver(listing, path) ?? null);
  }
  return missing;
}
