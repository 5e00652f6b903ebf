import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { readIfPresent, writeAtomically } from "../../core/files.js";
import type { Report } from "../../core/types.generated.js";

/** Whether there is something to send, and whether the stop before this one had the same. It remembers what it saw. */
export function takeUnsent(dir: string, { ahead, head, entries }: Report): "new" | "old" | null {
  // Versions rather than commits: a slow sync commits the same edits only once it has fetched.
  const edits = entries.filter(
    ({ state, uncommitted }) => uncommitted || state === "local-only" || state === "clean-apply",
  );
  const unsent = edits.length > 0 ? edits.map(({ path, base, local }) => [path, base, local]) : ahead > 0 && head;
  if (!unsent) return null;
  const [file, digest] = [
    join(dir, ".tmem", "cache", "last-stop"),
    createHash("sha1").update(JSON.stringify(unsent)).digest("hex"),
  ];
  if (readIfPresent(fs, file)?.toString() === digest) return "old";
  writeAtomically(fs, file, digest, { durable: false });
  return "new";
}
