import { badUsage, TmemError } from "../../core/errors.js";
import type { Conflict, ConflictSide, Problem } from "../../core/types.generated.js";
import type { Reader } from "../../engine/reader.js";
import { normalizePath } from "../../engine/revisions.js";
import type { Session } from "../../engine/session.js";
import { commitFolder } from "../../engine/update-folder.js";
import { maskSecrets } from "../../guards/guards.js";
import { accept, allFlags, flagsAt } from "../../metadata/contradictions.js";
import type { Commit } from "../../model/commit.js";
import type { Tree } from "../../model/tree.js";
import { disagreementOf } from "../../statements/patterns.js";
import { type Contradiction, distinct, statementsOf } from "../../statements/standing.js";
import type { Unit } from "../../statements/units.js";
import { placesOf } from "./flagging.js";
import { flaggedTip } from "./hooks.js";

/** Every pair that is flagged and still stands. */
function pairsIn(reader: Reader, tree: Tree): Contradiction[] {
  return statementsOf(reader, tree).standing(allFlags(tree));
}

/** One pair for each disagreement, however many copies it has. */
export function contradictionsIn(reader: Reader, tree: Tree): Contradiction[] {
  return distinct(pairsIn(reader, tree));
}

/** Those in that entry, or else whose id starts that way. */
export function matchContradictions(reader: Reader, target: string): Contradiction[] {
  const tree = reader.tip();
  const atPath = distinct(statementsOf(reader, tree).standing(flagsAt(tree, normalizePath(reader, target))));
  if (atPath.length > 0 || !/^[0-9a-f]{4,12}$/.test(target)) return atPath;
  return pairsIn(reader, tree).filter(({ id }) => id.startsWith(target));
}

export async function describeContradictions(reader: Reader, all: Contradiction[]): Promise<Conflict[]> {
  const { blameLines } = await import("../../git/ledger/blame.js");
  const { store, head, guards } = reader;
  const blamed = new Map<string, Commit[]>();
  const side = ({ path, line, text, fact }: Unit): ConflictSide => {
    const blob = reader.tip().version(path) as string;
    if (!blamed.has(path)) blamed.set(path, blameLines(store, head, path, blob, guards.policy.entryBytes));
    const author = maskSecrets(blamed.get(path)?.[line - 1]?.author.name ?? "");
    const isClean = !guards.checkText(path, text);
    return { blob, ...(isClean && { text }), author, path, line, ...(fact && { fact: fact.id }) };
  };
  const list: Conflict[] = [];
  for (const { id, sides, reason, flag } of all) {
    const [ours, theirs] = [side(sides[0]), side(sides[1])];
    list.push({
      ...{
        id,
        kind: "contradiction",
        path: sides[0].path,
        mine: false,
        base: { blob: null, text: null },
        ours,
        theirs,
      },
      ...(ours.text && theirs.text && { reason }),
      ...(flag.distance !== undefined && { distance: flag.distance }),
    });
  }
  return list;
}

/** In a dry run that has recorded the folder. */
export async function contradictionProblems(session: Session): Promise<Problem[]> {
  return contradictionsIn(session, await flaggedTip(session)).map((one) => ({
    severity: "warning",
    code: "contradiction",
    message: `${placesOf(one)} contradict each other (${one.reason}). Edit one, or keep both: tmem resolve ${one.id} --both`,
    path: one.sides[0].path,
    line: one.sides[0].line,
    conflict: one.id,
  }));
}

export function onlyBoth({ id, sides }: Contradiction): TmemError {
  const retire = sides.some(({ fact }) => fact) ? ", or supersede or expire the fact that is wrong" : "";
  return badUsage(
    "A contradiction has no side to take: tmem removes neither text.",
    `Edit either text${retire}. If both are true: tmem resolve ${id} --both`,
  );
}

/** Keeps both texts of a contradiction, for the whole team. False when the target names none. */
export async function acceptContradiction(
  session: Session,
  target: string,
  { take, message }: { take?: string; message?: string },
): Promise<boolean> {
  // Edits first: they may have made the contradiction, or ended it.
  const wasOpen =
    /^[0-9a-f]{4,12}$/.test(target) && pairsIn(session, session.tip()).some(({ id }) => id.startsWith(target));
  await commitFolder(session);
  const [one, ...others] = matchContradictions(session, target);
  if (!one) return wasOpen;
  if (others.length > 0) {
    const ids = [one, ...others].slice(0, 10).map(({ id }) => id);
    throw new TmemError("ambiguous", `${target} has ${others.length + 1} contradictions: ${ids.join(", ")}.`, {
      hint: "Name one by its id: tmem resolve <id> --both",
    });
  }
  if (take !== "both") throw onlyBoth(one);
  const tree = session.tip();
  for (const { sides, flag } of pairsIn(session, tree))
    if (disagreementOf(sides) === disagreementOf(one.sides)) accept(tree, flag);
  const paths = [...new Set(one.sides.map(({ path }) => path))];
  session.commit(tree, {
    op: "resolve",
    message: message || `Keep both of ${placesOf(one)}`,
    notes: paths.map((path) => ({ path, state: "resolved", conflict: one.id, choice: "both" })),
  });
  session.report.withdraw("contradiction", one.id);
  return true;
}
