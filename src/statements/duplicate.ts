import { type Claim, isEnglish } from "./claim.js";
import { endsClause, type Token } from "./tokens.js";
import { ARTICLES } from "./words.js";

/**
 * Whether `incoming` only repeats `existing`. Merging hides a fact, so word order, prepositions, tense and the letter
 * case of code all count. Articles, plurals and commas do too, unless the language is known to be English.
 */
export function addsNothing(existing: Claim, incoming: Claim): boolean {
  const english = isEnglish(existing.tokens) || isEnglish(incoming.tokens);
  const spoken = (tokens: readonly Token[]): Token[] => {
    const end = tokens.findLastIndex(({ key }) => !/^[.!。]$/.test(key)) + 1;
    return tokens.slice(0, end).filter((token) => !(english && isSilent(token)));
  };
  const repeated = spoken(incoming.tokens);
  return [existing.tokens, withoutPointer(existing.tokens)].map(spoken).some((said) => {
    if (said.length === 0 || said.length !== repeated.length) return false;
    return said.every((token, at) => isSame(token, repeated[at] as Token, english));
  });
}

/** A closing "(see the guide)" is the one remark that cannot narrow what stands before it. */
function withoutPointer(tokens: readonly Token[]): readonly Token[] {
  const open = tokens.findLastIndex(({ key }) => key === "(");
  const isLast = tokens.slice(tokens.findLastIndex(({ key }) => key === ")") + 1).every(({ key }) => key === ".");
  return open > 0 && tokens[open + 1]?.text === "see" && isLast ? tokens.slice(0, open) : tokens;
}

const isPause = (token: Token): boolean => endsClause(token) && !/^(?:[?|→]|->)$/.test(token.key);

function isSilent(token: Token): boolean {
  return isPause(token) || (token.kind === "glue" && (ARTICLES.has(token.key) || token.key === "please"));
}

function isSame(a: Token, b: Token, english: boolean): boolean {
  if (a.kind === "code" || b.kind === "code") return a.text === b.text;
  // A megabyte is not a megabit.
  if (a.kind === "number" && /[a-z]b$/i.test(a.text)) return a.key === b.key && a.text.at(-1) === b.text.at(-1);
  if (english) return a.key === b.key && a.inverted === b.inverted;
  return a.text.toLowerCase() === b.text.toLowerCase() || (isPause(a) && isPause(b));
}
