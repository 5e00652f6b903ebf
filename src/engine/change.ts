import type { Report } from "../core/types.generated.js";
import type { WorkspaceContext } from "./context.js";
import { buildReport } from "./report.js";
import { type Session, type SessionOptions, withSession } from "./session.js";
import { saveAndUpdate } from "./update-folder.js";

/** A command that commits: `make` moves the head, and then that is saved, written to the folder and reported. */
export function withChange(
  context: WorkspaceContext,
  options: SessionOptions,
  make: (session: Session) => Promise<unknown>,
): Promise<Report> {
  return withSession(context, options, async (session) => {
    await make(session);
    await saveAndUpdate(session);
    return buildReport(session);
  });
}
