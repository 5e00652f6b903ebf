import { isCode } from "../../markdown/blocks.js";
import { between, diff, inOrder, type Match } from "./diff.js";
import { elaborates, type Gist, gistOf, isStatement, lookAlike } from "./gist.js";
import { isLabel, isTight, type Line, type NestedBlock, nestedBlocks, render, sameText, textsOf } from "./lines.js";
import { addedBy, decided, disputed, type Piece } from "./pieces.js";
import { SIDES, type Side } from "./types.js";

type Sides<T> = Record<Side, T>;

interface Place {
  /** The lines around the place, which show the pattern of its list. */
  neighbours: Line[];
  /** With no base, two different texts are two drafts of one thing unless their form says that both can stand. */
  newFile: boolean;
}

/** The most pairs of blocks to compare at one place. */
const MAX_PAIRS = 250_000;
const MAX_NESTING = 32;

const dispute = ({ ours, theirs }: Sides<Line[]>): Piece[] => [disputed({ base: [], ours, theirs })];

/** Whether `long` is `short` with lines added before or after it. */
export function contains(long: Line[], short: Line[]): boolean {
  const joined = (lines: Line[]) => `\n${textsOf(lines).join("")}`;
  return joined(long).includes(joined(short));
}

/** Deeper blocks go first: they continue what is above, and would be cut off from it by a shallower one. */
function depthOf([head]: NestedBlock): number {
  if (head.kind === "heading") return head.level;
  if (head.kind === "text" && head.indent === 0 && !head.wrapped && isLabel(head)) return 7;
  return 10 + (head.wrapped ? 1000 : 2 * head.indent) + (isTight(head) ? 1 : 0);
}

/** Numbers in order of size, and no dependence on the locale. */
const sortKey = (lines: Line[]) => render(lines).replace(/\d+/g, (digits) => digits.padStart(12, "0"));

/** Which side goes first, by content alone, so that every clone picks the same. */
function firstSide(lines: Sides<Line[]>): Side {
  const [ours, theirs] = [lines.ours.at(-1)?.next, lines.theirs.at(-1)?.next];
  if (ours && theirs && isTight(ours) !== isTight(theirs)) return isTight(ours) ? "theirs" : "ours";
  const [ourKey, theirKey] = [sortKey(lines.ours), sortKey(lines.theirs)];
  // Above an older release or date, as in a changelog, the newest goes on top.
  const below = ours && /^#+ \W?v?\d/.test(ours.text) ? sortKey([ours]) : undefined;
  const descending = below !== undefined && below < ourKey && below < theirKey;
  return ourKey < theirKey !== descending ? "ours" : "theirs";
}

function keepBoth(blocks: Sides<NestedBlock[]>): Piece[] {
  const first = firstSide({ ours: blocks.ours.flat(), theirs: blocks.theirs.flat() });
  const ranked = (first === "ours" ? SIDES : SIDES.toReversed()).flatMap((side) => {
    // A side's own order must hold, so no block ranks deeper than the one before it.
    let depth = Number.POSITIVE_INFINITY;
    return blocks[side].map((block) => {
      depth = Math.min(depth, depthOf(block));
      return { depth, piece: addedBy(side, block) };
    });
  });
  return ranked.sort((a, b) => b.depth - a.depth).map(({ piece }) => piece);
}

/** Whether the line needs what follows it: a heading or label for it, or the start of its sentence. */
function leadsOn(line: Line | undefined): boolean {
  if (!line?.next) return false;
  if (line.kind === "heading") return line.next.parent === line;
  return line.next.wrapped || (line.kind === "text" && /:[*_]*\n/.test(line.text.slice(-4)));
}

/** Prose, or a whole titled text: not plainly one entry among others. */
const isDraft = ([head]: NestedBlock) => head.level === 1 || !["item", "row", "heading", "rule"].includes(head.kind);

function canStandTogether({ ours, theirs }: Sides<NestedBlock[]>, place: Place): boolean {
  const [ourFirst, theirFirst] = [ours[0], theirs[0]];
  if (!ourFirst || !theirFirst) return true;
  // Two endings for one sentence, or two openings for the text below.
  if (ourFirst[0].wrapped && theirFirst[0].wrapped) return false;
  if (leadsOn(ours.at(-1)?.at(-1)) && leadsOn(theirs.at(-1)?.at(-1))) return false;
  if (!place.newFile) return true;
  return !isDraft(ourFirst) && !isDraft(theirFirst) && !(ours.some(isDraft) && theirs.some(isDraft));
}

