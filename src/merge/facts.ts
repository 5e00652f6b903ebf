import { decode, encode, isAscii } from "../core/encoding.js";
import { fieldOf, listOf, split, withFields } from "../model/fact/fields.js";
import { isFactPath } from "../model/fact/paths.js";
import type { Versions } from "./text/index.js";

type Rule = (values: Versions<unknown>) => unknown;

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Both sides' additions and removals. */
const joined: Rule = ({ base, ours, theirs }) => {
  const has = (list: unknown, item: unknown): boolean => listOf(list).some((other) => same(other, item));
  if (![ours, theirs].every((side) => side === undefined || Array.isArray(side))) return undefined;
  const kept = listOf(theirs).filter((item) => has(ours, item) || !has(base, item));
  return [...kept, ...listOf(ours).filter((item) => !has(theirs, item) && !has(base, item))];
};

const higher: Rule = ({ ours, theirs }) =>
  typeof ours === "number" && typeof theirs === "number" ? Math.max(ours, theirs) : undefined;

/** How the keys that tmem keeps up are settled when both sides changed them. Undefined leaves it a dispute. */
const NOTE_RULES: Record<string, Rule> = {
  // Both retired it, so they agree. It has been retired since the first of them did, and for both their reasons.
  expired_at: ({ ours, theirs }) =>
    typeof ours === "string" && typeof theirs === "string" ? [ours, theirs].sort()[0] : undefined,
  superseded_by: () => undefined,
  expired_reason: ({ ours, theirs }) =>
    typeof ours === "string" && typeof theirs === "string" ? [ours, theirs].sort().join("; ") : undefined,
};

const FACT_RULES: Record<string, Rule> = {
  access_count: higher,
  sensitivity: higher,
  tags: joined,
  also: joined,
  ...NOTE_RULES,
  expires_at: () => undefined,
  // Two duplicates each brought a vector for a fact that had none, and either will do.
  embedding: ({ base, theirs }) => (base === undefined ? theirs : undefined),
  embedding_model: ({ base, theirs }) => (base === undefined ? theirs : undefined),
};

/**
 * The versions of a note with its bookkeeping settled in all three, so that only what people changed is left to merge.
 * Using a fact in two places is no disagreement, under any strategy. With `isExact`, what superseded it is one.
 */
export function settleBookkeeping(path: string, versions: Versions<Buffer>, isExact = false): Versions<Buffer> {
  const [base, ours, theirs] = [versions.base, versions.ours, versions.theirs].map((bytes) =>
    split(decode(bytes).text),
  );
  if (!base || !ours || !theirs || versions.ours.length === 0 || versions.theirs.length === 0) return versions;
  if (isExact && !same(fieldOf(ours, "superseded_by"), fieldOf(theirs, "superseded_by"))) return versions;
  const patch: Record<string, unknown> = {};
  for (const [key, rule] of Object.entries(isFactPath(path) ? FACT_RULES : NOTE_RULES)) {
    const values = { base: fieldOf(base, key), ours: fieldOf(ours, key), theirs: fieldOf(theirs, key) };
    if (same(values.ours, values.base)) patch[key] = values.theirs;
    else if (same(values.theirs, values.base) || same(values.ours, values.theirs)) patch[key] = values.ours;
    else if (rule(values) !== undefined) patch[key] = rule(values);
  }
  // A vector and the name of its model come from one side.
  if (isFactPath(path) && !fieldOf(base, "embedding") && fieldOf(theirs, "embedding"))
    patch.embedding_model = fieldOf(theirs, "embedding_model");
  // A value must not pass from one encoding into another.
  if (Object.values(versions).some((bytes) => decode(bytes).encoding.charset === "latin1"))
    for (const key of Object.keys(patch)) if (!isAscii(JSON.stringify(patch[key]) ?? "")) delete patch[key];
  // New keys are taken out and put back, so that they stand in the same order on every side.
  const added = Object.keys(patch).filter((key) => fieldOf(base, key) === undefined && patch[key] !== undefined);
  const settle = (bytes: Buffer): Buffer => {
    const { text, encoding } = decode(bytes);
    const bare = withFields(text, Object.fromEntries(added.map((key) => [key, undefined])));
    return bytes.length === 0 ? bytes : encode(withFields(bare, patch), encoding);
  };
  return { base: settle(versions.base), ours: settle(versions.ours), theirs: settle(versions.theirs) };
}
