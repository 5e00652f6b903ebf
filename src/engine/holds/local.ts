import type { LocalHold } from "../../core/types.generated.js";
import { versionsInBins } from "../../folder/bins.js";
import { findHolds, HOLD_REASONS, type HoldRule } from "../../guards/holds.js";
import type { Tree } from "../../model/tree.js";
import { type Change, filesOf } from "../../model/tree-diff.js";
import type { LocalEdit } from "../local-edits.js";
import type { Session } from "../session.js";
import { earlierChanges, goingBack } from "./evidence.js";

export interface HoldOptions {
  agent: string | null;
  /** Confirms every hold, or those of the paths that a function picks. */
  allowDeletes?: boolean | ((path: string) => boolean);
  /** The paths that were looked at, if not the whole folder. */
  only?: Map<string, unknown>;
}

export function countEntries({ folder }: Session, tree: Tree): number {
  return [...filesOf(tree).keys()].filter((path) => folder.covers(path)).length;
}

/** Forgets these paths' holds, which a hold without paths does not outlive. */
export function releaseLocalHolds({ state }: Session, isOver: (path: string) => boolean): void {
  const holds = (state.holds ?? [])
    .map((hold) => ({ ...hold, paths: hold.paths.filter((path) => !isOver(path)) }))
    .filter(({ paths }) => paths.length > 0);
  state.holds = holds.length > 0 ? holds : undefined;
}

/** One actor's accident of one kind is one hold, but each wipe is its own. */
function remember(session: Session, news: [string, HoldRule][], agent: string | null): void {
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

function judge(session: Session, changes: LocalEdit[], standing: Map<string, HoldRule>, options: HoldOptions) {
  const { folder, folderTree, objects } = session;
  const unstaged = new Map(changes.map(({ after, bytes }) => [after, bytes]));
  // Deletions that are held elsewhere in the folder are unshared too.
  const elsewhere = [...standing]
    .filter(([path, rule]) => (rule === "mass-deletion" || rule === "bin") && options.only?.has(path) === false)
    .map(([path]): Change => ({ path, before: folderTree.version(path), after: null }));
  const holds = findHolds(changes.some(({ after }) => !after) ? [...changes, ...elsewhere] : changes, {
    read: (blob) => unstaged.get(blob) ?? objects.blob(blob),
    total: () => countEntries(session, folderTree),
    earlier: () => earlierChanges(session, options.agent, changes),
    goingBack: (news) => goingBack(session, news),
    standing,
  });
  const deleted = changes.filter(({ path }) => holds.get(path) === "mass-deletion" && !standing.has(path));
  const binned = deleted.length > 0 ? versionsInBins(folder, session.guards.policy.entryBytes) : undefined;
  for (const { path, before } of deleted) if (before && binned?.has(before)) holds.set(path, "bin");
  return holds;
}

/** Keeps back the edits that look like an accident, unless they are confirmed. Every writer's edits pass through here. */
export function applyHolds<Edit extends LocalEdit>(
  session: Session,
  tip: Tree,
  edits: Edit[],
  options: HoldOptions,
): { edits: Edit[]; confirmed: string[] } {
  const { allowDeletes, only } = options;
  const standing = new Map(session.state.holds?.flatMap(({ rule, paths }) => paths.map((path) => [path, rule])));
  const news = edits.filter(({ path, after }) => tip.version(path) !== after);
  const holds = judge(session, news, standing, options);

  const [passed, confirmed, held]: [Edit[], string[], Map<string, HoldRule>] = [[], [], new Map()];
  for (const edit of edits) {
    const { path, before, after } = edit;
    const rule = holds.get(path);
    if (!rule || (typeof allowDeletes === "function" ? allowDeletes(path) : allowDeletes)) {
      passed.push(edit);
      if (rule) confirmed.push(path);
      continue;
    }
    held.set(path, rule);
    const versions = { base: before, local: after, remote: tip.version(path) };
    session.report.waiting.set(path, { path, state: "held", ...versions, rule, reason: HOLD_REASONS[rule] });
  }
  releaseLocalHolds(session, (path) => only?.has(path) !== false && held.get(path) !== standing.get(path));
  remember(
    session,
    [...held].filter(([path, rule]) => standing.get(path) !== rule),
    options.agent,
  );
  return { edits: passed, confirmed };
}