/** Pairs each block with the other side's version of it, if any. `undefined` when there are too many to compare. */
function counterparts({ ours, theirs }: Sides<NestedBlock[]>, place: Place): Match[] | undefined {
  const matches: Match[] = [];
  const taken = new Set<number>();
  const sameHead = new Map<string, number[]>();
  for (const [t, [head]] of [...theirs.entries()].reverse()) {
    const indexes = sameHead.get(head.text) ?? [];
    indexes.push(t);
    sameHead.set(head.text, indexes);
  }
  let opening = true;
  const unmatched = [...ours.entries()].filter(([o, block]) => {
    opening &&= sameText(block, theirs[o] ?? []) && block[0].kind !== "rule" && !/^\s*</.test(block[0].text);
    const t = opening || isStatement(block[0]) ? sameHead.get(block[0].text)?.pop() : undefined;
    if (t === undefined) return true;
    matches.push([o, t]);
    taken.add(t);
    return false;
  });

  const free = [...theirs.entries()].filter(([t]) => !taken.has(t));
  if (unmatched.length * free.length > MAX_PAIRS) return undefined;
  if (unmatched.length * free.length === 0) return matches;
  const gists = (entries: [number, NestedBlock][]) =>
    entries.filter(([, b]) => isStatement(b[0]) || isCode(b[0])).map(([i, b]): [number, Gist] => [i, gistOf(b)]);
  const neighbours = place.neighbours.map((line) => gistOf([line]));
  const candidates = gists(free);
  for (const [o, gist] of gists(unmatched)) {
    const [t] = candidates.find(([t, other]) => !taken.has(t) && lookAlike(gist, other, neighbours)) ?? [];
    // The same code under different words is rightly there twice.
    if (t === undefined || sameText(ours[o] ?? [], theirs[t] ?? [])) continue;
    matches.push([o, t]);
    taken.add(t);
  }
  return matches.sort((a, b) => a[0] - b[0]);
}

function mergeCounterparts(ours: NestedBlock, theirs: NestedBlock, place: Place, nesting: number): Piece[] {
  const whole = { base: [], ours, theirs };
  if (sameText(ours, theirs) || elaborates(ours, theirs)) return [decided(whole, render(ours))];
  if (elaborates(theirs, ours)) return [decided(whole, render(theirs))];
  const [[ourHead, ...ourRest], [theirHead, ...theirRest]] = [ours, theirs];
  if (isCode(ourHead) || isCode(theirHead) || nesting > MAX_NESTING) return dispute(whole);
  if (ourHead.text !== theirHead.text) return dispute(whole);
  return [
    decided({ base: [], ours: [ourHead], theirs: [theirHead] }, ourHead.text),
    ...mergeInserts({ ours: ourRest, theirs: theirRest }, place, nesting + 1),
  ];
}

/** Merges what both sides added at one place: both stand, shared blocks once, and look-alikes are disputed. */
export function mergeInserts(lines: Sides<Line[]>, place: Place, nesting = 0): Piece[] {
  const blocks = { ours: nestedBlocks(lines.ours), theirs: nestedBlocks(lines.theirs) };
  const cutsCode = (side: Line[]) => side[0]?.kind === "code" || side.at(-1)?.next?.kind === "code";
  const hunks = diff(blocks.ours.map(render), blocks.theirs.map(render));
  const holdsOther = { ours: hunks.every((h) => h.from === h.to), theirs: hunks.every((h) => h.start === h.end) };
  const inCode = cutsCode(lines.ours) || cutsCode(lines.theirs);
  const longer = inCode
    ? SIDES.find((side) => contains(lines[side], lines.ours) && contains(lines[side], lines.theirs))
    : SIDES.find((side) => holdsOther[side]);
  if (longer) return [decided({ base: [], ...lines }, render(lines[longer]))];

  const matches = inCode ? undefined : counterparts(blocks, place);
  if (!matches) return dispute(lines);
  const anchors = inOrder(matches);
  const anchored = new Set(anchors);
  const crossed = matches.filter((match) => !anchored.has(match));
  if (crossed.some(([o, t]) => !sameText(blocks.ours[o] ?? [], blocks.theirs[t] ?? []))) return dispute(lines);
  const repeated = new Set(crossed.map(([, t]) => blocks.theirs[t]));

  const span = { start: 0, end: blocks.ours.length, from: 0, to: blocks.theirs.length };
  return between(anchors, span).flatMap(({ start, end, from, to }) => {
    const ours = blocks.ours.slice(start, end);
    const theirs = blocks.theirs.slice(from, to).filter((block) => !repeated.has(block));
    const own = canStandTogether({ ours, theirs }, place)
      ? keepBoth({ ours, theirs })
      : dispute({ ours: ours.flat(), theirs: theirs.flat() });
    const [ourAnchor, theirAnchor] = [blocks.ours[end], blocks.theirs[to]];
    return ourAnchor && theirAnchor ? [...own, ...mergeCounterparts(ourAnchor, theirAnchor, place, nesting)] : own;
  });
}
