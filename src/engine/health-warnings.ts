import { textOf } from "../core/encoding.js";
import { hiddenTextWarning } from "../guards/misreading.js";
import { outgrown } from "../guards/outgrown.js";
import { isIndex } from "../markdown/index-lines.js";
import { linkedPaths } from "../markdown/links.js";
import type { ObjectId } from "../model/objects.js";
import { diffFiles, filesOf, isMarkdown } from "../model/tree-diff.js";
import { findMarkers } from "./markers.js";
import type { Session } from "./session.js";

/** In a larger memory a deletion is checked only against the indexes and what changed with it. */
const MOST_READ = 2000;

/** After a merge or a resolve: entries that are outgrown or hold markers or hidden text, and links to entries that are gone. */
export async function addHealthWarnings(session: Session, before: ObjectId): Promise<void> {
  const { objects, report } = session;
  if (session.head === before) return;
  const tip = session.tip();
  // A deletion may have been committed here long before the merge that brings a link to it.
  const deletedHere = [...report.entries.values()].filter(({ change }) => change === "deleted").map(({ path }) => path);
  const changes = diffFiles(objects.treeOf(before), tip).filter(({ path }) => isMarkdown(path));
  const gone = new Set(
    [...deletedHere, ...changes.map(({ path }) => path)].filter((path) => tip.version(path) === null),
  );

  for (const { path, after } of changes) {
    const message = after && outgrown(path, session.files.homeAt(path)?.raw ?? objects.blob(after));
    if (message) report.warn("outgrown", message, path);
    const text = after ? textOf(objects.blob(after)) : "";
    const hidden = after && hiddenTextWarning(path, text);
    if (hidden) report.warn(hidden.code, hidden.message, path);
    const secret = after && session.guards.sharedSecretWarning(path, objects.blob(after));
    if (secret) report.warn("shared-secret", secret, path);
    const line = findMarkers(session, path, text);
    if (line)
      report.warn(
        "conflict-markers",
        `${path} has conflict markers on line ${line}, so tmem gives it to no agent. Edit them out.`,
        path,
      );
  }
  if (gone.size === 0) return;
  const files = filesOf(tip);
  const changed = new Set(changes.map(({ path }) => path));
  for (const [path, blob] of files) {
    if (!isMarkdown(path) || (files.size > MOST_READ && !isIndex(path) && !changed.has(path))) continue;
    const targets = linkedPaths(path, textOf(objects.blob(blob))).filter((target) => gone.has(target));
    if (targets.length > 0) {
      report.warn(
        "broken-link",
        `${path} links to ${[...new Set(targets)].join(", ")}, which is gone. Run tmem tidy, or bring it back with tmem restore.`,
        path,
      );
    }
  }
}
