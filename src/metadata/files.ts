import { formatJson, type Parsed } from "../core/json.js";
import { Tree } from "../model/tree.js";
import { diffItems, type ItemChange, META } from "../model/tree-diff.js";

/** What this version keeps in `.tmem-meta/`. Nothing else can be written there, and each needs a row in kinds.ts. */
export type MetadataName =
  | "manifest.json"
  | "allow"
  | "trust"
  | "redacted"
  | "purged"
  | "conflicts"
  | "contradictions"
  | "accepted"
  | "reviewed"
  | "ages";

export type MetadataPath = `${typeof META}/${MetadataName}${"" | `/${string}`}`;

export function metadataPath<Name extends MetadataName>(name: Name): `${typeof META}/${Name}` {
  return `${META}/${name}`;
}

/** Far above any real one: larger metadata is not even read. */
const LARGEST_JSON = 64 * 1024;

/** Parses one of the metadata's JSON files, which anyone with push access may have written. */
export function parseMeta<T>(tree: Tree, path: string, parse: (json: Buffer) => Parsed<T>): Parsed<T> {
  const version = tree.version(path);
  if (version === null) return { ok: false, problem: "it is missing" };
  if (tree.objects.sizeOf(version) > LARGEST_JSON) return { ok: false, problem: "it is too large" };
  return parse(tree.objects.blob(version));
}

export function putJson(tree: Tree, path: MetadataPath, value: unknown): void {
  tree.put(path, tree.objects.stage("blob", formatJson(value)));
}

export function metadataFiles(tree: Tree): ItemChange[] {
  const [empty, only] = [new Tree(tree.objects, null), new Tree(tree.objects, null)];
  only.set(META, tree.item(META));
  return diffItems(empty, only);
}
