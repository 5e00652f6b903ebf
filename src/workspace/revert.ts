import { badUsage, TmemError } from "../core/errors.js";
import type { Report } from "../core/types.generated.js";
import { pathWord, short } from "../core/words.js";
import { withChange } from "../engine/change.js";
import type { WorkspaceContext } from "../engine/context.js";
import { putVersions } from "../engine/put-versions.js";
import { normalizePath, resolveRevision } from "../engine/revisions.js";
import { refuseTainted } from "../engine/signing/untrusted.js";
import { commitFolder } from "../engine/update-folder.js";
import { ownChanges } from "../git/ledger/history.js";
import type { Version } from "../model/objects.js";

/** Takes back one commit's changes to entries with a new commit, and keeps all that came after. */
export async function revert(
  context: WorkspaceContext,
  revision: string,
  { message, only }: { message?: string; only?: string[] },
): Promise<Report> {
  return withChange(context, { message }, async (session) => {
    const commit = session.objects.commit(resolveRevision(session, revision));
    const id = short(commit.id);
    if (commit.parents.length > 1) {
      throw badUsage(
        `${id} is a merge, which has two sides to go back to.`,
        "Revert the commit that made the change: tmem log <path> finds it.",
      );
    }
    await commitFolder(session);
    const draft = session.draft();
    const picked = only && new Set(only.map((path) => normalizePath(session, path)));
    const versions = new Map<string, Version>();
    for (const { path, before, after } of ownChanges(session.objects, commit)) {
      const current = draft.tree.version(path);
      if (!session.folder.covers(path) || current === before || (picked && !picked.has(path))) continue;
      const name = session.guards.shown(path);
      for (const parent of commit.parents) refuseTainted(session, parent, path);
      for (const version of [before, after]) {
        const rejection = version && session.checkBlob(path, version);
        if (rejection)
          throw session.guards.refusal(
            `A version of ${name} in ${id}`,
            rejection,
            "Use tmem restore on the other entries.",
          );
      }
      const merged = await draft.combine(path, { base: after, ours: current, theirs: before }, "text");
      if (merged === undefined) {
        throw new TmemError("edits-collide", `Later edits to ${name} build on ${id}, so nothing was reverted.`, {
          hint: `Edit the file, or go back past them too: tmem restore ${pathWord(name)} --from ${id}~1`,
        });
      }
      if (merged !== current) versions.set(path, merged);
    }
    if (versions.size === 0) session.report.warn("nothing-to-revert", `No entry holds a change of ${id}.`);
    await putVersions(session, versions, { op: "revert", message: message || `Revert ${commit.id}` });
  });
}
