import type { TextPlace } from "../../../core/types.generated.js";
import { count } from "../../../core/words.js";
import type { Reader } from "../../../engine/reader.js";
import type { Session } from "../../../engine/session.js";
import { LARGEST_ENTRY } from "../../../folder/replace.js";
import { parseMessage } from "../../../git/ledger/trailers.js";
import { maskSecrets } from "../../../guards/guards.js";
import { parseRecord, RECORDS } from "../../../metadata/conflicts.js";
import type { Commit } from "../../../model/commit.js";
import { isFactPath } from "../../../model/fact/paths.js";
import { Tree } from "../../../model/tree.js";
import { diffItems, isMeta, isWithin } from "../../../model/tree-diff.js";
import { SUBMODULE_MODE } from "../../../model/tree-format.js";
import type { Eraser } from "./eraser.js";
import { placesAtHome } from "./home.js";
import type { TextEraser } from "./text-eraser.js";

/** A record is listed under the entry that it is about, if it is a conflict. */
function entryOf(tree: Tree, path: string): string {
  const record = isWithin(path, RECORDS) ? parseRecord(tree, path.split("/")[2] ?? "") : null;
  return record?.ok ? record.value.path : path;
}

/** In the head, and in the files that differ from it, once the folder has been committed. */
export function placesNow(session: Session, eraser: TextEraser): TextPlace[] {
  const { objects, files, folder, guards } = session;
  const tip = session.tip();
  const places = new Map<string, TextPlace>();
  const add = (kind: TextPlace["kind"], path: string, lines?: number[]): void =>
    void places.set(`${path} ${kind}`, { kind, path: guards.shown(path), ...(lines?.length && { lines }) });
  const addEntry = (path: string, bytes: Buffer | null): void => {
    if (eraser.path(path) !== path) add("name", path);
    const lines = bytes ? eraser.linesIn(bytes) : [];
    if (lines.length > 0) add(isFactPath(path) ? "fact" : "note", path, lines);
  };
  for (const { path, after } of diffItems(new Tree(objects, null), tip)) {
    if (!after || after.mode === SUBMODULE_MODE) continue;
    const isHolder = eraser.version(path, after.id) !== after.id;
    if (!isMeta(path)) addEntry(path, isHolder ? objects.blob(after.id) : null);
    else if (isHolder) add(isWithin(path, RECORDS) ? "conflict" : "record", entryOf(tip, path));
  }
  for (const { path } of files.problems) {
    const raw = folder.read(path, LARGEST_ENTRY);
    if (Buffer.isBuffer(raw)) addEntry(path, raw);
  }
  for (const { path, lines } of placesAtHome(session, eraser)) add("home", path, lines);
  return [...places].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, place]) => place);
}

/** What these commits, children before parents, have brought of it. With `branch` they are a proposal's. */
export function* placesIn(reader: Reader, eraser: Eraser, commits: Commit[], branch?: string): Generator<TextPlace> {
  const { objects, guards, context } = reader;
  const where = branch === undefined ? {} : { branch: maskSecrets(branch) };
  for (const [done, { id, parents, message }] of commits.entries()) {
    if (done % 500 === 499) context.progress(`Searching history: ${done + 1} of ${count(commits.length, "commit")}`);
    const { code, notes, confirmed, message: words } = parseMessage(message);
    const texts = [words, code?.branch ?? "", ...notes.map(({ path }) => path), ...confirmed];
    if (texts.some((text) => eraser.text(text) !== text)) yield { kind: "message", commit: id, ...where };
    const [tree, others] = [objects.treeOf(id), parents.slice(1).map((parent) => objects.treeOf(parent))];
    const paths = new Set<string>();
    for (const { path, after } of diffItems(objects.treeOf(parents[0]), tree)) {
      if (!after || after.mode === SUBMODULE_MODE || others.some((one) => one.item(path)?.id === after.id)) continue;
      const isNamed = !isMeta(path) && eraser.path(path) !== path;
      const entry = entryOf(tree, path);
      if (
        isNamed ||
        eraser.version(path, after.id) !== after.id ||
        (entry !== path && eraser.removes(entry, after.id) && !path.endsWith(".json"))
      )
        paths.add(entry);
    }
    for (const path of paths)
      yield { kind: branch === undefined ? "history" : "proposal", path: guards.shown(path), commit: id, ...where };
  }
}

export function isBroughtBy(reader: Reader, eraser: Eraser, commits: Commit[]): boolean {
  return !placesIn(reader, eraser, commits).next().done;
}
