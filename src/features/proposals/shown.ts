// The commit of each proposal that a reviewer was last shown here, which is what their decision is about.
import { ifPossible } from "../../core/errors.js";
import { readIfPresent, writeAtomically } from "../../core/files.js";
import type { Proposal } from "../../core/types.generated.js";
import type { Reader } from "../../engine/reader.js";
import { deriveId, type ObjectId } from "../../model/objects.js";

function fileOf({ store }: Reader, branch: string): string {
  return store.file(`shown/${deriveId(branch)}`);
}

export function lastShown(reader: Reader, branch: string): ObjectId | undefined {
  return readIfPresent(reader.store.fs, fileOf(reader, branch))?.toString();
}

export function noteShown(reader: Reader, proposals: Proposal[]): void {
  for (const { branch, commit } of proposals)
    if (lastShown(reader, branch) !== commit)
      ifPossible(() => writeAtomically(reader.store.fs, fileOf(reader, branch), commit));
}
