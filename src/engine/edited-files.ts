import type { Reading } from "../folder/folder.js";
import { changedFiles } from "../folder/scan.js";
import { StatCache } from "../folder/stat-cache.js";
import { versionOf } from "../model/objects.js";
import { filesOf } from "../model/tree-diff.js";
import type { Session } from "./session.js";

/** Every file that is not its `folderTree` version, however lately it changed. A server's watch saves listing them all. */
export function* editedFiles({ context, folder, folderTree, guards, store }: Session): Generator<[string, Reading]> {
  const [watch, limit] = [context.diskWatch, guards.policy.entryBytes];
  if (watch?.rules !== folder.rules) {
    yield* changedFiles(folder, folder.list(), filesOf(folderTree), new StatCache(folder.fs, store.dir), limit);
    return;
  }
  for (const path of watch.allSuspects(folder).keys()) {
    const reading = folder.covers(path) ? folder.read(path, limit) : null;
    if (Buffer.isBuffer(reading) && versionOf(reading) !== folderTree.version(path)) yield [path, reading];
  }
}
