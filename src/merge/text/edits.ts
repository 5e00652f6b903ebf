import { between, diff, type Hunk, isChange, type Match } from "./diff.js";
import { overlap, plainWords } from "./likeness.js";
import { isTight, type Line, render, textsOf } from "./lines.js";

/** Lines that share this much are one line, reworded. */
const REWORDED = 0.45;
/** The most pairs of lines to compare in one hunk. */
const MAX_PAIRS = 10_000;
/** A hunk with more lines than this is left whole. */
const MAX_LINES = 60_000;

/** How bad it is to start or end an edit just above this line. */
function cutCost(line: Line | undefined): number {
  if (!line) return 0;
  if (line.kind === "heading") return line.level;
  if (line.kind === "code" || line.wrapped) return 100;
  return 10 + line.indent + (isTight(line) ? 1 : 0);
}

/** Where lines repeat, an insert or a deletion fits at several places. Picks the one that keeps blocks whole. */
function slide(hunks: Hunk[], base: Line[], side: Line[]): Hunk[] {
  let floor = 0;
  return hunks.map((hunk, i) => {
    let shift = 0;
    if (hunk.start === hunk.end || hunk.from === hunk.to) {
      const [lines, first, after] = hunk.from < hunk.to ? [side, hunk.from, hunk.to] : [base, hunk.start, hunk.end];
      const repeats = (by: number) => lines[first + by]?.text === lines[after + by]?.text;
      const cost = (by: number) => cutCost(lines[first + by]) + cutCost(lines[after + by]);
      const ceiling = (hunks[i + 1]?.start ?? base.length + 1) - 1;
      while (hunk.start + shift > floor && repeats(shift - 1)) shift--;
      for (let by = shift; hunk.end + by < ceiling && repeats(by); by++) {
        if (cost(by + 1) <= cost(shift)) shift = by + 1;
      }
    }
    floor = hunk.end + shift + 1;
    return { start: hunk.start + shift, end: hunk.end + shift, from: hunk.from + shift, to: hunk.to + shift };
  });
}

/** Lines that only make sense together: one line, or several whose breaks the other version puts elsewhere. */
interface Run {
  offset: number;
  words: Set<string>;
}

function runsIn(lines: Line[], other: Line[]): Run[] {
  const chunks = (line: Line | undefined) => line?.text.replace(/^[\s>]+/, "").match(/\S+/g) ?? [];
  const unbroken = new Set<string>();
  if (lines.slice(1).some((line) => line.kind === "text")) {
    for (const line of other) chunks(line).forEach((word, i, words) => void unbroken.add(`${words[i - 1]} ${word}`));
  }
  const movedBreak = (line: Line, i: number) =>
    i > 0 && line.kind === "text" && unbroken.has(`${chunks(lines[i - 1]).at(-1)} ${chunks(line)[0]}`);
  const offsets = lines.flatMap((line, i) => (movedBreak(line, i) ? [] : [i]));
  return offsets.map((offset, i) => ({
    offset,
    words: new Set(plainWords(render(lines.slice(offset, offsets[i + 1])))),
  }));
}

function likeness(a: Run | undefined, b: Run | undefined): number {
  if (!a || !b) return 0;
  const shared = a.words.size + b.words.size === 0 ? REWORDED : overlap(a.words, b.words);
  return shared >= REWORDED ? shared : 0;
}

/** Too many to compare each with each: pairs runs from both ends for as long as they are alike. */
function pairEnds(base: Run[], side: Run[]): Match[] {
  const most = Math.min(base.length, side.length);
  const top: Match[] = [];
  const bottom: Match[] = [];
  for (let i = 0; i < most && likeness(base[i], side[i]); i++) top.push([i, i]);
  for (let i = 1; i <= most - top.length && likeness(base.at(-i), side.at(-i)); i++) {
    bottom.push([base.length - i, side.length - i]);
  }
  return [...top, ...bottom.reverse()];
}

/** The pairs, in order, with the most likeness between them. */
function pairUp(base: Run[], side: Run[]): Match[] {
  if (base.length * side.length > MAX_PAIRS) return pairEnds(base, side);
  const width = side.length + 1;
  const scores = new Float64Array((base.length + 1) * width);
  const best = (b: number, s: number) => scores[b * width + s] ?? 0;
  const paired = (b: number, s: number) => likeness(base[b], side[s]) + best(b + 1, s + 1);
  for (let b = base.length - 1; b >= 0; b--) {
    for (let s = side.length - 1; s >= 0; s--) {
      scores[b * width + s] = Math.max(paired(b, s), best(b + 1, s), best(b, s + 1));
    }
  }
  const matches: Match[] = [];
  for (let b = 0, s = 0; b < base.length && s < side.length; ) {
    if (likeness(base[b], side[s]) > 0 && best(b, s) === paired(b, s)) matches.push([b++, s++]);
    else if (best(b, s) === best(b + 1, s)) b++;
    else s++;
  }
  return matches;
}

/** A new section after replaced text is an insert of its own, so the other side's additions can go before it. */
function splitAtHeading(hunk: Hunk, base: Line[], side: Line[]): Hunk[] {
  const isHeading = ({ kind }: Line) => kind === "heading";
  const offset = side.slice(hunk.from, hunk.to).findIndex(isHeading);
  const replacesHeading = base.slice(hunk.start, hunk.end).some(isHeading);
  if (offset < 0 || hunk.start === hunk.end || replacesHeading) return [hunk];
  if (offset === 0 && hunk.to - hunk.from === 1) return [hunk];
  return [
    { ...hunk, to: hunk.from + offset },
    { ...hunk, start: hunk.end, from: hunk.from + offset },
  ];
}

/** Splits a hunk into what its author did: reword this line, delete that one, add another. */
function refine(hunk: Hunk, base: Line[], side: Line[]): Hunk[] {
  const [removed, added] = [base.slice(hunk.start, hunk.end), side.slice(hunk.from, hunk.to)];
  if (removed.length * added.length <= 1 || removed.length + added.length > MAX_LINES) return [hunk];
  const [was, now] = [runsIn(removed, added), runsIn(added, removed)];
  const inLines = ({ start, end, from, to }: Hunk): Hunk => ({
    start: hunk.start + (was[start]?.offset ?? removed.length),
    end: hunk.start + (was[end]?.offset ?? removed.length),
    from: hunk.from + (now[from]?.offset ?? added.length),
    to: hunk.from + (now[to]?.offset ?? added.length),
  });
  const pairs = pairUp(was, now);
  return between(pairs, { start: 0, end: was.length, from: 0, to: now.length }).flatMap((rest, i) => {
    const pair = { start: rest.end, end: rest.end + 1, from: rest.to, to: rest.to + 1 };
    const unpaired = isChange(rest) ? splitAtHeading(inLines(rest), base, side) : [];
    return i < pairs.length ? [...unpaired, inLines(pair)] : unpaired;
  });
}

/** One side's edits, each as small as it can be told apart from the next. */
export function editsOf(base: Line[], side: Line[]): Hunk[] {
  return slide(diff(textsOf(base), textsOf(side)), base, side).flatMap((hunk) => refine(hunk, base, side));
}
