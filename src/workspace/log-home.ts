// Versions from the home history, in the shape of commits. They are shown only to someone who names the note or the id.
import type { HomeVersion, LedgerCommit } from "../core/types.generated.js";
import { patchOf } from "../engine/patch.js";
import { HomeHistory } from "../engine/privacy/history.js";
import type { Reader } from "../engine/reader.js";
import { maskSecrets } from "../guards/guards.js";
import { timeOf } from "../model/commit.js";
import type { Version } from "../model/objects.js";
import { kindOfChange } from "../model/tree-diff.js";

export const HOME_OP = "home";

export class HomeLog extends HomeHistory {
  constructor(private readonly reader: Reader) {
    super(reader.store);
  }

  /** Only in memory: a reader never saves. */
  blobOf(version: HomeVersion | undefined): Version {
    const bytes = version && this.read(version);
    return bytes ? this.reader.objects.stage("blob", bytes) : null;
  }

  async present(version: HomeVersion, withPatch: boolean): Promise<LedgerCommit> {
    const { id, path, blob, time, agent, isShared } = version;
    const { guards, context } = this.reader;
    const versions = this.of(path);
    const previous = versions[versions.indexOf(version) - 1];
    const change = kindOfChange({ before: previous?.blob ?? null, after: blob });
    const patch =
      withPatch &&
      previous?.blob !== blob &&
      (await patchOf(this.reader, { path, before: this.blobOf(previous), after: this.blobOf(version) }));
    return {
      id,
      parents: previous ? [previous.id] : [],
      time: timeOf({ time: Math.floor(time / 1000) }),
      author: context.author,
      agent: agent ? maskSecrets(agent) : null,
      op: HOME_OP,
      message: isShared ? "Shared from here on" : blob ? "Kept on this machine" : "Deleted on this machine",
      entries: [{ path: guards.shown(path), state: "local-only", change, ...(patch && { patch }) }],
    };
  }
}
