// Everything that the detector knows about English.

const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

export const ARTICLES = setOf("a an the");

/** Words that hold a sentence together and name nothing. */
export const GLUE = setOf(`
  a an the this that these those it its it's they them their we our you your i my he she his her there here
  of for in on at to from by with via using through into onto as per about under over within between across
  and or but so then than also both either each every all any some other such which who what where how
  if when whenever while unless until before after during because since except instead rather
  do does did be been being is are was were am will would shall should must can could may might
  like always only just now currently still already please very e.g i.e etc`);

/** Common in English and rare in its neighbours, unlike "in", "a", "was" or "will". */
export const SURELY_ENGLISH = setOf(`
  the is are and with from that this about should must always never when into by it its has uses use number`);

export const NEGATIONS = setOf(`
  not no never cannot can't don't dont doesn't didn't isn't aren't wasn't weren't won't shouldn't mustn't
  hasn't haven't without avoid nobody none neither nor ❌ 🚫 ⛔ ✗`);

/** What follows one of these says when a statement applies. */
export const CONDITIONS = setOf("for when whenever while if unless before after during");

export const ENVIRONMENTS = setOf("production prod staging development dev test ci linux macos windows");

export const AUXILIARIES = setOf(`
  is are was were am will would shall should must can could may might do does did
  cannot can't don't doesn't isn't aren't won't shouldn't mustn't`);

/** What follows one of these is one choice among several, even as a plain word. */
export const CHOOSING = setOf("use prefer run is are be with via using by");

/** These hold for many things at once: "supports X" leaves room for "supports Y". */
export const ADDITIVE = setOf(`
  support include contain has have like love know provide handle accept need require depend
  see read add check verify ensure create fix`);

/** A statement that opens with one of these is one item among many, as in a change log. */
export const ITEM_OPENERS = setOf("example see depend new added fixed removed updated");

/** A subject with one of these is named somewhere else: in the sentence before, or by who is writing. */
export const POINTING = setOf("this that these those it its it's they them their here he she his her i my both such");

export const PAST = setOf("was were wasn't weren't did didn't had been would");

/** These have one subject for each object, so "Ana owns billing" is about billing. */
export const OWNING = setOf("owns leads maintains manages");

/** Common verbs, as `singular` leaves them. The first one in a sentence ends its subject. */
export const VERBS = setOf(`
  use prefer run live listen happen go goes expire take cost start end return point send write talk connect
  support include contain has have like love know provide handle accept need require depend
  own lead maintain manage keep stay retry wait allow serve work`);

/** A number after one of these is a setting; after any other noun it tells one of a series from the next. */
export const MEASURES = setOf(`
  port version timeout limit size level length width depth count max maximum min minimum default
  priority status code exit ttl retry least most top last first`);

/** Each word on the left denies the word on the right. */
export const OPPOSITES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    disable: "enable",
    disabled: "enabled",
    forbidden: "allowed",
    prohibited: "allowed",
    disallowed: "allowed",
    banned: "allowed",
    deny: "allow",
    forbid: "allow",
    disallow: "allow",
    optional: "required",
    unsupported: "supported",
    exclude: "include",
    excluded: "included",
    unsafe: "safe",
    dislike: "like",
  }),
);

/** Alternatives to each other. They count as names in lower case too, and never rival another family. */
const FAMILIES = [
  "monday tuesday wednesday thursday friday saturday sunday",
  "january february april june july august september october november december",
  "hourly daily nightly weekly monthly quarterly yearly",
  "true false",
  "public private",
  "synchronous asynchronous",
  "ascending descending",
  "uppercase lowercase camelcase snake_case kebab-case pascalcase",
  "red orange yellow green blue purple pink brown black white",
  "dark light",
  "main master trunk",
  "tab space",
  "npm pnpm yarn bun",
  "pip poetry uv conda pipenv",
  "jest vitest mocha",
  "eslint biome prettier oxlint",
  "webpack vite esbuild rollup",
  "postgres mysql sqlite mariadb mongodb dynamodb",
  "redis memcached",
  "react vue svelte angular",
  "python typescript javascript rust java ruby kotlin",
  "aws gcp azure",
  "docker podman",
  "jwt hmac oauth saml",
];

export const FAMILY_OF: ReadonlyMap<string, number> = new Map(
  FAMILIES.flatMap((family, index) => family.split(" ").map((word) => [word, index] as const)),
);

export const SPELLINGS: ReadonlyMap<string, string> = new Map([
  ["postgresql", "postgres"],
  ["node.js", "node"],
  ["nodejs", "node"],
  ["mandatory", "required"],
  ["authentication", "auth"],
  ["configuration", "config"],
  ["db", "database"],
  ["documentation", "doc"],
  ["repository", "repo"],
]);

export const NUMBER_WORDS: readonly string[] = [
  ...setOf("zero one two three four five six seven eight nine ten eleven twelve"),
];

/** Folds plurals and the third person. Tense is kept: "used" does not say what "uses" says. */
export function singular(word: string): string {
  if (word.length < 4 || !word.endsWith("s") || FAMILY_OF.has(word)) return word;
  if (word.endsWith("'s")) return word.slice(0, -2);
  if (word.endsWith("ies")) return `${word.slice(0, -3)}y`;
  if (/(?:ss|sh|ch|x)es$/.test(word) && word !== "caches") return word.slice(0, -2);
  return /(?:ss|us|is|https)$/.test(word) ? word : word.slice(0, -1);
}
