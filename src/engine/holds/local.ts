import type { LocalHold } from "../../core/types.generated.js";
import { HOLD_REASONS, type LossRule } from "../../guards/holds.js";
import type { LocalEdit } from "../local-edits.js";
import type { Session } from "../session.js";
import { findStaleCopies, noteMergedCopy, noteOwnWrites } from "./stale.js";
import { countTaken, judgeLosses, restartCount, standingHolds } from "./taken.js";

export type LocalRule = LossRule | "rollback";

export interface HoldOptions {
  agent: string | null;
  /** Confirms every hold and restarts the day's count, or lets through the paths that a function picks. */
  allowDeletes?: boolean | ((path: string) => boolean);
  /** The paths that were looked at, if not the whole folder. */
  only?: Map<string, unknown>;
  /** tmem has just written these edits, for an agent or the page. */
  isOwnWrite?: boolean;
  /** The writer named what it changes, so the edits are no stale copies. */
  isDeliberate?: boolean;
}

/** Forgets these paths' holds, which a hold without paths does not outlive. */
export function releaseLocalHolds({ state }: Session, isOver: (path: string) => boolean): void {
  const holds = (state.holds ?? [])
    .map((hold) => ({ ...hold, paths: hold.paths.filter((path) => !isOver(path)) }))
    .filter(({ paths }) => paths.length > 0);
  state.holds = holds.length > 0 ? holds : undefined;
}

/** One actor's accident of one kind is one hold, but each wipe is its own. */
export function rememberHolds(session: Session, news: [string, LocalRule][], agent: string | null): void {
  if (news.length === 0) return;
  const { context, state } = session;
  const actor = { author: context.author.name, ...(agent && { agent }), time: new Date(context.now()).toISOString() };
  const holds = state.holds ?? [];
  for (const [path, rule] of news) {
    const isSame = (hold: LocalHold): boolean =>
      hold.rule === rule && hold.author === actor.author && hold.agent === actor.agent;
    const hold = rule === "wipe" ? undefined : holds.find(isSame);
    if (hold) hold.paths.push(path);
    else holds.push({ rule, ...actor, paths: [path] });
  }
  state.holds = holds;
}

/**
 * Keeps back the edits that look like an accident, unless they are confirmed, and gives a stale copy its true base. Every
 * writer's edits pass through here.
 */
export async function applyHolds<Edit extends LocalEdit>(
  session: Session,
  found: Edit[],
  { agent, allowDeletes, only, isOwnWrite, isDeliberate }: HoldOptions,
): Promise<{ edits: Edit[]; confirmed: string[] }> {
  if (found.length === 0 && !session.state.holds && !session.state.taken) return { edits: [], confirmed: [] };
  const [tip, standing] = [session.tip(), standingHolds(session)];
  const isAllowed = (path: string): boolean =>
    typeof allowDeletes === "function" ? allowDeletes(path) : !!allowDeletes;
  const isNews = ({ path, after }: Edit): boolean => tip.version(path) !== after;
  const stale = await findStaleCopies(
    session,
    isDeliberate ? [] : found.filter((edit) => isNews(edit) && standing.get(edit.path) !== "rollback"),
    isOwnWrite,
  );
  const edits = found.map((edit) => ({ ...edit, before: stale.origins.get(edit.path) ?? edit.before }));
  const isStale = ({ path }: Edit): boolean => stale.held.has(path) || standing.get(path) === "rollback";
  const verdict = judgeLosses(
    session,
    edits.filter((edit) => isNews(edit) && !isStale(edit)),
  );

  const [passed, confirmed, held]: [Edit[], string[], Map<string, LocalRule>] = [[], [], new Map()];
  for (const edit of edits) {
    const { path, after } = edit;
    const rule = isNews(edit) && isStale(edit) ? "rollback" : verdict.holds.get(path);
    if (!rule || isAllowed(path)) {
      passed.push(edit);
      if (rule) confirmed.push(path);
      if (stale.origins.has(path)) noteMergedCopy(session, edit);
      continue;
    }
    held.set(path, rule);
    // A held cut leaves the team its text. So a deletion that turns out to have been the first half of one is taken back.
    const deleted = edit.before || tip.version(path) ? undefined : verdict.taken.get(path)?.version;
    if (deleted) passed.push({ ...edit, after: deleted, bytes: null });
    const versions = { base: deleted ?? edit.before, local: after, remote: deleted ?? tip.version(path) };
    session.files.setProblem({ path, state: "held", ...versions, rule, reason: HOLD_REASONS[rule] });
  }
  if (isOwnWrite) noteOwnWrites(session, passed);
  countTaken(session, verdict, (path) => !held.has(path) && !isAllowed(path));
  if (allowDeletes === true) restartCount(session);
  releaseLocalHolds(session, (path) => only?.has(path) !== false && held.get(path) !== standing.get(path));
  rememberHolds(
    session,
    [...held].filter(([path, rule]) => standing.get(path) !== rule),
    agent,
  );
  return { edits: passed, confirmed };
}
