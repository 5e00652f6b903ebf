import { isNumeric, isQuantity, negates, setOf, withoutFiller } from "./likeness.js";

// Two sentences can follow one template and differ in what they are about, or in the value that they give it. Only
// grammar tells which, so these lists name the forms that are sure. A sentence in any other form gets no verdict.

const COPULA = setOf("is are was were");
/** Verbs that pass on someone's statement. */
const REPORTING = setOf("learned learnt found noted noticed said says thinks reported discovered saw wrote");
/** Verbs that can be true of many subjects at once. */
const DESCRIBING = setOf(`prefers likes dislikes loves hates wants needs uses requires has had knows works lives runs
  listens depends supports returns expects takes need require depend listen joined left asked added fixed reviewed`);
/** Verbs that often give a role to one subject alone. */
const ASSIGNING = setOf("owns leads manages maintains handles stores hosts holds serves reviews approves deploys");
/** Work that was done. One deed does not undo another. */
const DONE = setOf("added fixed wrote reviewed documented implemented investigated tested refactored finished met");
const TO_DO = setOf("add fix write review document implement investigate test refactor finish update");
/** Words for an entry itself, its making and its maker. They give no value that another could rival. */
const RECORD = setOf(`note notes entry item fact line bullet memory lesson learning finding observation idea todo change
  edit addition new first second another added written learned agent session writer worker clone machine hello`);
/** A sentence with one of these before its verb is an order, or has no subject that names one thing. */
const NO_SUBJECT = setOf(`use prefer run make ensure keep check assume remember set always all every each some any both
  if when while because but so there here what which who they he she team everyone now currently also still`);

/** Longer texts make several statements, and their first subject does not speak for the rest. */
const MAX_WORDS = 30;
const MAX_SUBJECT = 4;

const isVerb = (word: string) => [COPULA, REPORTING, DESCRIBING, ASSIGNING].some((verbs) => verbs.has(word));
/** One spelling for the names that people give one thing. */
const usualName = (word: string) =>
  word
    .replace(/(?<=...)s$/, "")
    .replace(/^(max|min|prod|dev|config|env|auth)(?:imum|uction|elopment|uration|ironment|entication)$/, "$1")
    .replace(/^database$/, "db")
    .replace(/^(?:repo|repository|codebase|app|application|server|service)$/, "project");
const without = (words: string[], others: string[]) => words.filter((word) => !others.includes(word));

/** The two words in which the statements differ, if they differ in nothing else. */
function swapIn(a: string[], b: string[]): string[] | undefined {
  const at = a.findIndex((word, i) => word !== b[i]);
  const only = a.length === b.length && at >= 0 && a.every((word, i) => i <= at || word === b[i]);
  return only ? [a[at] ?? "", b[at] ?? ""] : undefined;
}

export const partsOf = (name: string): string[] => name.match(/[\p{L}\p{N}]+/gu)?.map(usualName) ?? [];

/** Whether one name is the other, or the other with more parts: `timeout` and `request timeouts`. */
export const nested = (a: string[], b: string[]): boolean =>
  a.every((part) => b.includes(part)) || b.every((part) => a.includes(part));

interface Clause {
  subject: string[];
  verb: string;
  rest: string[];
}

function clauseOf(words: string[]): Clause | undefined {
  const start = Number(/^(?:the|our)$/.test(words[0] ?? ""));
  const at = words.findIndex((word, i) => i > start && isVerb(word));
  const subject = words.slice(start, at);
  const names = (word: string, i: number) => {
    if (RECORD.has(subject[i - 1] ?? "") && (word === "a" || isNumeric(word))) return true;
    return withoutFiller([word]).length > 0 && !NO_SUBJECT.has(word) && !negates(word) && !isQuantity(word);
  };
  if (at < 0 || subject.length > MAX_SUBJECT || !subject.every(names)) return undefined;
  return { subject: partsOf(subject.join(" ")), verb: words[at] ?? "", rest: words.slice(at + 1) };
}

const ROLE = /^(?:the|our|used|preferred|default|better|best|responsible|in charge|on call)\b/;

/** Whether it names the one that does a job: "owns billing", "runs the tests", "is the default". */
const givesRole = ({ verb, rest }: Clause) =>
  ASSIGNING.has(verb) || ((COPULA.has(verb) || verb === "runs") && ROLE.test(rest.join(" ")));

/** Whether the same can be said of another subject: "is written in Go", but not "is the default". */
function describes(clause: Clause): boolean {
  if (givesRole(clause)) return false;
  if (!COPULA.has(clause.verb)) return true;
  const [first = "", second = ""] = clause.rest;
  const whereOrHow = /^(?:written|built|deployed|hosted|based|located|owned)$/.test(first) && second !== "";
  return whereOrHow || isNumeric(first) || /^(?:here|there|an?|in|at|\w+ing)$/.test(first);
}

