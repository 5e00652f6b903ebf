// The one reader of the dates that people type: in flags, in requests and in frontmatter.
import { badUsage } from "./errors.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const UNITS: [RegExp, number][] = [
  [/^s(ec(ond)?s?)?$/, 1000],
  [/^m(in(ute)?s?)?$/, MINUTE],
  [/^h(ours?)?$/, HOUR],
  [/^d(ays?)?$/, DAY],
  [/^w(eeks?)?$/, 7 * DAY],
  [/^mo(nths?)?$/, 30 * DAY],
  [/^y(ears?)?$/, 365 * DAY],
];
const MONTHS = "january february march april may june july august september october november december".split(" ");
/** A year, a month and a day in some order, after any weekday. */
const DATE =
  /^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?([a-z]+|\d+)(?:st|nd|rd|th)?[-/. ]+([a-z]+|\d+)(?:st|nd|rd|th)?[-/., ]+(\d+)/;
const CLOCK =
  /^(?:(?:t|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([ap]m)?)? ?(z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?$/;

/** A date and time as written. `wall` reads it as UTC. */
interface Stamp {
  wall: number;
  hasClock: boolean;
  offset: number | undefined;
}

function monthOf(word: string): number {
  return Number(word) || (word.length >= 3 ? MONTHS.findIndex((name) => name.startsWith(word)) + 1 : 0);
}

/** NaN for a day that does not exist, and for one such as 01/02/2026 that could be two. */
function dayOf(a: string, b: string, c: string): number {
  const readings = /^\d{4}$/.test(a)
    ? [[a, b, c]]
    : c.length === 4
      ? [
          [c, b, a],
          [c, a, b],
        ]
      : [];
  const days = readings.flatMap(([year, name = "", day]) => {
    const date = new Date(0);
    date.setUTCFullYear(Number(year), monthOf(name) - 1, Number(day));
    return date.getUTCMonth() === monthOf(name) - 1 && date.getUTCDate() === Number(day) ? date.getTime() : [];
  });
  return new Set(days).size === 1 ? (days[0] as number) : Number.NaN;
}

function stampOf(input: string): Stamp {
  const text = input.trim().toLowerCase().replace(/\s+/g, " ");
  const [date = "", a = "", b = "", c = ""] = DATE.exec(text) ?? [];
  const clock = CLOCK.exec(text.slice(date.length));
  const [, hours, minutes = 0, seconds = 0, fraction = 0, half, utc, sign, zoneHours = 0, zoneMinutes = 0] =
    clock ?? [];
  const hour = half ? (Number(hours) % 12) + (half === "pm" ? 12 : 0) : Number(hours ?? 0);
  const time =
    hour * HOUR + Number(minutes) * MINUTE + Number(seconds) * 1000 + Math.floor(Number(fraction) * 1000 + 1e-6);
  const offset = (sign === "-" ? -1 : 1) * (Number(zoneHours) * HOUR + Number(zoneMinutes) * MINUTE);
  const isReal = clock && time <= DAY && Number(minutes) < 60 && Number(seconds) <= 60 && Math.abs(offset) < DAY;
  return {
    wall: isReal ? dayOf(a, b, c) + time : Number.NaN,
    hasClock: hours !== undefined,
    offset: utc || sign ? offset : undefined,
  };
}

/** A time that is kept in an entry, or NaN. Without a zone it is UTC, so that it means the same to every teammate. */
export function storedTime(text: string | undefined): number {
  if (text === undefined) return Number.NaN;
  // What tmem wrote itself, which is read for every fact.
  if (/^\d{4}-\d\d-(?:[01]\d|2[0-8])T[\d:.]{8,12}Z$/.test(text)) return Date.parse(text);
  const { wall, offset = 0 } = stampOf(text);
  return wall - offset;
}

/** A filter's time, which is local unless it has a zone. A day stands for its `edge`, so that both filters include it. */
export function parseTime(input: string | Date, now: number, edge: "start" | "end"): number {
  const time = typeof input === "string" ? parseText(input.trim().toLowerCase(), now, edge) : input.getTime();
  if (!Number.isNaN(time)) return time;
  throw badUsage(
    "That is not a time that tmem can read.",
    'Use 2026-03-01, 2026-03-01T09:30:00Z, yesterday, or an age such as "2 days".',
  );
}

function parseText(text: string, now: number, edge: "start" | "end"): number {
  const edgeOf = (day: Date): number => (edge === "start" ? day.setHours(0, 0, 0, 0) : day.setHours(23, 59, 59, 999));
  if (text === "now") return now;
  if (text === "today" || text === "yesterday") return edgeOf(new Date(text === "today" ? now : now - DAY));
  const [, amount, unit = ""] = /^(\d+)[ .]?([a-z]+)(?:[ .]ago)?$/.exec(text) ?? [];
  if (amount) return now - Number(amount) * (UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN);
  const { wall, hasClock, offset } = stampOf(text);
  if (offset !== undefined || Number.isNaN(wall)) return wall - (offset ?? 0);
  const local = new Date(new Date(wall).toISOString().slice(0, -1));
  return hasClock ? local.getTime() : edgeOf(local);
}
