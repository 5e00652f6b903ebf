// Some things take several lines and are still one thing, which only one side may change: code, a task, an order of steps.
import { continuesProse, type Line, sameText, unnumbered } from "./lines.js";
import type { Piece } from "./pieces.js";
import { SIDES, type Side } from "./types.js";

/** The stretches of pieces whose lines are each `tied` to the one above. A piece may end one and start the next. */
function runsOf(pieces: Piece[], tied: (line: Line) => boolean): Piece[][] {
  const runs: Piece[][] = [];
  for (const piece of pieces) {
    const versions = [piece.base, piece.ours, piece.theirs];
    const joins = versions.some(([first]) => first && tied(first));
    if (joins) runs.at(-1)?.push(piece);
    if (!joins || versions.some((lines) => !lines.slice(1).every(tied))) runs.push([piece]);
  }
  return runs.filter(({ length }) => length > 1);
}

/** The pieces that hold such a change, if both sides made one, and not the same. */
function changedByBoth(run: Piece[], changes: (piece: Piece, side: Side) => boolean): Piece[] {
  const differing = run.filter(({ ours, theirs }) => !sameText(ours, theirs));
  const changed = SIDES.map((side) => differing.filter((piece) => changes(piece, side)));
  return changed.every(({ length }) => length > 0) && new Set(changed.flat()).size > 1 ? changed.flat() : [];
}

/** Whether the line is more of a code fence, or of a command that runs on outside one. */
const continuesCode = ({ kind, previous, before }: Line): boolean =>
  kind === "code" || (before === "" && / (?:\\|&&)\n/.test(previous?.text.slice(-4) ?? ""));

const TASK = /^[\s>]*(?:[-*+]|\d{1,9}[.)]) +\[[ xX]\]/;

const continuesTask = (line: Line): boolean =>
  continuesProse(line) &&
  [line.parent, line.parent?.parent, line.previous].some((above) => TASK.test(above?.text ?? ""));

const isStep = ({ kind, text }: Line): boolean => kind === "item" && /^[\s>]*\d/.test(text);

/** Whether the line is a numbered step or a part of one, as is the line above. */
function continuesSteps(): (line: Line) => boolean {
  const known = new Map<Line | undefined, boolean>([[undefined, false]]);
  const inSteps = (line: Line | undefined): boolean => {
    if (line && !known.has(line)) known.set(line, isStep(line) || inSteps(line.parent));
    return known.get(line) === true;
  };
  return (line) => inSteps(line.previous) && inSteps(line);
}

function reorderedByBoth(run: Piece[]): Piece[] {
  const steps = (lines: Line[]): string[] => lines.filter(isStep).map(unnumbered);
  const old = new Set(run.flatMap(({ base }) => steps(base)));
  const places = (piece: Piece, side: Side): boolean => {
    const [was, now] = [steps(piece.base), steps(piece[side])];
    const own = new Set(was);
    return now.length > was.length || now.some((step) => old.has(step) && !own.has(step));
  };
  const removes = (piece: Piece, side: Side): boolean => steps(piece[side]).length < steps(piece.base).length;
  // What is left when both only take steps out is in the order that both gave it.
  if (!run.some((piece) => SIDES.some((side) => places(piece, side)))) return [];
  return changedByBoth(run, (piece, side) => places(piece, side) || removes(piece, side));
}

/** The pieces in which the two sides changed one piece of code, one task, or the order of one numbered list. */
export function splitWholes(pieces: Piece[]): Piece[] {
  const edits = (piece: Piece, side: Side): boolean => !sameText(piece[side], piece.base);
  return [
    ...[continuesCode, continuesTask]
      .flatMap((tied) => runsOf(pieces, tied))
      .flatMap((run) => changedByBoth(run, edits)),
    ...runsOf(pieces, continuesSteps()).flatMap(reorderedByBoth),
  ];
}
