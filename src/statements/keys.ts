import { type Claim, hasSubject, readClaim, wordingOf } from "./claim.js";
import { isCodeToken, piecesOf } from "./tokens.js";
import { FAMILY_OF } from "./words.js";

const SAMPLED_ANCHORS = 5;
/** A body of so few plain words can clash with one that shares none of them. */
const SHORT_BODY = 3;
const DESCRIBING = 3;

/**
 * Up to eight unsigned 32-bit keys; statements that conflict or repeat each other nearly always share one.
 * The topic is part of each, so that facts made from one template about different things stay apart.
 */
export function keysOf(text: string): number[] {
  const claim = readClaim(text);
  const topic = hash(claim.topicKey === "" && claim.body.length === 0 ? text.trim() : claim.topicKey);
  const anchors = anchorsOf(claim).map((anchor) => hash(anchor, topic));
  // The first anchor survives a change to the end; the smallest hashes are a sample that both sides draw alike.
  const keys = new Set([...anchors.slice(0, 1), ...anchors.toSorted((a, b) => a - b).slice(0, SAMPLED_ANCHORS)]);

  const words = claim.body.filter((term) => term.kind === "word").length;
  if (keys.size === 0 || claim.form === "label" || (hasSubject(claim) && words <= SHORT_BODY)) keys.add(topic);
  if (claim.terms.length > 0) keys.add(hash(`\0${descriptionOf(claim) ?? wordingOf(claim)}`));
  return [...keys];
}

/** How a statement with a path or command in it starts, without them. That stays when one is renamed. */
function descriptionOf({ topic, terms }: Claim): string | null {
  const code = terms.find(isCodeToken);
  const words = terms.filter((term) => !isCodeToken(term));
  // Settings and functions share short descriptions ("defaults to true") far more often than paths do.
  if (code === undefined || words.length < (/[/ .-]/.test(code.key) ? 2 : DESCRIBING)) return null;
  // `shard1/` and `shard2/` are a series, not a move.
  const serials = topic.flatMap(({ key }) => key.match(/(?<![ .\d])\d+/g) ?? []);
  return [...serials, ...words.slice(0, DESCRIBING).map(({ key }) => key)].join(" ");
}

/** The parts of a body that tend to stay when one of its values changes. */
function anchorsOf({ body }: Claim): string[] {
  const anchors = body.flatMap((term) => {
    const family = FAMILY_OF.get(term.key);
    if (family !== undefined) return `\0${family}`;
    if (term.kind === "number") return [];
    return term.kind === "code" ? piecesOf(term) : term.key;
  });
  return [...new Set(anchors)];
}

/** FNV-1a, with a last mixing step so that order by hash owes nothing to spelling. */
function hash(text: string, seed = 0x811c9dc5): number {
  let state = seed;
  for (let at = 0; at < text.length; at++) state = Math.imul(state ^ text.charCodeAt(at), 0x01000193);
  state = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  return (state ^ (state >>> 13)) >>> 0;
}