/** Rival tastes are single names, or share a noun, as "dark mode" and "light mode" do. These share nothing. */
function areTastes(a: Clause, b: Clause): boolean {
  if (![a, b].every(({ verb }) => /^(?:prefers|likes|dislikes|wants|knows)$/.test(verb))) return false;
  const [first, second] = [withoutFiller(a.rest), withoutFiller(b.rest)];
  const isPhrase = (words: string[]) => words.length > 1 && !words.some(isQuantity);
  return isPhrase(first) && isPhrase(second) && without(first, second).length === first.length;
}

type Relation = "apart" | "rivals" | undefined;

function compareClauses(a: Clause, b: Clause): Relation {
  const oneValue = swapIn(a.rest, b.rest) !== undefined;
  if (nested(a.subject, b.subject)) {
    if (areTastes(a, b)) return "apart";
    const measured = [a, b].every(({ verb, rest }) => COPULA.has(verb) && isNumeric(rest[0] ?? ""));
    return measured || (oneValue && a.verb === b.verb && !REPORTING.has(a.verb)) ? "rivals" : undefined;
  }
  if (REPORTING.has(a.verb) && REPORTING.has(b.verb)) {
    // Whoever says it, a statement with a value in it can contradict another.
    const states = ({ rest }: Clause) => rest.some((word) => isVerb(word) || isQuantity(word) || word === "use");
    if (!states(a) || !states(b)) return "apart";
    return compareTopics(a.rest, b.rest) ?? (oneValue ? "rivals" : undefined);
  }
  if (describes(a) && describes(b)) return "apart";
  const [first, second] = [withoutFiller(a.rest), withoutFiller(b.rest)];
  if (without(first, second).length > 0 && without(second, first).length > 0) return "apart";
  return givesRole(a) && givesRole(b) && first.length > 0 && second.length > 0 ? "rivals" : undefined;
}

/** "Note from Ana" and "Note from Ben": all that they share is that each is an entry. */
function areRecords(a: string[], b: string[]): boolean {
  if (!a.some((word) => RECORD.has(word))) return false;
  const shared = withoutFiller(a.filter((word) => b.includes(word) && !isNumeric(word)));
  const statesValue = (words: string[]) => words.some((word) => COPULA.has(word)) || /^memory \d/.test(words.join(" "));
  return shared.length > 0 && shared.every((word) => RECORD.has(word)) && !statesValue(a) && !statesValue(b);
}

/** "Fixed the login" and "Fixed the export": the same work, on different things. */
function areDeeds(a: string[], b: string[]): boolean {
  const [verb = ""] = a;
  if (verb !== b[0] || !(DONE.has(verb) || TO_DO.has(verb))) return false;
  const [first, second] = [withoutFiller(a), withoutFiller(b)];
  const own = [without(first, second), without(second, first)];
  if (own.some((words) => words.length === 0 || words.some((word) => isQuantity(word) || negates(word)))) return false;
  // An order goes on from its object to a value, as in "Write tests in Jest".
  const namesObject = (words: string[]) => words.length === 2 || (words[1] === "the" && words.length <= 4);
  return DONE.has(verb) || (namesObject(a) && namesObject(b));
}

/** "Never commit secrets" and "Never commit logs" can both be obeyed. Bans on "use" may be two sides of one choice. */
function areBans(a: string[], b: string[]): boolean {
  const verb = /^(?:never|don['’]t)$/.test(a[0] ?? "") ? 1 : a[0] === "do" && a[1] === "not" ? 2 : 0;
  if (verb === 0 || a[verb] === "use" || a.findIndex((word, i) => word !== b[i]) !== verb + 1) return false;
  const objects = [a.slice(verb + 1), b.slice(verb + 1)];
  return objects.every((words) => words.length > 0 && withoutFiller(words)[0] === words[0] && !words.some(isQuantity));
}

/** Each statement is compared with every one that the other side added, so it is read only once. */
const readings = new WeakMap<string[], { words: string[]; clause: Clause | undefined }>();

function read(all: string[]) {
  let reading = readings.get(all);
  if (!reading) {
    // The date that opens a line of a log is not its subject.
    const words = /^\d{4}-/.test(all[0] ?? "") ? all.slice(all.findIndex((word) => !isNumeric(word))) : all;
    reading = { words, clause: clauseOf(words) };
    readings.set(all, reading);
  }
  return reading;
}

/** What the grammar of two statements says: that they are about different things, that they are rivals, or nothing. */
export function compareTopics(ours: string[], theirs: string[]): Relation {
  if (ours.length > MAX_WORDS || theirs.length > MAX_WORDS) return undefined;
  const [{ words: a, clause: first }, { words: b, clause: second }] = [read(ours), read(theirs)];
  if (a.length === b.length && a.every((word, i) => word === b[i])) return undefined;
  if (a.length > 1 && swapIn(a, b)?.filter(negates).length === 1) return "rivals";
  if (areRecords(a, b) || areDeeds(a, b) || areBans(a, b)) return "apart";
  return first && second && compareClauses(first, second);
}
