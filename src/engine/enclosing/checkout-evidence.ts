import type { GitMark } from "../../core/types.generated.js";
import { isMarkdown } from "../../model/tree-diff.js";
import { type EnclosingRepository, type Files, gitName, type Move } from "./history.js";

/** The third parent of a stash holds the untracked files that it took away. */
const STASHED = "refs/stash^3";

/** What the enclosing repository did to one file since tmem last looked. Versions are its own blob ids. */
export interface FileHistory {
  /** What the last checkout, merge, reset or rebase left there; null if it removed the file. */
  written?: string | null;
  /** False if that move had the file alike on both sides, and so wrote it only if it was forced. */
  isCertain: boolean;
  /** What the person last committed from the folder, and what git had written before their first commit. */
  committed?: { from: FileHistory["written"]; to: string };
  staged: string | undefined;
  isStagedOnly: boolean;
  /** An unfinished merge changes it. */
  isMerging: boolean;
  isUnmerged: boolean;
  /** The branch that the visit began on tracks it, and this one tracks the memory without it. */
  isOnlyAtHome: boolean;
}

export interface CheckoutEvidence {
  isEmpty: boolean;
  of(path: string): FileHistory;
  /** The files that a move wrote. */
  moved: string[];
}

function replay(moves: Move[], filesIn: (revision: string) => Files, name: string) {
  const history: Pick<FileHistory, "written" | "isCertain" | "committed"> = { isCertain: false };
  for (const move of moves) {
    const [from, to] = [filesIn(move.from).get(name), filesIn(move.to).get(name)];
    if (move.isCommit) {
      if (to && from !== to)
        history.committed = { from: history.committed ? history.committed.from : history.written, to };
    } else if (from !== to) Object.assign(history, { written: to ?? null, isCertain: true });
    else if (to && to !== history.written) Object.assign(history, { written: to, isCertain: false });
    else if (!to && move.from === move.to && filesIn(STASHED).has(name))
      Object.assign(history, { written: null, isCertain: true });
  }
  return history;
}

export async function gatherEvidence(repository: EnclosingRepository, since: GitMark): Promise<CheckoutEvidence> {
  const [moves, unfinished] = [repository.movesSince(since), repository.unfinished()];
  const home = since.home.replace(/^ref: /, "") || "HEAD";
  const revisions = [...moves.flatMap(({ from, to }) => [from, to]), ...unfinished, "HEAD", home, STASHED];
  const [filesIn, { staged, unmerged }] = await Promise.all([repository.filesIn(revisions), repository.index()]);
  const head = filesIn("HEAD");
  const tracksMemory = [...staged.keys()].some(isMarkdown);
  // With no reflog, a move is known only by where it ended.
  const hasReflog = repository.mark().reflogSize > 0;
  const isMoved = (name: string): boolean =>
    hasReflog ? replay(moves, filesIn, name).isCertain : !filesIn(home).has(name);
  return {
    isEmpty: staged.size === 0 && revisions.every((revision) => filesIn(revision).size === 0),
    moved: [...staged.keys()].filter(isMoved),
    of(path) {
      const name = gitName(path);
      const isRevert = (revision: string): boolean => revision === "REVERT_HEAD" && filesIn(revision).has(name);
      return {
        ...replay(moves, filesIn, name),
        staged: staged.get(name),
        isStagedOnly: staged.get(name) !== head.get(name),
        isMerging: unfinished.some((other) => isRevert(other) || filesIn(other).get(name) !== head.get(name)),
        isUnmerged: unmerged.has(name),
        isOnlyAtHome: tracksMemory && !staged.has(name) && filesIn(home).has(name),
      };
    },
  };
}
