import { type LocalRule, rememberHolds } from "../../engine/holds/local.js";
import { withKeptLines } from "../../engine/privacy/index-lines.js";
import type { Session } from "../../engine/session.js";
import { commitFolder } from "../../engine/update-folder.js";
import type { Replacement } from "../../folder/replace.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import type { EntryPath } from "../../guards/paths.js";
import type { Commit } from "../../model/commit.js";
import { type Version, versionOf } from "../../model/objects.js";

/** One entry of a hold that a commit restored. */
export interface Restored {
  path: string;
  rule: string;
  /** What was held; null for a deletion. */
  held: Version;
  isIncoming: boolean;
}

export function restoredIn({ objects }: Session, commit: Commit): Restored[] {
  const { op, notes } = parseMessage(commit.message);
  const [parent] = commit.parents;
  if (op !== "restore" || !parent) return [];
  const [before, after] = [objects.treeOf(parent), objects.treeOf(commit.id)];
  // What this folder held went into history in the commit before, and a deletion of its own never did.
  const own = new Set(parseMessage(objects.commit(parent).message).confirmed);
  return notes.flatMap(({ path, state, rule = "" }) => {
    const isChanged = before.version(path) !== after.version(path);
    const held = isChanged ? before.version(path) : null;
    return state === "held" ? { path, rule, held, isIncoming: isChanged && !own.has(path) } : [];
  });
}

const isLocalRule = (rule: string): rule is LocalRule => /^(mass-\w+|wipe|rollback)$/.test(rule);

/** Puts this folder's own held changes back on the disk, and into no commit. */
export async function holdAgain(session: Session, restored: Restored[]): Promise<void> {
  const { objects, folderTree, replacer, files } = session;
  const own = restored.flatMap(({ path, rule, held }) =>
    isLocalRule(rule) && !(held && session.checkBlob(path, held)) ? { path: path as EntryPath, rule, held } : [],
  );
  // The hold comes first, so that a crash cannot leave a change on disk that nothing holds.
  rememberHolds(
    session,
    own.map(({ path, rule }) => [path, rule]),
    null,
  );
  await session.save();
  await replacer.apply(
    own.map(({ path, held }): Replacement => {
      const [local, bytes] = [files.homeAt(path), held ? objects.blob(held) : null];
      if (local && !local.personal)
        return { path, from: versionOf(local.raw), size: local.raw.length, to: () => withKeptLines(local, bytes) };
      return { path, from: folderTree.version(path), to: bytes && (() => bytes) };
    }),
  );
  replacer.finish();
  await commitFolder(session);
}
