import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { readIfPresent, writeAtomically } from "../../core/files.js";
import { isOwnEdit } from "../../core/states.js";
import type { Report } from "../../core/types.generated.js";

/** Whether there is something to send, and whether the stop before this one had the same. It remembers what it saw. */
export function takeUnsent(dir: string, { ahead, head, entries, also = [] }: Report): "new" | "old" | null {
  // Versions rather than commits: a slow sync commits the same edits only once it has fetched.
  const edits = entries.filter((entry) => entry.uncommitted || isOwnEdit(entry));
  const own = edits.length > 0 ? edits.map(({ path, base, local }) => [path, base, local]) : ahead > 0 && head;
  const others = also.filter(({ unshared }) => unshared > 0);
  if (!own && others.length === 0) return null;
  const [file, digest] = [
    join(dir, ".tmem", "cache", "last-stop"),
    createHash("sha1")
      .update(JSON.stringify([own, others]))
      .digest("hex"),
  ];
  if (readIfPresent(fs, file)?.toString() === digest) return "old";
  writeAtomically(fs, file, digest, { durable: false });
  return "new";
}
