const MILLISECONDS: [spellings: string, size: number][] = [
  ["ms millisecond milliseconds", 1],
  ["s sec secs second seconds", 1000],
  ["min mins minute minutes", 60_000],
  ["h hr hrs hour hours", 3_600_000],
  ["d day days", 86_400_000],
  ["week weeks", 604_800_000],
];
const DURATIONS = new Map(MILLISECONDS.flatMap(([names, size]) => names.split(" ").map((name) => [name, size])));
const OTHER_UNITS = new Set("% kb mb gb tb kib mib gib px am pm month months year years".split(" "));

export function isUnit(word: string): boolean {
  return DURATIONS.has(word) || OTHER_UNITS.has(word);
}

/** One spelling for each quantity, so that "60s", "60 seconds" and "1 min" agree. "3.10" stays apart from "3.1". */
export function quantityKey(written: string): string {
  const [, digits, unit = ""] = /^(\d+(?:,\d{3})*(?:\.\d+)?)[ -]?([a-z%]*)$/.exec(written) ?? [];
  if (digits === undefined) return written;
  const amount = digits.replaceAll(",", "");
  const size = DURATIONS.get(unit);
  return size === undefined ? amount + unit : `${Number(amount) * size}ms`;
}
