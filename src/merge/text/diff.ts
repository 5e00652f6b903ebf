import { diffArrays } from "diff";

/** `base[start, end)` became `side[from, to)`. */
export interface Hunk {
  start: number;
  end: number;
  from: number;
  to: number;
}

export type Match = [base: number, side: number];

/** Bounds the passes over each item, which nested anchors could otherwise make quadratic. */
const MAX_DEPTH = 8;

/** The longest run of the matches, given in base order, that is in side order too. */
export function inOrder(matches: Match[]): Match[] {
  interface Link {
    match: Match;
    previous: Link | undefined;
  }
  const piles: Link[] = [];
  for (const match of matches) {
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((piles[middle]?.match[1] ?? 0) < match[1]) low = middle + 1;
      else high = middle;
    }
    piles[low] = { match, previous: piles[low - 1] };
  }
  const run: Match[] = [];
  for (let link = piles.at(-1); link; link = link.previous) run.push(link.match);
  return run.reverse();
}

/** The stretches of `span` that lie between its matches, empty ones included. */
export function between(matches: Match[], span: Hunk): Hunk[] {
  let { start, from } = span;
  const ends: Match[] = [...matches, [span.end, span.to]];
  return ends.map(([end, to]) => {
    const hunk = { start, end, from, to };
    [start, from] = [end + 1, to + 1];
    return hunk;
  });
}

const REPEATED = -1;

function positions(items: readonly string[], start: number, end: number): Map<string | undefined, number> {
  const found = new Map<string | undefined, number>();
  for (let i = start; i < end; i++) found.set(items[i], found.has(items[i]) ? REPEATED : i);
  return found;
}

function uniqueMatches(base: readonly string[], side: readonly string[], { start, end, from, to }: Hunk): Match[] {
  const inSide = positions(side, from, to);
  const matches: Match[] = [];
  for (const [item, b] of positions(base, start, end)) {
    const s = inSide.get(item) ?? REPEATED;
    if (b !== REPEATED && s !== REPEATED) matches.push([b, s]);
  }
  return inOrder(matches);
}

/** Myers' shortest edit script, as its matches; none when finding it would take too long. */
function shortestMatches(base: readonly string[], side: readonly string[], { start, end, from, to }: Hunk): Match[] {
  // The search costs the square of the distance, so this keeps it in proportion to the input.
  const maxEditLength = Math.min(500, 32 + 4 * Math.sqrt(end - start + to - from));
  const changes = diffArrays(base.slice(start, end), side.slice(from, to), { maxEditLength }) ?? [];
  const matches: Match[] = [];
  for (const { added, removed, count } of changes) {
    if (added) from += count;
    else if (removed) start += count;
    else for (let i = 0; i < count; i++) matches.push([start++, from++]);
  }
  return matches;
}

/** A patience diff in bounded time: where an exact answer would be slow, the hunks are merely larger. */
export function diff(base: readonly string[], side: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  const visit = ({ start, end, from, to }: Hunk, depth: number): void => {
    for (; start < end && from < to && base[start] === side[from]; from++) start++;
    for (; start < end && from < to && base[end - 1] === side[to - 1]; to--) end--;
    if (start === end && from === to) return;
    const span = { start, end, from, to };
    if (start === end || from === to) return void hunks.push(span);

    const anchors = depth < MAX_DEPTH ? uniqueMatches(base, side, span) : [];
    if (anchors.length > 0) for (const part of between(anchors, span)) visit(part, depth + 1);
    else hunks.push(...between(shortestMatches(base, side, span), span).filter(isChange));
  };
  visit({ start: 0, end: base.length, from: 0, to: side.length }, 0);
  return hunks;
}

export const isInsert = ({ start, end }: Hunk): boolean => start === end;

export const isChange = ({ start, end, from, to }: Hunk): boolean => start < end || from < to;

/** For each item of `base`, its index in `side`, if it is still there. */
export function survivors(base: readonly string[], side: readonly string[]): (number | undefined)[] {
  const found: (number | undefined)[] = [];
  const last = { start: base.length, end: base.length, from: side.length };
  for (const { start, end, from } of [...diff(base, side), last]) {
    while (found.length < start) found.push(from - (start - found.length));
    while (found.length < end) found.push(undefined);
  }
  return found;
}
