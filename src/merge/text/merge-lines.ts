import { isCode } from "../../markdown/blocks.js";
import { diff, isInsert } from "./diff.js";
import { editsOf } from "./edits.js";
import { contains, mergeInserts } from "./inserts.js";
import { plainWords } from "./likeness.js";
import { continuesProse, type Line, nestedBlocks, render, sameText, unnumbered } from "./lines.js";
import { addedBy, decided, disputed, type Piece, picked } from "./pieces.js";
import { type Edit, type Region, regionsOf } from "./regions.js";
import { mapVersions, otherSide, SIDES, type Side, type Versions } from "./types.js";
import { mergeWords, sameWords } from "./words.js";

/** The lines on either side of an insert that show the pattern of its list. */
const NEIGHBOURS = 4;
/** The most lines to merge word by word as one passage. */
const MAX_PASSAGE = 2000;
const PLACEHOLDER = /^(?:empty|none|nothing|(?:none|nothing|no)(?: \S+){0,2} yet)$/;

/** Whether the edits are in one paragraph or item, with no line between them that is a sentence by itself. */
function areNeighbours(lines: Versions<Line[]>, earlier: Edit, later: Edit): boolean {
  const { base, [earlier.side]: first, [later.side]: second } = lines;
  let sentenceEnds = 0;
  for (let at = earlier.end; at <= later.start && sentenceEnds < 2; at++) {
    // The line below each break between them. Beside an insert, only the inserting side has that break.
    let below = base[at];
    if (at === earlier.end && isInsert(earlier)) below = first[earlier.to];
    if (at === later.start && isInsert(later)) below = second[later.from];
    if (!continuesProse(below)) return false;
    if (!below.wrapped) sentenceEnds++;
  }
  return sentenceEnds < 2;
}

/** Edits that do not overlap are still judged together in neighbouring sentences, and so are two inserts at one place. */
function interfere(lines: Versions<Line[]>, earlier: Edit, later: Edit): boolean {
  return (isInsert(earlier) && isInsert(later) && earlier.end === later.start) || areNeighbours(lines, earlier, later);
}

/** Lines that neither side changed, cut wherever the versions space or order them differently. */
function untouched(region: Region<Line>): Piece[] {
  const starts: number[] = [];
  region.base.forEach(({ before }, i) => {
    const runsOn = (lines: Line[]) => lines[i - 1]?.next === lines[i] && lines[i]?.before === before;
    if (!runsOn(region.base) || !runsOn(region.ours) || !runsOn(region.theirs)) starts.push(i);
  });
  return starts.map((start, i) => {
    const run = mapVersions(region, (lines) => lines.slice(start, starts[i + 1]));
    return decided(run, render(run.base));
  });
}

/** One side deleted all that the other edited in. The blocks that the other left alone are not in dispute. */
function mergeWithDeletion(region: Region<Line>, editor: Side): Piece[] {
  const { base: was, [editor]: now } = mapVersions(region, (lines) => lines.map(unnumbered).join(""));
  if (sameWords(was, now)) return [decided(region, "")];
  const [base, edited] = [nestedBlocks(region.base), nestedBlocks(region[editor])];
  if (base.some(([head]) => head.kind === "code")) return [disputed(region)];
  return diff(base.map(render), edited.map(render)).map(({ start, end, from, to }) =>
    disputed({ base: base.slice(start, end).flat(), ours: [], theirs: [], [editor]: edited.slice(from, to).flat() }),
  );
}

/** Whether `side` made each of the other's edits too, and so wrote its own with them in view. */
function madeEveryEdit(lines: Versions<Line[]>, edits: Edit[], side: Side): boolean {
  const keyOf = (edit: Edit) => `${edit.start} ${edit.end} ${render(lines[edit.side].slice(edit.from, edit.to))}`;
  const own = new Set(edits.filter((edit) => edit.side === side).map(keyOf));
  return edits.every((edit) => own.has(keyOf(edit)));
}

/** Whether `side` made the other's rewrite, then added lines. A shorter rewrite may have deleted what they reword. */
function addsToRewrite(region: Region<Line>, side: Side): boolean {
  const other = region[otherSide(side)];
  const rewrote = other.length >= region.base.length && !contains(other, region.base);
  return rewrote && !region.edits.some(isInsert) && contains(region[side], other);
}

/** Whether both sides put a list where the base said that there was nothing yet. */
const fillPlaceholder = ({ base, ours, theirs }: Region<Line>) =>
  base.length === 1 &&
  PLACEHOLDER.test(plainWords(render(base)).join(" ")) &&
  ours[0]?.kind === "item" &&
  theirs[0]?.kind === "item";

/** Both sides changed the same lines. */
function mergeRewrites(region: Region<Line>): Piece {
  const texts = mapVersions(region, render);
  const fuller = SIDES.find((side) => addsToRewrite(region, side));
  if (fuller) return decided(region, texts[fuller]);

  const lines = [region.base, region.ours, region.theirs];
  if (lines.some(({ length }) => length > MAX_PASSAGE)) return disputed(region);
  if (lines.flat().some(isCode)) return disputed(region);
  const outlines = lines.map((version) => version.filter(({ kind }) => kind !== "text").length);
  const onlyRewrapped = SIDES.some((side) => sameWords(texts.base, texts[side]));
  const comparable = onlyRewrapped || new Set(outlines).size === 1;
  const merged = comparable ? mergeWords(texts) : undefined;
  // Frontmatter that is merged by lines may be anything, so it gets no line that neither author wrote.
  const invents = region.base[0]?.kind === "field" && merged !== texts.ours && merged !== texts.theirs;
  return decided(region, invents ? undefined : merged);
}

/** Merges three runs of lines. */
export function mergeLines(lines: Versions<Line[]>): Piece[] {
  const regions = regionsOf(
    lines,
    (side) => editsOf(lines.base, lines[side]),
    (earlier, later) => interfere(lines, earlier, later),
  );
  return regions.flatMap((region): Piece[] => {
    const [editor, secondEditor] = SIDES.filter((side) => region.edits.some((edit) => edit.side === side));
    if (!editor) return untouched(region);
    if (!secondEditor && region.base.length === 0) return nestedBlocks(region[editor]).map((b) => addedBy(editor, b));
    if (!secondEditor) return [decided(region, render(region[editor]))];
    if (sameText(region.ours, region.theirs)) return [decided(region, picked(region).merged ?? render(region.ours))];
    const ahead = SIDES.find((side) => madeEveryEdit(lines, region.edits, side));
    if (ahead) return [decided(region, render(region[ahead]))];
    const onlyDeleted = region.edits.every(({ from, to }) => from === to);
    if (onlyDeleted && !region.base.some(continuesProse)) return [decided(region, "")];
    const survivor = SIDES.find((side) => region[otherSide(side)].length === 0);
    if (survivor) return mergeWithDeletion(region, survivor);
    if (region.base.length > 0 && !fillPlaceholder(region)) return [mergeRewrites(region)];
    const neighbours = lines.base.slice(Math.max(0, region.start - NEIGHBOURS), region.start + NEIGHBOURS);
    const place = { neighbours, newFile: lines.base.length === 0 };
    return mergeInserts({ ours: region.ours, theirs: region.theirs }, place);
  });
}
