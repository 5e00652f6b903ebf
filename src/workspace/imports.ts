// What `setup --import` needs of a workspace once it has copied the notes. None of it is public.
import { relative, sep } from "node:path";
import { textOf } from "../core/encoding.js";
import type { WorkspaceContext } from "../engine/context.js";
import { withReader } from "../engine/reader.js";
import { withSession } from "../engine/session.js";
import { CodeHistory } from "../features/rot/code-history.js";
import { namedPaths } from "../features/rot/named-paths.js";
import { splitLines, withoutEnd } from "../markdown/lines.js";
import { putLineAges } from "../metadata/line-ages.js";
import { hashObject } from "../model/objects.js";
import { share } from "./share.js";

export interface ImportedNote {
  path: string;
  /** With its links rewritten, which keeps every line in its place. */
  bytes: Buffer;
  /** The file that it is a copy of. */
  source: string;
}

export class Imports {
  constructor(private readonly context: WorkspaceContext) {}

  /** Nobody has named these notes, so an index keeps its private lines even if it is the only one. */
  async share(paths: string[]): Promise<void> {
    await share(this.context, paths, {}, false);
  }

  /** A reference is stale only if its line is older than the code's change, so the lines of committed notes keep their age. */
  keepAges(notes: ImportedNote[]): Promise<void> {
    return withSession(this.context, {}, async (session) => {
      const [{ fs }, code, tree] = [this.context, CodeHistory.of(session), session.tip()];
      const ages = new Map<string, number>();
      for (const { path, bytes, source } of notes) {
        const mentions = code && tree.version(path) === hashObject("blob", bytes) ? namedPaths(textOf(bytes)) : [];
        if (!code || mentions.length === 0) continue;
        const original = splitLines(textOf(fs.readFileSync(source))).map(withoutEnd);
        const committed = await code.lineTimes(relative(code.top, source).replaceAll(sep, "/"));
        const modified = Math.floor(fs.statSync(source).mtimeMs / 1000);
        for (const { line, lineText } of mentions) {
          const time = Math.min(modified, committed.get(original[line - 1] ?? "") ?? Infinity);
          ages.set(lineText, Math.min(time, ages.get(lineText) ?? Infinity));
        }
      }
      const before = tree.write();
      putLineAges(tree, ages);
      if (tree.write() === before) return;
      session.commit(tree, { op: "commit", message: "Record the age of the imported lines", isImport: true });
      await session.save();
    });
  }

  /** The paths of the notes that the remote has, byte for byte. */
  arrived(notes: ImportedNote[]): Promise<Set<string>> {
    return withReader(this.context, ({ objects, base }) => {
      const shared = objects.treeOf(base);
      return new Set(
        notes.flatMap(({ path, bytes }) => (shared.version(path) === hashObject("blob", bytes) ? path : [])),
      );
    });
  }
}
