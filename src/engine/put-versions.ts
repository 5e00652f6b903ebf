import { TmemError } from "../core/errors.js";
import { pathWord } from "../core/words.js";
import type { Version } from "../model/objects.js";
import { releaseLocalHolds } from "./holds/local.js";
import { takeOrRefuse } from "./holds/taken.js";
import type { CommitOptions } from "./new-commit.js";
import type { Session } from "./session.js";

/** Commits stored versions over what the head holds, once the folder has been committed. All of them, or none. */
export async function putVersions(
  session: Session,
  versions: Map<string, Version>,
  commit: CommitOptions,
  draft = session.draft(),
): Promise<void> {
  const { files, report } = session;
  // Of the head, since the draft may be reopening a conflict that these versions are a side of.
  const disputed = session.files.disputed();
  for (const [path, version] of [...versions].sort(([, a], [, b]) => Number(a !== null) - Number(b !== null))) {
    const name = session.guards.shown(path);
    const blocked = (problem: string, hint: string): TmemError =>
      new TmemError("edits-collide", `${name} ${problem}.`, { hint });
    if (disputed.has(path)) throw blocked("has an open conflict", `End that first: tmem resolve ${pathWord(name)}`);
    if (files.homeAt(path)?.personal)
      throw blocked("stays on this machine, and hides the team's version", "Move the file first.");
    const rejection = version && session.checkBlob(path, version);
    if (rejection)
      throw session.guards.refusal(`That version of ${name}`, rejection, "Pick another from tmem log <path>.");

    const waiting = files.problemAt(path);
    if (waiting && (waiting.state !== "held" || waiting.local !== null)) {
      throw blocked(
        `has an edit that is not in history (${waiting.reason}), and would be lost`,
        "Correct or move the file first.",
      );
    }
    // A deletion that was held: the folder no longer has the file, so the update writes it anew.
    if (waiting) {
      files.clearCause(path);
      session.folderTree.put(path, null);
    }

    const before = draft.tree.version(path);
    if (!draft.place(path, version))
      throw blocked(`would clash with ${draft.obstacleTo(path)?.path}`, "Rename that first.");
    if (before !== version || waiting)
      report.add({ path, state: "local-only", base: waiting ? null : before, local: version, remote: before });
  }
  if (!session.context.isPerson) takeOrRefuse(session, draft.tree);
  session.files.unpin((path) => versions.has(path));
  releaseLocalHolds(session, (path) => versions.has(path));
  await session.beforeCommit(draft.tree);
  if (draft.tree.write() !== session.tip().write() || commit.notes?.length) session.commit(draft.tree, commit);
}
