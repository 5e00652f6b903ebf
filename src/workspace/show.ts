import type { ShownEntry } from "../core/types.generated.js";
import { short } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { withReader } from "../engine/reader.js";
import { normalizePath, noSuchEntry, resolveRevision } from "../engine/revisions.js";
import { HomeLog } from "./log-home.js";

export function showEntry(
  context: WorkspaceContext,
  revision: string,
  target: string,
): Promise<ShownEntry & { bytes: Uint8Array }> {
  return withReader(context, async (reader) => {
    const [home, path] = [new HomeLog(reader), normalizePath(reader, target)];
    const version = home.find(revision);
    const commit = version?.id ?? resolveRevision(reader, revision);
    const blob = version ? version.path === path && home.blobOf(version) : reader.objects.treeOf(commit).version(path);
    if (!blob) throw noSuchEntry(reader, path, ` in ${short(commit)}`);
    const text = reader.printable(path, blob);
    if (typeof text === "string") return { commit, path, blob, text, bytes: reader.objects.blob(blob) };
    const hint = "Pick another from tmem log <path>. A secret in history should be rotated.";
    throw reader.guards.refusal("That version", text, hint);
  });
}
