import { join } from "node:path";
import { explain } from "../core/errors.js";
import { readCache, writeCache } from "../core/files.js";
import type { LastExchange } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { maskSecrets } from "../guards/guards.js";
import type { WorkspaceContext } from "./context.js";
import { buildReport } from "./report.js";
import { withSession } from "./session.js";

export type Direction = NonNullable<LastExchange["failure"]>["direction"];

const fileOf = ({ storeDir }: WorkspaceContext): string => join(storeDir, "last-exchange.json");

/** Hooks and servers sync where nobody sees an error, so it is kept for whoever asks next. */
export function lastExchange(context: WorkspaceContext): LastExchange {
  return readCache(context.fs, fileOf(context), valid.LastExchange) ?? {};
}

/** Until a silent remote times out, how it went before says nothing of how it is now. */
export function noteStart(context: WorkspaceContext): void {
  writeCache(context.fs, fileOf(context), { ...lastExchange(context), pendingSince: new Date().toISOString() });
}

export function noteFailure(context: WorkspaceContext, direction: Direction, thrown: unknown): void {
  const { code, message, hint } = explain(thrown);
  const { succeededAt, failure: earlier } = lastExchange(context);
  const failure = {
    time: new Date().toISOString(),
    direction: earlier?.direction === "push" ? "push" : direction,
    code,
    message: maskSecrets(message),
    hint: maskSecrets(hint),
  };
  writeCache(context.fs, fileOf(context), { succeededAt, failure });
}

/** What is with the reviewers has been sent, though the team's branch lacks it. */
function hasUnsent(context: WorkspaceContext): Promise<boolean> {
  return withSession(context, { dryRun: true }, async (session) => (await buildReport(session)).ahead > 0);
}

export async function noteSuccess(context: WorkspaceContext, direction: Direction): Promise<void> {
  const { failure } = lastExchange(context);
  // A session starts with a pull, which must not hide that the notes of the one before are still here.
  const stands = failure?.direction === "push" && direction === "pull" && (await hasUnsent(context));
  writeCache(context.fs, fileOf(context), { succeededAt: new Date().toISOString(), ...(stands && { failure }) });
}
