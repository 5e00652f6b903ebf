import { count } from "../../core/words.js";
import type { Session } from "../../engine/session.js";
import { type Flag, isAccepted, putFlag } from "../../metadata/contradictions.js";
import { isFactPath } from "../../model/fact/paths.js";
import type { Tree } from "../../model/tree.js";
import { diffFiles, filesOf } from "../../model/tree-diff.js";
import { type Contradiction, distinct, type Statements, statementsOf } from "../../statements/standing.js";
import { type Unit, zonesOf } from "../../statements/units.js";
import { comparable, findFlags, newsIn, tidyFlags } from "./find.js";

/** A generated folder can hold far more look-alike pairs than anyone will read. */
const MOST_FLAGS = 1000;
/** A commit with more new facts is an import. */
const MOST_NEW_FACTS = 1000;
const MOST_WARNINGS = 10;

export function placesOf({ sides: [a, b] }: Contradiction): string {
  return `${a.path}:${a.line} and ${b.path}:${b.line}`;
}

function record(session: Session, after: Statements, flags: Iterable<Flag>, most = MOST_FLAGS): Flag[] {
  const added: Flag[] = [];
  for (const flag of flags) {
    if (added.length === most) {
      const message = `Only ${count(most, "contradiction")} were recorded, and there are more. See: tmem conflicts`;
      session.report.warn("contradictions", message);
      break;
    }
    if (!isAccepted(after.tree, flag) && putFlag(after.tree, flag)) added.push(flag);
  }
  return added;
}

function compare(session: Session, after: Statements, units: Unit[], pool: Unit[]): Flag[] {
  return record(session, after, findFlags(after, units, pool, zonesOf(session.settings)));
}

function warnOf(session: Session, after: Statements, flags: Flag[]): void {
  if (session.dryRun) return;
  const all = distinct(after.standing(flags));
  for (const one of all.slice(0, MOST_WARNINGS)) {
    // A reason quotes entries, and a hosted agent gets these warnings even while memory is unavailable.
    const reason = session.hosted ? "" : ` (${one.reason})`;
    session.report.warn(
      "contradiction",
      `${placesOf(one)} contradict each other${reason}. See: tmem conflicts ${one.id}`,
      undefined,
      one.id,
    );
  }
  if (all.length > MOST_WARNINGS)
    session.report.warn(
      "contradiction",
      `And ${count(all.length - MOST_WARNINGS, "more contradiction")}. See: tmem conflicts`,
    );
}

/**
 * Lets flags follow the statements that moved at these paths, and compares the new facts there with all others.
 * `judged` is from a writer that has done the comparing.
 */
export function flagFacts(session: Session, from: Tree, tree: Tree, paths: string[], judged?: Flag[]): void {
  const after = statementsOf(session, tree);
  const { fresh, moved } = newsIn(statementsOf(session, from), after, paths);
  tidyFlags(after, paths, moved);
  const added = record(session, after, judged ?? [], Infinity);
  const facts = judged ? [] : fresh.filter((unit) => unit.fact && after.covers(unit));
  if (facts.length > 0 && facts.length <= MOST_NEW_FACTS) {
    const pool = [...filesOf(tree).keys()].filter(isFactPath).flatMap((path) => after.active(path));
    added.push(...compare(session, after, facts, pool));
  }
  warnOf(session, after, added);
}

/**
 * Flags what one side of a merge wrote against what the other did, since neither writer could see the other's.
 * `isWritten` leaves out the paths that were only imported.
 */
export function flagMeeting(
  session: Session,
  tree: Tree,
  { local, remote }: Record<"local" | "remote", Tree>,
  isWritten: (path: string) => boolean,
): void {
  const after = statementsOf(session, tree);
  const newsTo = (side: Tree): Unit[] => {
    const paths = diffFiles(side, tree).map(({ path }) => path);
    const { fresh } = newsIn(statementsOf(session, side), after, paths);
    return comparable(after, fresh).filter(({ path, fact }) => fact || isWritten(path));
  };
  const ours = newsTo(remote);
  if (ours.length === 0) return;
  warnOf(session, after, compare(session, after, ours, newsTo(local)));
}
