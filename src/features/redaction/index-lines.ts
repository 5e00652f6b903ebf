import { decode, encode, textOf } from "../../core/encoding.js";
import type { Session } from "../../engine/session.js";
import { isIndex } from "../../markdown/index-lines.js";
import { revertLinesNaming } from "../../markdown/lines-on-note.js";
import { type Mention, mayMention, nameKey, spelledPath } from "../../markdown/mentions.js";
import type { ObjectId } from "../../model/objects.js";
import type { Tree } from "../../model/tree.js";
import { type Change, filesOf, isMarkdown } from "../../model/tree-diff.js";

export interface NoteInTree {
  note: string;
  /** A mention that spells out the path of another of its entries is of that one. */
  tree: Tree;
  /** The workspace's folder, for a link that is absolute. */
  root: string;
}

/** The entry at `path` without its lines on a note, or with those that `earlier` had in their place. */
export function withoutLinesOn(
  { note, tree, root }: NoteInTree,
  path: string,
  bytes: Buffer,
  earlier?: Buffer | null,
): Buffer {
  const { text, encoding } = decode(bytes);
  if (!mayMention(path, text)) return bytes;
  const names = (mention: Mention): boolean => {
    if (nameKey(mention.name) !== nameKey(note)) return false;
    const spelt = spelledPath(path, mention, root);
    return spelt === note || !tree.version(spelt);
  };
  const { charset, bom } = encoding;
  const old = earlier && decode(earlier).encoding.charset === charset ? textOf(earlier) : "";
  const rest = revertLinesNaming(text, names, old);
  return rest === text ? bytes : encode(rest, { charset, bom });
}

/**
 * An index line sums a note up, so it goes with the note. Any other entry that names it is left to a person. Looks at
 * `files`, and returns the changes that it made.
 */
export function removeIndexLines(
  { objects, folder, report }: Session,
  tree: Tree,
  note: string,
  files: Iterable<[string, ObjectId]> = filesOf(tree),
): Change[] {
  const changes: Change[] = [];
  for (const [path, blob] of files) {
    if (!isMarkdown(path)) continue;
    const bytes = objects.blob(blob);
    const rest = withoutLinesOn({ note, tree, root: folder.dir }, path, bytes);
    if (rest === bytes) continue;
    if (!isIndex(path)) {
      report.warn(
        "links-to-redacted",
        `${path} names ${note}, and may tell of it. Read it, and edit or redact it too.`,
        path,
      );
      continue;
    }
    const after = objects.stage("blob", rest);
    tree.put(path, after);
    changes.push({ path, before: blob, after });
  }
  return changes;
}

export function indexesAmong(files: Iterable<[string, ObjectId]>): [string, ObjectId][] {
  return [...files].filter(([path]) => isIndex(path));
}
