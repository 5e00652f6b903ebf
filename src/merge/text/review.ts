import { type Gist, gistOf, isStatement, lookAlike } from "./gist.js";
import { overlap } from "./likeness.js";
import { type Line, sameText, textsOf, unnumbered } from "./lines.js";
import { displaced } from "./owners.js";
import { decided, disputed, type Piece } from "./pieces.js";
import { mapVersions, otherSide, SIDES, type Side, type Versions } from "./types.js";
import { splitWholes } from "./wholes.js";

/** A line that one side alone brings to its piece. */
interface Addition {
  piece: Piece;
  line: Line;
}

type Additions = Record<Side, Addition[]>;

/** A line that shares this much with a deleted one is that line, moved and touched up. */
const SAME_LINE = 0.75;
/** The most pairs of lines to compare by likeness. Exact repeats are found however many there are. */
const MAX_PAIRS = 100_000;
/** The most lines to read for rivals beside a replaced line. */
const MAX_NEIGHBOURS = 10_000;
/** Bounds the cost of naming a place that is deeply nested or under a huge line. */
const MAX_HOME = 1000;

const isInsert = ({ piece }: Addition) => piece.base.length === 0;
const isUntouched = ({ base, ours, theirs }: Piece) => sameText(base, ours) && sameText(base, theirs);

function additionsBy(side: Side, pieces: Piece[], picks: (line: Line) => boolean): Addition[] {
  return pieces.flatMap((piece) => {
    if (!piece.merged || sameText(piece[side], piece.base)) return [];
    const others = new Set(textsOf([...piece.base, ...piece[otherSide(side)]]));
    return piece[side].filter((line) => !others.has(line.text) && picks(line)).map((line) => ({ piece, line }));
  });
}

function counted(keys: string[]): (key: string) => number {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (key) => counts.get(key) ?? 0;
}

/** Additions that put back a line of the base which the other side deleted, reworded or moved somewhere else. */
function revivals(added: Additions, lines: Versions<Line[]>): Addition[] {
  const count = mapVersions(lines, (version) => counted(textsOf(version)));
  return SIDES.flatMap((side) => {
    const other = otherSide(side);
    const alsoAdded = new Set(added[other].map(({ line }) => line.text));
    const isMove = (text: string) => count.base(text) === 1 && count[side](text) === 1;
    const isRevived = (text: string) =>
      (count.base(text) > 0 && count[other](text) === 0 && count[side](text) <= count.base(text) + 1) ||
      (isMove(text) && count[other](text) === 1 && alsoAdded.has(text));
    const isRenumbered = ({ piece: { base }, line }: Addition) =>
      base.length === 1 && base.some((old) => unnumbered(old) === unnumbered(line));
    return added[side]
      .filter((addition) => !isRenumbered(addition))
      .filter(({ line }) => isRevived(line.text) && (isMove(line.text) || line.kind !== "heading"));
  });
}

/** Inserts that are a moved and reworded form of a line which the other side deleted. */
function disguisedRevivals(added: Additions, pieces: Piece[]): Addition[] {
  const deleted = pieces.flatMap(({ base, ours, theirs, merged }) => {
    if (merged !== "") return [];
    const kept = new Set(textsOf([...ours, ...theirs]));
    return base.filter((line) => !kept.has(line.text) && line.kind !== "heading" && isStatement(line));
  });
  const inserts = [...added.ours, ...added.theirs].filter(isInsert);
  if (deleted.length === 0 || deleted.length * inserts.length > MAX_PAIRS) return [];
  const gone = deleted.map((line) => gistOf([line]).terms).filter((terms) => terms.size > 1);
  return inserts.filter(({ line }) => {
    const { terms } = gistOf([line]);
    return gone.some((other) => overlap(terms, other) >= SAME_LINE);
  });
}

/** The headings and list items that a line stands under. */
function homeOf(line: Line): string {
  let home = "";
  for (let up = line.parent; up && home.length < MAX_HOME; up = up.parent) home += up.text.slice(0, MAX_HOME);
  return home;
}

/** Keys under which a line meets its repeats and its likely rivals. */
function marksOf({ head, words, subject, link, ordinal, shape }: Gist): string[] {
  const home = homeOf(head);
  const wording = head.kind === "heading" ? {} : { shape, opening: words.slice(0, -1).join(" ") };
  const marks = { text: head.text, subject, link, ordinal, ...wording };
  return Object.entries(marks).flatMap(([name, value]) => (value ? [`${home}${name} ${value}`] : []));
}

