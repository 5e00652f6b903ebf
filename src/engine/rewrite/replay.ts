// Where a workspace's files go on top of another history, their edits keep the authors, agents and times that they had.
import { textOf } from "../../core/encoding.js";
import { count } from "../../core/words.js";
import { firstParentLine, ownChanges } from "../../git/ledger/history.js";
import { type Annotation, parseMessage } from "../../git/ledger/trailers.js";
import { trimmedLines } from "../../markdown/lines.js";
import { commitPrefixOf } from "../../metadata/manifest.js";
import type { Commit } from "../../model/commit.js";
import type { Tree } from "../../model/tree.js";
import type { Change } from "../../model/tree-diff.js";
import type { Reader } from "../reader.js";
import type { Session } from "../session.js";
import { stageSigned } from "../signing/sign.js";
import { rewriteCommits } from "./commits.js";
import { unpushedCommits } from "./unpushed.js";

export interface PastEdit {
  commit: Commit;
  /** All that it changed itself. */
  changes: Change[];
}

export interface ReplayOptions {
  /** Also the versions with lines that were taken out again. */
  withDrafts?: boolean;
  isImport?: boolean | undefined;
}

/** What this workspace has committed and not pushed, oldest first. */
export function unpushedEdits(session: Session): PastEdit[] {
  const line = firstParentLine(session.head, unpushedCommits(session)).toReversed();
  return line.map((commit) => ({ commit, changes: ownChanges(session.objects, commit) }));
}

/** For a commit that is made again with only these paths. Its own message may describe what is left out. */
export function annotationOfPart({ guards }: Reader, { commit, changes }: PastEdit, paths: string[]): Annotation {
  const annotation = parseMessage(commit.message);
  const { message, op, confirmed } = annotation;
  const kept = new Set(paths);
  const isComplete = op !== "merge" && changes.every(({ path }) => kept.has(path));
  const subject = kept.size === 1 ? guards.shown(paths[0] ?? "") : count(kept.size, "entry", "entries");
  return {
    ...annotation,
    message: isComplete ? message : `Update ${subject}`,
    op: op === "merge" ? "commit" : op,
    notes: [],
    confirmed: confirmed.filter((path) => kept.has(path)),
  };
}

/**
 * Commits on the head those changes of `edits` that lead to `outcome`. The caller commits the rest. By default they bring
 * no line that `outcome` lacks, since a history is often rewritten to be rid of a text.
 */
export function replayEdits(session: Session, edits: PastEdit[], outcome: Tree, options: ReplayOptions): void {
  const { objects } = session;
  const tree = session.tip();
  const linesOf = (blob: string): string[] => trimmedLines(textOf(objects.blob(blob)));
  const leadsThere = ({ path, before, after }: Change): boolean => {
    const [now, last] = [tree.version(path), outcome.version(path)];
    if (after === now || (now === last && !options.withDrafts)) return false;
    if (after && (!objects.has(after) || session.checkBlob(path, after))) return false;
    if (after === last) return true;
    if (before !== now) return false;
    if (options.withDrafts) return true;
    const lasting = last && new Set(linesOf(last));
    return !!after && !!lasting && linesOf(after).every((line) => lasting.has(line));
  };
  for (const edit of edits) {
    const changes = edit.changes.filter(leadsThere);
    if (changes.length === 0) continue;
    for (const { path, after } of changes) tree.put(path, after);
    const paths = changes.map(({ path }) => path);
    const annotation = { ...annotationOfPart(session, edit, paths), prefix: commitPrefixOf(tree) };
    if (options.isImport) annotation.isImport = true;
    const newIds = rewriteCommits(objects, {
      commits: [edit.commit],
      edit: (remake) => void Object.assign(remake, { tree, parents: [session.head], annotation }),
      stage: (commit) => stageSigned(session, commit),
    });
    session.head = newIds.get(edit.commit.id) ?? session.head;
  }
}
