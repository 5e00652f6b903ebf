// Someone who finds that a note should have stayed home often hides it with `.tmemignore`, and no scan then meets it.
import { textOf } from "../../core/encoding.js";
import { versionOf } from "../../model/objects.js";
import { type Change, diffFiles } from "../../model/tree-diff.js";
import type { Session } from "../session.js";

function* readIgnored({ folder, guards }: Session): Generator<[string, Buffer]> {
  for (const path of folder.hasIgnoreRules ? folder.listIgnored() : []) {
    const raw = folder.read(path, guards.policy.entryBytes);
    if (Buffer.isBuffer(raw)) yield [path, raw];
  }
}

/** An ignored note that would stay home as an entry has home text all the same. Any other may be a draft for the team. */
export function meetIgnoredAtHome(session: Session): void {
  const { folderTree, keptNotes, report } = session;
  if (keptNotes.hasMetIgnored) return;
  keptNotes.hasMetIgnored = true;
  for (const [path, raw] of readIgnored(session)) {
    const reason = keptNotes.reasonFor(path, textOf(raw), folderTree.version(path));
    if (!reason) continue;
    keptNotes.remember(path, { reason }, raw);
    // Whoever ignores a file knows that it stays.
    report.withdraw("kept-home", path);
  }
}

/** Brings home the hidden notes that were entries until now: those that are marked, and those that were never pushed. */
export function meetIgnoredNotes(session: Session, edits: Change[]): void {
  const { folder, folderTree, objects, base, keptNotes, report } = session;
  if (!folder.hasIgnoreRules) return;
  const unpushed = diffFiles(objects.treeOf(base), folderTree);
  const deleted = new Set(edits.flatMap(({ path, after }) => (after === null ? path : [])));
  if (deleted.size === 0 && unpushed.every(({ path }) => folder.covers(path))) return;
  const tip = session.tip();
  const added = unpushed.filter(({ path, before }) => before === null && tip.version(path));
  const names = new Set(added.map(({ path }) => path));
  const moved = new Set(added.flatMap(({ path, after }) => (deleted.has(path) ? after : [])));
  meetIgnoredAtHome(session);
  for (const [path, raw] of readIgnored(session)) {
    if (keptNotes.isAtHome(path) || !(names.has(path) || moved.has(versionOf(raw)))) continue;
    keptNotes.remember(path, { reason: "unmarked" }, raw, true);
    report.warn("kept-home", `${path} is ignored, so it is taken out of the commits that are not pushed yet.`, path);
  }
}
