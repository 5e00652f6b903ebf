// Erases a text from each file and from the version that it came from alike, so that an edit, a hold or a conflict stays one.
import { namesIn, readIfPresent, writeAtomically } from "../../../core/files.js";
import { findLocalEdits } from "../../../engine/local-edits.js";
import { withKeptLines } from "../../../engine/privacy/index-lines.js";
import type { Session } from "../../../engine/session.js";
import { LARGEST_ENTRY, type Replacement } from "../../../folder/replace.js";
import { checkPath } from "../../../guards/paths.js";
import { hashObject, versionOf } from "../../../model/objects.js";
import { Tree } from "../../../model/tree.js";
import { filesOf } from "../../../model/tree-diff.js";
import { eraseFromHomeIndexes, placesAtHome, warnOfHomeText } from "./home.js";
import { TextEraser } from "./text-eraser.js";

/** Another program can get to a file first. */
const ROUNDS = 3;

/** Where each of these files goes, as it would in a tree of them. */
function placesOf(eraser: TextEraser, paths: string[]): (path: string) => string {
  const tree = new Tree(eraser.objects, null);
  const anything = hashObject("blob", Buffer.alloc(0));
  for (const path of paths) tree.put(path, anything);
  return (path) => {
    if (eraser.path(path) === path) return path;
    const names = path.split("/");
    const siblings = (depth: number): string[] => [...tree.list(names.slice(0, depth).join("/")).keys()];
    return names.map((name, depth) => eraser.renames(siblings(depth)).get(name) ?? name).join("/");
  };
}

/** The writes, and by a new path the deletion of its old file. Entries without a file to change are settled here. */
function planErasure(session: Session, eraser: TextEraser): { writes: Replacement[]; moves: Map<string, Replacement> } {
  const { folder, folderTree, files, guards } = session;
  const versions = filesOf(folderTree);
  const paths = [...new Set([...folder.list().paths, ...versions.keys()])];
  const placeOf = placesOf(eraser, paths);
  const [writes, moves] = [[] as Replacement[], new Map<string, Replacement>()];
  for (const path of paths) {
    const [raw, local, before] = [folder.read(path, LARGEST_ENTRY), files.homeAt(path), versions.get(path)];
    if (typeof raw === "string") continue;
    const [version, isRenamed] = [before ? eraser.blob(before) : null, eraser.path(path) !== path];
    // Under a new name, a file that is kept out by its name would be shared.
    if (!raw || local?.personal || !folder.covers(path)) {
      if (isRenamed) folderTree.put(path, null);
      if (version !== (isRenamed ? null : before) && !(raw && isRenamed)) folderTree.put(placeOf(path), version);
      continue;
    }
    const shared = local ? eraser.bytes(local.shared) : eraser.bytes(raw);
    const wanted = !local ? shared : shared === local.shared ? raw : withKeptLines(local, shared);
    if (!isRenamed && wanted === raw) {
      if (before && version !== before) folderTree.put(path, version);
      continue;
    }
    // A run that was cut short may have written the new file already.
    const landed = isRenamed && folder.read(eraser.path(path), LARGEST_ENTRY);
    const hasLanded = Buffer.isBuffer(landed) && landed.equals(wanted);
    const [from, to] = [path, hasLanded ? eraser.path(path) : placeOf(path)].map((one) =>
      checkPath(one, guards.policy.depth),
    );
    if (typeof from !== "string" || typeof to !== "string") continue;
    const old = { path: from, from: versionOf(raw), size: raw.length };
    if (!hasLanded) writes.push({ ...(isRenamed ? { path: to, from: null } : old), to: () => wanted, version });
    if (isRenamed) moves.set(to, { ...old, to: null, version: null });
  }
  return { writes, moves };
}

/** Returns the paths that could not be replaced. */
async function replace(session: Session, replacements: Replacement[]): Promise<Set<string>> {
  await session.objects.flush();
  await session.save();
  if (replacements.length === 0) return new Set();
  const results = await session.replacer.apply(replacements);
  const failed = new Set(replacements.flatMap(({ path }) => (results.get(path) === "replaced" ? [] : path)));
  for (const { path, version = null } of replacements) if (!failed.has(path)) session.folderTree.put(path, version);
  await session.save();
  session.replacer.finish();
  return failed;
}

async function eraseFromFiles(session: Session, eraser: TextEraser): Promise<string[]> {
  await findLocalEdits(session);
  const { writes, moves } = planErasure(session, eraser);
  // The new name first, since the old file may hold an edit that is in no commit.
  const unwritten = await replace(session, writes);
  const deletions = [...moves].flatMap(([to, deletion]) => (unwritten.has(to) ? [] : deletion));
  // A new clone has committed nothing yet, so its owner may not know that these files were the team's once.
  for (const { path } of session.base || !session.fetched ? [] : writes)
    session.report.warn("text-erased", `${path} held a text that has been erased, and now says [redacted].`, path);
  return [...unwritten, ...(await replace(session, deletions))];
}

function eraseFromKeptCopies({ context: { fs } }: Session, dir: string, eraser: TextEraser): void {
  for (const file of namesIn(fs, dir).map((name) => `${dir}/${name}`)) {
    const bytes = readIfPresent(fs, file);
    if (bytes && eraser.bytes(bytes) !== bytes) writeAtomically(fs, file, eraser.bytes(bytes), { mode: 0o600 });
  }
}

/** Does what the state says is left to do in the folder. It is safe to run again after a crash at any point. */
export async function eraseFromFolder(session: Session): Promise<void> {
  const { state, objects, report, store } = session;
  let failed: string[] = [];
  for (const digest of state.purges?.folder ?? []) {
    const eraser = new TextEraser(objects, digest);
    failed = await eraseFromFiles(session, eraser);
    for (let round = 1; round < ROUNDS && failed.length > 0; round++) failed = await eraseFromFiles(session, eraser);
    if (failed.length > 0) break;
    eraseFromKeptCopies(session, store.file("kept"), eraser);
    eraseFromHomeIndexes(session, eraser);
    for (const { path } of placesAtHome(session, eraser)) warnOfHomeText(session, path);
    session.asides.discard((path, _, read) => eraser.path(path) !== path || !eraser.bytes(read()).equals(read()));
  }
  for (const path of failed)
    report.warn(
      "unwritable",
      `${path} could not be cleaned. Close it or fix the permissions, then run tmem sync.`,
      path,
    );
  if (failed.length === 0) delete state.purges?.folder;
  await session.save();
}
