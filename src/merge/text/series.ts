// The one case in which two changes to a sentence are combined: both only add to a series, as in "Owners: Ana, Ben".
import { survivors } from "./diff.js";
import { negates } from "./likeness.js";
import { textsOf } from "./lines.js";
import { mapVersions, SIDES, type Versions } from "./types.js";

/** Code, a link or bold type, with any remark in brackets. */
const MARKED =
  /(?:`[^`\n]{1,200}`|\[\[[^[\]\n]{1,200}\]\]|\[[^[\]\n]{1,200}\]\([^)\s]{1,500}\)|\*\*[^*\n]{1,200}\*\*)(?: \((?:[^()]|\([^()]{0,200}\)){1,500}\))?/;
const WORD = /[#@]?[\p{L}\p{M}\p{N}_]{1,100}(?:[./@+#'’-]{1,2}[\p{L}\p{M}\p{N}_]{1,100}){0,20}/u;
/** More words than one may be a clause, such as ", unless it fails". */
const MEMBER = `(?:${MARKED.source}|${WORD.source})`;
const COMMA = /(?:,\s{1,40}| \/ |、)/.source;
const SERIES = new RegExp(`(${MEMBER}(?:${COMMA}(?!(?:and|or) )${MEMBER}){0,1000})`, "u");
const MEMBERS = new RegExp(`(${COMMA})?(${MEMBER})`, "gu");

interface Member {
  text: string;
  /** Before it, with any line break. */
  comma: string | undefined;
}

/** What a side put before each member of the base, and after the last. `undefined` if it did more than add. */
function additionsTo(base: Member[], side: Member[]): Member[][] | undefined {
  const places = survivors(textsOf(base), textsOf(side));
  if (places.includes(undefined)) return undefined;
  return [...places, side.length].map((end, i) => side.slice((places[i - 1] ?? -1) + 1, end));
}

/** The text with both sides' new members, if that is all that either changed. */
export function mergeSeries(texts: Versions<string>): string | undefined {
  // Every second part is a series, if only of one.
  const parts = mapVersions(texts, (text) => text.split(SERIES));
  if (SIDES.some((side) => parts[side].length !== parts.base.length)) return undefined;
  const [at = 0, ...more] = [...parts.base.keys()].filter((i) =>
    SIDES.some((side) => parts[side][i] !== parts.base[i]),
  );
  if (more.length > 0 || at % 2 === 0) return undefined;
  const { base, ...sides } = mapVersions(parts, (own) =>
    Array.from(own[at]?.matchAll(MEMBERS) ?? [], ([, comma, text = ""]): Member => ({ text, comma })),
  );
  const [ours, theirs] = SIDES.map((side) => additionsTo(base, sides[side]));
  if (!ours || !theirs || [...ours, ...theirs].flat().some(({ text }) => negates(text.toLowerCase()))) return undefined;

  const known = new Set(textsOf(ours.flat()));
  const merged = ours.flatMap((own, i) => [
    ...own,
    ...(theirs[i] ?? []).filter(({ text }) => !known.has(text)),
    ...base.slice(i, i + 1),
  ]);
  // Two plain words may end one clause and start the next, unless a colon or an "and" shows that they are listed.
  const isAnnounced = /(?:^|[:：(|][*_]*)\s*$/.test(parts.base.slice(0, at).join("").slice(-8));
  const goesOn = /^,? (?:and|or) /.test(parts.base.slice(at + 1, at + 4).join(""));
  const isListed = base.length > (isAnnounced || goesOn ? 1 : 2);
  if (!isListed && merged.some(({ text }) => /^[\p{Ll}\p{Lo}]+$/u.test(text))) return undefined;
  const usual = merged.find(({ comma }) => comma)?.comma;
  return parts.base
    .with(at, merged.map(({ text, comma = usual }, i) => (i === 0 ? text : comma + text)).join(""))
    .join("");
}
