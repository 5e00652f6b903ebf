// Renaming and deleting an entry, together with the links to it.
import { withText } from "../../core/encoding.js";
import { TmemError } from "../../core/errors.js";
import type { Backlinks, FreeName, MoveRequest, NameRequest, StoredEntry } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { shownWarnings } from "../../engine/report.js";
import { type Session, withSession } from "../../engine/session.js";
import { withSlashes } from "../../folder/spelling.js";
import { checkPath, type EntryPath, foldPath } from "../../guards/paths.js";
import { Placement } from "../../guards/placement.js";
import { isIndex, withoutIndexLines } from "../../markdown/index-lines.js";
import type { LinkGraph } from "../../markdown/link-graph.js";
import { type ObjectId, versionOf } from "../../model/objects.js";
import { isWithin } from "../../model/tree-diff.js";
import { withView } from "../../view/view.js";
import { entryPath, newPath, notFound, requireUndisputed } from "../entries/access.js";
import { contentOf } from "../entries/read.js";
import { mayRelink, renameEntry, staysHome } from "../entries/rename.js";
import { type FileChange, storeChanges, takeDisk, takeDisks } from "../entries/write.js";

function freeName(session: Session, request: NameRequest): EntryPath {
  // A person who is typing wants the character that is wrong, not the name of a rule.
  const unsafe = checkPath(withSlashes(request.path).replace(/^(\.\/)+/, ""), session.guards.policy.depth);
  if (typeof unsafe !== "string")
    throw new TmemError("unsafe-path", `That name ${unsafe.reason}.`, { hint: "Choose another." });
  const from = request.from === undefined ? undefined : entryPath(session, request.from);
  const path = newPath(session, request.path, from);
  const tip = session.tip();
  if (from !== undefined) tip.put(from, null);
  const clashes = (other: string): boolean =>
    other === from
      ? other === path
      : isWithin(foldPath(other), foldPath(path)) || isWithin(foldPath(path), foldPath(other));
  const rival = session.folder.list().paths.find(clashes) ?? new Placement(tip).obstacleTo(path)?.path;
  if (rival === undefined) return path;
  const message = rival === path ? `${path} already exists.` : `That name clashes with ${session.guards.shown(rival)}.`;
  throw new TmemError("already-exists", message, { hint: "Choose another name." });
}

export function checkName(context: WorkspaceContext, request: NameRequest): Promise<FreeName> {
  return withSession(context, { dryRun: true }, (session) => ({ path: freeName(session, request) }));
}

function unlisted(graph: LinkGraph, index: string, text: string, note: string): string {
  return isIndex(index) ? withoutIndexLines(text, (link) => graph.resolve(index, link) === note) : text;
}

export function backlinks(context: WorkspaceContext, target: string): Promise<Backlinks> {
  return withView(context, {}, (view) => {
    const note = entryPath(view.session, target);
    const graph = view.links;
    const entries = view.paths().flatMap((path) => {
      const linker = path === note ? undefined : view.note(path);
      if (!linker?.card.links.some((link) => graph.resolve(path, link) === note)) return [];
      return { path, isIndexed: unlisted(graph, path, linker.text, note) !== linker.text };
    });
    return { entries };
  });
}

/** Deletes a note, and its line in each of `indexes`. */
async function remove(session: Session, note: EntryPath, disk: Buffer, indexes: string[]): Promise<ObjectId | null> {
  const graph = await withView(session.context, { hosted: false }, (view) => view.links);
  const changes: FileChange[] = [];
  // Deleting a copy that stays home brings the team's version back, which still needs its line.
  const comesBack = staysHome(session, note, disk) && session.tip().version(note) !== null;
  for (const [path, from] of await takeDisks(session, comesBack ? [] : indexes)) {
    requireUndisputed(session, path);
    if (from && path !== note && mayRelink(session, path, from))
      changes.push({ path, from, to: withText(from, (text) => unlisted(graph, path, text, note)) });
  }
  // A message is shared, and must not name a note that is not.
  const message = staysHome(session, note, disk) ? undefined : `Delete ${note}`;
  changes.push({ path: note, from: disk, to: null });
  return storeChanges(session, changes, { op: "commit", message, byPerson: session.context.isPerson });
}

/** One commit. */
export function move(context: WorkspaceContext, request: MoveRequest): Promise<StoredEntry> {
  return withSession(context, {}, async (session) => {
    const from = entryPath(session, request.from);
    const disk = await takeDisk(session, from);
    requireUndisputed(session, from);
    if (!disk) throw notFound(from);
    if (request.hash !== undefined && request.hash !== versionOf(disk)) {
      throw new TmemError("precondition-failed", `${from} has just changed, so it was left as it is.`, {
        hint: "Read it again first.",
      });
    }
    if (request.to === null) {
      const commit = await remove(session, from, disk, request.links ?? []);
      return { path: from, content: null, hash: null, commit, warnings: shownWarnings(session) };
    }
    const path = freeName(session, { path: request.to, from });
    const { bytes, commit, relinked } = await renameEntry(session, from, path, disk);
    const warnings = shownWarnings(session);
    return { path, content: contentOf(bytes), hash: versionOf(bytes), commit, relinked, warnings };
  });
}
