// The ledger dates an imported line to its import. These records say when it was written, wherever it has moved since.
import { createHash } from "node:crypto";
import { type Parsed, parseJson } from "../core/json.js";
import type { LineAges } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { deriveId } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { isWithin } from "../model/tree-diff.js";
import { metadataFiles, metadataPath, parseMeta, putJson } from "./files.js";

const AGES = metadataPath("ages");
/** So that a record stays under the size limit for metadata. */
const LINES_PER_RECORD = 2000;

/** Short, so that it confirms no guess at a line that was redacted later. */
const keyOf = (line: string): string => createHash("sha256").update(line).digest("hex").slice(0, 8);

export function parseLineAges(tree: Tree, path: string): Parsed<LineAges> {
  return parseMeta(tree, path, (json) => parseJson(json, valid.LineAges));
}

function timesIn(tree: Tree): Map<string, number> {
  const times = new Map<string, number>();
  for (const { path } of metadataFiles(tree).filter((file) => isWithin(file.path, AGES))) {
    const parsed = parseLineAges(tree, path);
    for (const [key, time] of Object.entries(parsed.ok ? parsed.value.lines : {}))
      times.set(key, Math.min(time, times.get(key) ?? Infinity));
  }
  return times;
}

/** Each note of a scan asks, and the records are the same for all. */
let last: { id: string; times: Map<string, number> } | undefined;

/** When a line was written, in seconds, or Infinity if no import says. */
export function readLineAges(tree: Tree): (line: string) => number {
  const id = tree.item(AGES)?.id;
  if (!id) return () => Infinity;
  if (last?.id !== id) last = { id, times: timesIn(tree) };
  const { times } = last;
  return (line) => times.get(keyOf(line)) ?? Infinity;
}

/** Adds what the tree does not know yet. */
export function putLineAges(tree: Tree, ages: Map<string, number>): void {
  const known = readLineAges(tree);
  const rows = [...ages].flatMap(([line, time]) => (time < known(line) ? [[keyOf(line), time]] : []));
  for (let i = 0; i < rows.length; i += LINES_PER_RECORD) {
    const lines = Object.fromEntries(rows.slice(i, i + LINES_PER_RECORD));
    putJson(tree, `${AGES}/${deriveId(JSON.stringify(lines))}.json`, { lines });
  }
}
