import type { AtHome, HomeCause, LineAtHome } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { findLocalEdits } from "../../engine/local-edits.js";
import { explain } from "../../engine/privacy/wording.js";
import { withSession } from "../../engine/session.js";
import { maskSecrets } from "../../guards/guards.js";
import { withoutEnd } from "../../markdown/lines.js";
import { hashObject } from "../../model/objects.js";
import { entryPath, requireUndisputed } from "../entries/access.js";

/** What of an entry stays on this machine, and why. */
export function atHome(context: WorkspaceContext, target: string): Promise<AtHome> {
  return withSession(context, { dryRun: true }, async (session) => {
    const path = entryPath(session, target);
    requireUndisputed(session, path);
    await findLocalEdits(session);
    const local = session.files.homeAt(path);
    if (!local) return { lines: [] };
    const worded = (cause: HomeCause): Omit<LineAtHome, "line" | "text"> => {
      const from = cause.from && session.guards.shown(cause.from);
      return { reason: cause.reason, why: explain({ ...cause, from }), from };
    };
    const hash = hashObject("blob", local.raw);
    if (local.personal)
      return { hash, whole: { ...worded(local), teamHas: session.tip().version(path) !== null }, lines: [] };
    const lines = local.kept.flatMap(({ line, text, cause }) =>
      cause ? { line, text: maskSecrets(withoutEnd(text)), ...worded(cause) } : [],
    );
    return { hash, lines };
  });
}
