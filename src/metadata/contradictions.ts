// Contradictions as the tree holds them. A flag says that a pair was found; whether it still stands is judged when read.
import { parseJson } from "../core/json.js";
import type { StatementPlace, StoredContradiction } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { deriveId } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { type MetadataPath, metadataPath, parseMeta, putJson } from "./files.js";

const FLAGS = metadataPath("contradictions");
const ACCEPTED = metadataPath("accepted");

export type Flag = StoredContradiction;

/** The same for every clone that finds the pair, whichever side it met first. */
export function flagOf(one: StatementPlace, other: StatementPlace, distance: number | null): Flag {
  const [a, b] = `${one.path}\0${one.hash}` < `${other.path}\0${other.hash}` ? [one, other] : [other, one];
  return { a, b, ...(distance !== null && { distance: Math.min(distance, 2) }) };
}

export function idOf({ a, b }: Flag): string {
  return deriveId(a.path, a.hash, b.path, b.hash);
}

/** Names the two texts wherever they stand, so that it outlasts a rename. */
function textsOf({ a, b }: Flag): string {
  return deriveId(...[a.hash, b.hash].sort());
}

function shardOf(path: string): { dir: `${typeof FLAGS}/${string}`; prefix: string } {
  const hash = deriveId(path);
  return { dir: `${FLAGS}/${hash.slice(0, 2)}`, prefix: `${hash}-` };
}

/** A flag is filed under both of its entries, so that those of one entry are found without reading the rest. */
function filesFor(flag: Flag): MetadataPath[] {
  return [flag.a, flag.b]
    .map(({ path }) => shardOf(path))
    .map(({ dir, prefix }): MetadataPath => `${dir}/${prefix}${idOf(flag)}.json`);
}

function acceptanceFor(flag: Flag): MetadataPath {
  return `${ACCEPTED}/${textsOf(flag)}.json`;
}

/** Null unless the file is a flag or an acceptance, under its right name. */
export function parseFlag(tree: Tree, file: string): Flag | null {
  const parsed = parseMeta(tree, file, (json) => parseJson(json, valid.StoredContradiction));
  return parsed.ok && [...filesFor(parsed.value), acceptanceFor(parsed.value)].some((name) => name === file)
    ? parsed.value
    : null;
}

export function flagsAt(tree: Tree, path: string): Flag[] {
  const { dir, prefix } = shardOf(path);
  const names = [...tree.list(dir).keys()].filter((name) => name.startsWith(prefix));
  return names.flatMap((name) => parseFlag(tree, `${dir}/${name}`) ?? []);
}

export function allFlags(tree: Tree): Flag[] {
  const files = [...tree.list(FLAGS).keys()].flatMap((shard) =>
    Array.from(tree.list(`${FLAGS}/${shard}`).keys(), (name) => `${FLAGS}/${shard}/${name}`),
  );
  return files.flatMap((file) => parseFlag(tree, file) ?? []);
}

export function hasFlags(tree: Tree): boolean {
  return tree.item(FLAGS) !== null;
}

export function isAccepted(tree: Tree, flag: Flag): boolean {
  return tree.item(acceptanceFor(flag)) !== null;
}

/** False when the tree has it already. */
export function putFlag(tree: Tree, flag: Flag): boolean {
  const missing = filesFor(flag).filter(
    (file) => tree.item(file) === null || (flag.met && !parseFlag(tree, file)?.met),
  );
  for (const file of missing) putJson(tree, file, flag);
  return missing.length > 0;
}

export function removeFlag(tree: Tree, flag: Flag): void {
  for (const file of filesFor(flag)) tree.set(file, null);
}

export function accept(tree: Tree, flag: Flag): void {
  removeFlag(tree, flag);
  putJson(tree, acceptanceFor(flag), flag);
}
