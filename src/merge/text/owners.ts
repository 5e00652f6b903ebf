// A line takes part of its meaning from what it stands under: "Never", "Allowed", a table's columns.
import { withoutMarker } from "../../markdown/blocks.js";
import { LOOK_ALIKE, negates, overlap, plainWords } from "./likeness.js";
import { isLabel, type Line, parseDocument, render, sameText } from "./lines.js";
import type { Piece } from "./pieces.js";
import { spacing } from "./spacing.js";
import { otherSide, SIDES, type Side } from "./types.js";

/** The last line of a paragraph that a list follows. */
const leadsIn = ({ kind, next, indent }: Line): boolean => kind === "text" && indent === 0 && next?.kind === "item";

/** What the earlier lines of a wrapped label say. A figure so far from the list is taken for a count. */
function openingOf(line: Line): string {
  let opening = "";
  for (let at = line; at.wrapped && at.previous; at = at.previous) opening = wording(at.previous) + opening;
  return opening.replace(/\d+/g, "#");
}

/** For each line, the heading, label, item or table header that it stands directly under. */
function ownersIn(lines: Line[], skipsTitle: boolean): Map<Line, Line | undefined> {
  const owners = new Map<Line, Line | undefined>();
  const labels = new Map<Line | undefined, Line>();
  for (const line of lines) {
    const { parent, kind, previous, before } = line;
    if (parent && (line.wrapped || kind === "code")) owners.set(line, owners.get(parent));
    else {
      // A label holds until the next label, heading or paragraph.
      const isParagraph = kind === "text" && before !== "" && previous !== labels.get(parent);
      if (isLabel(line) || isParagraph || kind === "heading" || kind === "rule") labels.delete(parent);
      const isSection = kind === "heading" && parent?.level === 1;
      owners.set(line, skipsTitle && isSection ? undefined : (labels.get(parent) ?? parent));
    }
    if (isLabel(line) || leadsIn(line))
      labels.set(line.wrapped && parent?.kind === "text" ? parent.parent : parent, line);
  }
  return owners;
}

/** What a line says, without its number, level, emphasis, spacing, case, link targets or a closing count. */
function wording({ text }: Line): string {
  return withoutMarker(text)
    .replace(/\]\([^()\s]{0,2000}\)|\(\d{1,6}\)(?=\n)/g, "")
    .replace(/[\s*_`:：]+/g, "")
    .toLowerCase();
}

/** Numbers each line by the wording of all that it stands under, so that equal numbers mean equal places. */
function placesIn(
  owners: Map<Line, Line | undefined>,
  numbers: Map<string, number>,
  withTitle: boolean,
): Map<Line, number> {
  const places = new Map<Line, number>();
  const inside = new Map<Line | undefined, number>([[undefined, 0]]);
  for (const [line, owner] of owners) {
    if (owner && !inside.has(owner) && (withTitle || owner.level !== 1)) {
      const key = `${places.get(owner)} ${openingOf(owner)}${wording(owner)}`;
      if (!numbers.has(key)) numbers.set(key, numbers.size + 1);
      inside.set(owner, numbers.get(key) ?? 0);
    }
    places.set(line, inside.get(owner) ?? 0);
  }
  return places;
}

/** The lines of the merge, each with its piece. Open disputes go the side's way. */
function linesOfMerge(pieces: Piece[], side: Side): Map<Line, Piece> {
  const byNumber: Piece[] = [];
  let [text, above]: [string, Piece | undefined] = ["", undefined];
  for (const piece of pieces) {
    const own = piece.merged ?? render(piece[side]);
    if (own === "") continue;
    const spaced: string = spacing(above, piece) + own;
    for (const _ of spaced.matchAll(/\n/g)) byNumber.push(piece);
    [text, above] = [text + spaced, piece];
  }
  return new Map(parseDocument(text, "").body.map((line) => [line, byNumber[line.number - 1] as Piece]));
}

function displacedFrom(side: Side, pieces: Piece[], lines: Line[], skipsTitle: boolean): Piece[] {
  const merge = linesOfMerge(pieces, side);
  const written = new Map(pieces.flatMap((piece) => piece[side].map((line): [Line, Piece] => [line, piece])));
  const owners = { meant: ownersIn(lines, skipsTitle), merged: ownersIn([...merge.keys()], skipsTitle) };
  const numbers = new Map<string, number>();
  const [ofProse, ofItems] = [false, true].map((withTitle) => ({
    meant: placesIn(owners.meant, numbers, withTitle),
    merged: placesIn(owners.merged, numbers, withTitle),
  }));

  const displaced = new Set<Piece>();
  const above = new Set<Piece>();
  const blamed = new Set<Line>();
  /** The other side's change above the line is the other half of the dispute. */
  const blame = (line: Line, version: keyof typeof owners, pieceOf: Map<Line, Piece>): void => {
    for (let up = owners[version].get(line); up && !blamed.has(up); up = owners[version].get(up)) {
      blamed.add(up);
      const piece = pieceOf.get(up);
      if (piece) above.add(piece);
    }
  };
  const sections = new Set<Piece>();
  const news = new Map<Piece, Map<string, Line[]>>();
  for (const [line, piece] of merge) {
    if (!news.has(piece)) news.set(piece, newLines(piece, side));
    const original = news.get(piece)?.get(line.text)?.pop();
    // A title may complete the items under it. A whole new section speaks for itself, and so does prose, unless it
    // stands directly under a title that was replaced.
    if (original?.kind === "heading") sections.add(piece);
    const leansOnTitle = !skipsTitle && owners.merged.get(line)?.level === 1;
    const places = (line.kind === "text" && !leansOnTitle) || sections.has(piece) ? ofProse : ofItems;
    if (!original || places?.meant.get(original) === places?.merged.get(line)) continue;
    displaced.add(piece);
    blame(original, "meant", written);
    blame(line, "merged", merge);
  }
  return [...displaced, ...[...above].filter(({ ours, theirs }) => wordings(ours) !== wordings(theirs))];
}

const wordings = (lines: Line[]): string => lines.map(wording).join("");

/** By text: the lines with which the side alone says something new, last first. */
function newLines(piece: Piece, side: Side): Map<string, Line[]> {
  const byText = new Map<string, Line[]>();
  if (piece.merged === undefined || sameText(piece[side], piece.base)) return byText;
  const others = [piece.base, piece[otherSide(side)]];
  if (others.some((lines) => wordings(lines) === wordings(piece[side]))) return byText;
  const old = new Set(others.flat().map(wording));
  for (const line of piece[side].filter((line) => !old.has(wording(line))).reverse()) {
    if (!byText.get(line.text)?.push(line)) byText.set(line.text, [line]);
  }
  return byText;
}

/** The pieces with a new or changed line that the merge would put under other words than its author did. */
export function displaced(pieces: Piece[], lines: Record<Side, Line[]>): Piece[] {
  // A title names the file. Unless it is replaced outright, the sections under it speak for themselves.
  const title = (side: Side) => new Set(plainWords(lines[side].find(({ level }) => level === 1)?.text ?? ""));
  const [ours, theirs] = [title("ours"), title("theirs")];
  const denials = (words: Set<string>): string => [...words].filter(negates).join();
  const isKept = overlap(ours, theirs) >= LOOK_ALIKE && denials(ours) === denials(theirs);
  const skipsTitle = ours.size === 0 || theirs.size === 0 || isKept;
  return SIDES.flatMap((side) => displacedFrom(side, pieces, lines[side], skipsTitle));
}
