import { textOf } from "../core/encoding.js";
import { trimmedLines } from "../markdown/lines.js";
import type { Session } from "./session.js";

/** The lines of an entry that are committed, each trimmed. Once its edits are recorded, any other line stays home. */
export function sharedLines({ folderTree, objects }: Session, path: string): Set<string> {
  const version = folderTree.version(path);
  return new Set(version ? trimmedLines(textOf(objects.blob(version))) : []);
}
