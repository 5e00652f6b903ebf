import { badUsage } from "../../../core/errors.js";
import type { Reader } from "../../../engine/reader.js";
import { foldPath } from "../../../guards/paths.js";
import { Redactions } from "../../../metadata/tombstones.js";
import type { Tree } from "../../../model/tree.js";
import { filesOf } from "../../../model/tree-diff.js";
import type { Eraser } from "./eraser.js";

/** Throws if erasing would make two names of this tree one, or leave an entry that the guards refuse. */
export function refuseClashes(reader: Reader, eraser: Eraser, tree: Tree): void {
  const { guards } = reader;
  const files = filesOf(tree);
  const places = new Set(
    [...files.keys()].flatMap((path) => path.split("/").map((_, i, all) => all.slice(0, i + 1).join("/"))),
  );
  const owners = new Map<string, string>();
  for (const place of places) {
    const next = eraser.path(place);
    const rival = owners.get(foldPath(next));
    if (rival !== undefined && (next !== place || eraser.path(rival) !== rival)) {
      throw badUsage(
        `${guards.shown(rival)} and ${guards.shown(place)} would both be named ${guards.shown(next)}, so nothing was changed.`,
        "Rename one of them, sync, and run this again.",
      );
    }
    owners.set(foldPath(next), place);
  }
  // A tombstone moves to its new name too, where it would take that entry from the team.
  for (const path of new Redactions(tree).entries) {
    const entry = owners.get(foldPath(eraser.path(path)));
    if (entry === undefined || eraser.path(entry) !== eraser.path(path) || !files.has(entry)) continue;
    throw badUsage(
      `${guards.shown(entry)} and the redacted ${guards.shown(path)} would both be named ${guards.shown(eraser.path(path))}, so nothing was changed.`,
      "Rename the first, sync, and run this again.",
    );
  }
  for (const [path, blob] of files) {
    const [name, version] = [eraser.path(path), eraser.version(path, blob)];
    const isChanged = version !== null && (name !== path || version !== blob);
    const rejection = isChanged && !reader.checkBlob(path, blob) && reader.checkBlob(name, version);
    // An allowance for a secret moves with its entry.
    if (rejection && rejection.state !== "rejected-secret")
      throw guards.refusal(
        `Without the text, ${guards.shown(path)}`,
        rejection,
        "Edit or rename it, sync, and run this again.",
      );
  }
}
