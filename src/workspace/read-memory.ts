import { expectScope } from "../engine/relation.js";
import type { Session } from "../engine/session.js";
import { commitFolder, releaseEndedHolds } from "../engine/update-folder.js";
import { type OpenRecord, readRecords } from "../metadata/conflicts.js";
import { readManifest } from "../metadata/manifest.js";
import type { ObjectId } from "../model/objects.js";
import { filesOf } from "../model/tree-diff.js";

export interface Memory {
  /** Each entry's version on disk, or its last good one where the report has it as waiting. */
  files: Map<string, ObjectId>;
  records: OpenRecord[];
}

/** The folder as it is now, uncommitted edits included, for a session that is a dry run. */
export async function readMemory(session: Session, scopeId: string | undefined): Promise<Memory> {
  expectScope(readManifest(session.tip()).scopeId, scopeId);
  const committed = readRecords(session.tip());
  await commitFolder(session);
  releaseEndedHolds(session);
  // A conflict counts from when an edit would open it until a commit has closed it.
  const records = new Map([...committed, ...readRecords(session.tip())].map((record) => [record.id, record]));
  const [files, tip] = [filesOf(session.folderTree), session.tip()];
  // What git put in the folder is not the memory.
  for (const path of session.checkedOut.paths) {
    const version = tip.version(path);
    if (version) files.set(path, version);
    else files.delete(path);
  }
  return { files: new Map([...files].filter(([path]) => session.folder.covers(path))), records: [...records.values()] };
}
