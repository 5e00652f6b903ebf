// The server words its advice for a terminal. Where the page has a way to do the same, the advice names that instead.

/** By command: what to do on the page, and the place where it is done. */
const ON_THE_PAGE: [commands: RegExp, step: string, place: string][] = [
  [/^(sync|pull|push|merge|commit|fetch)$/, "press Sync", "Sync"],
  [/^(resolve|conflicts|holds|proposals)$/, "open the inbox", "the inbox"],
  [/^(log|show)$/, "open the ledger", "the ledger"],
  [/^(restore|revert)$/, "restore a version in the ledger", "the ledger"],
  [/^share$/, "open it and choose Share", "Share"],
  [/^list$/, "open the entries", "the list of entries"],
];

/** A quoted name, a flag, a placeholder, an id or a path, and never a word of the sentence around it. */
const ARGUMENT = String.raw`(?:'[^']*'|\\')+|--op \w+|--?[\w-]+|<[^>]+>|[0-9a-f]{7,40}(?:~\d+)?(?![\w/-])|[^\s,]*[./][^\s,]*[^\s,.]`;
const COMMAND = String.raw`(: |\b(?:[Rr]un|[Uu]se):? )?\btmem ([a-z]+)((?: (?:${ARGUMENT}))*)(?:, or --[\w-]+)*`;
/** What stands in double quotes is a person's own text. */
const ADVICE = new RegExp(
  String.raw`"(?:[^"\\]|\\.)*"|${COMMAND}| with --(?:file|edit)(?: or --(?:file|edit))?|--(ours|theirs)\b`,
  "g",
);
/** These take a decision that the page leaves to a terminal. */
const TERMINAL_FLAGS = /--(accept-rewrite|recreate|trust)/;
/** The server has said that the page cannot do it, or is an agent's and may not. */
const NOT_FOR_THE_PAGE = /\bin a terminal\b|\bperson (?:to|must) run\b|\byour user\b/;

export function inPageWords(given: string): string {
  if (NOT_FOR_THE_PAGE.test(given)) return given;
  const advice = given.replace(/\brun (?:the command|this|tmem) again/g, "try again");
  return advice.replace(ADVICE, (whole: string, lead = "", name = "", rest = "", side = "", at = 0) => {
    if (side) return side === "ours" ? "the first side" : "the second side";
    if (whole.startsWith(" with")) return "";
    const [, step, place] = ON_THE_PAGE.find(([commands]) => commands.test(name)) ?? [];
    if (!step || !place || TERMINAL_FLAGS.test(rest)) return whole;
    const words = lead === ": " ? `: ${step}` : lead ? step : place;
    const isFirst = /(^|\. )$/.test(advice.slice(0, at));
    const isLast = at + whole.length === advice.length;
    return (isFirst ? words.charAt(0).toUpperCase() + words.slice(1) : words) + (isLast ? "." : "");
  });
}