/** Lines that the sides added at different places under one heading, and that say the same thing or rival things. */
function echoes(added: Additions, base: Line[]): [Addition, Addition][] {
  const homes = new Set(added.theirs.map(({ line }) => homeOf(line)));
  const shared = new Set(added.ours.map(({ line }) => homeOf(line)).filter((home) => homes.has(home)));
  const isCandidate = (line: Line) => shared.size > 0 && !line.wrapped && shared.has(homeOf(line));
  const marked = (side: Side) =>
    added[side].flatMap((addition) => {
      if (!isCandidate(addition.line)) return [];
      const gist = gistOf([addition.line]);
      return marksOf(gist).map((mark) => ({ mark, gist, addition }));
    });

  const theirs = new Map(marked("theirs").map((entry) => [entry.mark, entry]));
  const suspects = marked("ours").flatMap((ours) => {
    const other = theirs.get(ours.mark);
    const pair: [Addition, Addition] | undefined = other && [ours.addition, other.addition];
    return other && pair?.some(isInsert) && lookAlike(ours.gist, other.gist) ? [{ mark: ours.mark, pair }] : [];
  });
  if (suspects.length === 0) return [];
  // What the base already repeats there is the pattern of that list.
  const usual = counted(base.filter(isCandidate).flatMap((line) => marksOf(gistOf([line]))));
  return suspects.filter(({ mark }) => usual(mark) < 2).map(({ pair }) => pair);
}

/** A line that took another's place may be a new statement, and the rival of one that was inserted beside it. */
function rivalsBeside(added: Additions, pieces: Piece[]): Addition[] {
  // Pieces with no untouched text between them are at one place.
  let place = 0;
  const places = new Map(pieces.map((piece) => [piece, isUntouched(piece) ? ++place : place]));
  return SIDES.flatMap((side) => {
    const inserts = new Map<number | undefined, Addition[]>();
    for (const insert of added[otherSide(side)].filter(isInsert)) {
      const here = inserts.get(places.get(insert.piece)) ?? [];
      here.push(insert);
      inserts.set(places.get(insert.piece), here);
    }
    let budget = MAX_NEIGHBOURS;
    return added[side].flatMap((addition) => {
      const beside = isInsert(addition) ? [] : (inserts.get(places.get(addition.piece)) ?? []);
      if (beside.length > 0) budget -= beside.length + addition.piece.base.length;
      if (beside.length === 0 || budget < 0) return [];
      const gist = gistOf([addition.line]);
      const isRival = (line: Line) => homeOf(line) === homeOf(addition.line) && lookAlike(gist, gistOf([line]));
      if (addition.piece.base.some(isRival)) return [];
      return beside
        .filter(({ line }) => line.text !== addition.line.text && isRival(line))
        .flatMap((insert) => [addition, insert]);
    });
  });
}

/** One label over code that starts alike, which each side brought to a different place under one heading. */
function doubledExamples(pieces: Piece[]): Piece[] {
  const isLabel = ({ kind, next }: Line) => kind === "text" && next?.kind === "fence";
  const examplesBy = (side: Side) =>
    additionsBy(side, pieces, isLabel).map(
      ({ line, piece }) => [homeOf(line) + line.text + line.next?.next?.text, piece] as const,
    );
  const theirs = new Map(examplesBy("theirs"));
  return examplesBy("ours").flatMap(([example, piece]) => {
    const twin = theirs.get(example);
    return twin && twin !== piece ? [piece, twin] : [];
  });
}

/** Looks across the whole text for what no single place shows: revived, doubled, rival and displaced lines. */
export function review(pieces: Piece[], lines: Versions<Line[]>): Piece[] {
  const added = { ours: additionsBy("ours", pieces, isStatement), theirs: additionsBy("theirs", pieces, isStatement) };
  const suspects = [...revivals(added, lines), ...disguisedRevivals(added, pieces), ...rivalsBeside(added, pieces)];
  const doubtful = new Set([...suspects.map(({ piece }) => piece), ...doubledExamples(pieces), ...splitWholes(pieces)]);
  /** Each repeat that can go, with the piece that stays. */
  const repeats = new Map<Piece, Piece>();
  for (const [{ piece: ours }, { piece: theirs }] of echoes(added, lines.base)) {
    if (ours === theirs) continue;
    const same = ours.merged === theirs.merged;
    if (same && theirs.base.length + theirs.ours.length === 0) repeats.set(theirs, ours);
    else if (same && ours.base.length + ours.theirs.length === 0) repeats.set(ours, theirs);
    else doubtful.add(ours).add(theirs);
  }
  const reviewed = pieces.map((piece) => {
    const kept = repeats.get(piece);
    if (doubtful.has(piece) || (kept && (doubtful.has(kept) || repeats.has(kept)))) return disputed(piece);
    return kept ? decided(piece, "") : piece;
  });
  const misplaced = new Set(displaced(reviewed, lines));
  return reviewed.map((piece) => (misplaced.has(piece) ? disputed(piece) : piece));
}
