// What the ledger knows of the notes that are no longer there.
import { textOf } from "../../core/encoding.js";
import type { Session } from "../../engine/session.js";
import { ownChanges } from "../../git/ledger/history.js";
import { type Link, LinkGraph } from "../../markdown/link-graph.js";
import type { Commit } from "../../model/commit.js";
import { split } from "../../model/fact/fields.js";
import { namesOf } from "../../model/names.js";
import type { ObjectId } from "../../model/objects.js";
import { addedIn, findRenames, removedIn } from "../../model/renames.js";
import { isMarkdown } from "../../model/tree-diff.js";

export class FormerNotes {
  /** The last removal of each path. */
  private readonly removals = new Map<string, { commit: Commit; blob: ObjectId }>();
  private readonly renames = new Map<ObjectId, Map<string, string>>();
  private readonly graph: LinkGraph;

  constructor(private readonly session: Session) {
    for (const commit of session.store.graph.walk(session.head)) {
      for (const { path, blob } of removedIn(ownChanges(session.objects, commit)))
        if (isMarkdown(path) && !this.removals.has(path)) this.removals.set(path, { commit, blob });
    }
    const header = (blob: ObjectId) => split(textOf(session.objects.blob(blob)));
    this.graph = new LinkGraph(
      Array.from(this.removals, ([path, { blob }]) => ({ path, names: namesOf(header(blob)) })),
    );
  }

  /** The note that a link once led to. */
  resolve(from: string, link: Link): string | undefined {
    const path = this.graph.resolve(from, link);
    return path !== undefined && this.removals.has(path) ? path : undefined;
  }

  /** Where renames have taken a note, if it is still there. */
  movedTo(former: string): string | undefined {
    const visited = new Set<string>();
    for (let path: string | undefined = former; path !== undefined && !visited.has(path); ) {
      if (path !== former && this.session.tip().version(path)) return path;
      visited.add(path);
      const commit: Commit | undefined = this.removals.get(path)?.commit;
      path = commit && this.renamesIn(commit).get(path);
    }
    return undefined;
  }

  /** Whether `other` was there beside a note before it was removed, and so is not that note under a new name. */
  stoodBeside(former: string, other: string): boolean {
    const before = this.session.objects.treeOf(this.removals.get(former)?.commit.parents[0]);
    const version = before.version(other);
    // A move may also be made as a copy, and then a deletion.
    return version !== null && version !== before.version(former);
  }

  private renamesIn(commit: Commit): Map<string, string> {
    const { objects } = this.session;
    let renames = this.renames.get(commit.id);
    if (!renames) {
      const changes = ownChanges(objects, commit);
      // Two short notes from one template are mostly header, and alike in that.
      const body = (blob: ObjectId): Buffer => Buffer.from(split(textOf(objects.blob(blob))).body);
      renames = findRenames(removedIn(changes), addedIn(changes), body);
      this.renames.set(commit.id, renames);
    }
    return renames;
  }
}
