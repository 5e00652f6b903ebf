// What the git repository around a workspace has done. Its own files tell whether anything happened, without starting git.

import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readIfPresent, statIfPresent } from "../../core/files.js";
import type { GitMark } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../context.js";
import { askEnclosing, findUpward } from "./repository.js";

/** The enclosing repository's blob ids, by path in the workspace. */
export type Files = Map<string, string>;

/** One line of HEAD's reflog. */
export interface Move {
  from: string;
  to: string;
  /** A plain commit takes files from the folder. Every other move may write to it. */
  isCommit: boolean;
}

const REFLOG_LINE = /^([0-9a-f]+) ([0-9a-f]+) [^\t]* (\d+) [+-]\d+(?:\t(.*))?$/gm;
/** Each names what is being merged in, while git waits for the person. */
const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"];

/** Git may spell a name in another Unicode form than the disk does. */
export const gitName = (path: string): string => path.normalize("NFC");

export class EnclosingRepository {
  private constructor(
    private readonly context: WorkspaceContext,
    /** For a linked worktree, its own. */
    private readonly gitDir: string,
  ) {}

  static around(context: WorkspaceContext): EnclosingRepository | null {
    const { fs } = context;
    const top = context.onRealDisk && findUpward(fs, realpathSync(context.dir), ".git");
    if (!top) return null;
    const dotGit = join(top, ".git");
    const link = statIfPresent(fs, dotGit)?.isFile() && /^gitdir: (.*)/.exec(fs.readFileSync(dotGit, "utf8"))?.[1];
    return new EnclosingRepository(context, link ? resolve(dirname(dotGit), link) : dotGit);
  }

  private stat(name: string) {
    return statIfPresent(this.context.fs, join(this.gitDir, name));
  }

  private read(name: string): Buffer {
    return readIfPresent(this.context.fs, join(this.gitDir, name)) ?? Buffer.alloc(0);
  }

  /** Where it stands now. */
  mark(): GitMark {
    const reflog = this.stat("logs/HEAD");
    return {
      home: this.read("HEAD").toString().trim(),
      indexTime: this.stat("index")?.mtimeMs ?? 0,
      reflogSize: reflog?.size ?? 0,
      reflogTime: reflog?.mtimeMs ?? 0,
    };
  }

  /** Git writes files first and the reflog last, so a checkout that is under way has left no evidence yet. */
  async settle(): Promise<void> {
    const isBusy = (): boolean => Date.now() - (this.stat("index.lock")?.mtimeMs ?? 0) < 5000;
    for (let waits = 0; waits < 50 && isBusy(); waits++) await sleep(100);
    if (Math.abs(Date.now() - this.mark().indexTime) < 50) await sleep(50);
  }

  movesSince({ reflogSize, reflogTime }: GitMark): Move[] {
    if ((this.stat("logs/HEAD")?.size ?? 0) === reflogSize) return [];
    const reflog = this.read("logs/HEAD");
    // Once gc has cut its start, only the times tell which lines are new.
    const hasGrown = reflogSize === 0 || reflog[reflogSize - 1] === 0x0a;
    const lines = [...reflog.toString("latin1", hasGrown ? reflogSize : 0).matchAll(REFLOG_LINE)];
    return lines.flatMap(([, from = "", to = "", time, why = ""]) => {
      const isCommit = /^commit( \((amend|initial)\))?:/.test(why);
      // A line of the mark's own second may be old or new. An old commit taken for new would pass git's work for an edit.
      const first = Math.floor(reflogTime / 1000) + Number(isCommit);
      return hasGrown || Number(time) >= first ? { from, to, isCommit } : [];
    });
  }

  /** The revisions that an unfinished merge, rebase or the like is taking in. */
  unfinished(): string[] {
    // REBASE_HEAD can outlive its rebase.
    const isRebasing = this.stat("rebase-merge") ?? this.stat("rebase-apply");
    return UNFINISHED.filter((name) => this.stat(name) && (name !== "REBASE_HEAD" || isRebasing));
  }

  private async ask(args: string[], input?: string[]): Promise<Buffer> {
    return askEnclosing(this.context, args, input?.map((line) => `${line}\n`).join(""));
  }

  /** The workspace's files in each revision. One that does not exist has none. */
  async filesIn(revisions: string[]): Promise<(revision: string) => Files> {
    const asked = [...new Set(revisions)];
    const specs = asked.map((revision) => `${revision}:./`);
    const answers = (await this.ask(["cat-file", "--batch-check"], specs)).toString().split("\n");
    const trees = new Map(asked.map((revision, i) => [revision, /^(\w+) tree /.exec(answers[i] ?? "")?.[1]]));
    const listings = new Map<string | undefined, Files>([[undefined, new Map()]]);
    for (const tree of trees.values()) {
      if (!tree || listings.has(tree)) continue;
      const rows = (await this.ask(["ls-tree", "-r", "-z", "--full-tree", tree])).toString();
      const files = [...rows.matchAll(/\d+ blob (\w+)\t([^\0]*)\0/g)];
      listings.set(tree, new Map(files.map(([, blob = "", path = ""]) => [gitName(path), blob])));
    }
    return (revision) => listings.get(trees.get(revision)) as Files;
  }

  /** The workspace's files in the index, and those of them that a merge left in conflict. */
  async index(): Promise<{ staged: Files; unmerged: Set<string> }> {
    const [staged, unmerged] = [new Map<string, string>(), new Set<string>()];
    const rows = (await this.ask(["ls-files", "--stage", "-z"])).toString();
    for (const [, blob = "", stage, path = ""] of rows.matchAll(/\d+ (\w+) (\d)\t([^\0]*)\0/g)) {
      staged.set(gitName(path), blob);
      if (stage !== "0") unmerged.add(gitName(path));
    }
    return { staged, unmerged };
  }

  /** Every blob that a branch or a tag has ever had in the workspace. */
  async pastBlobs(): Promise<Set<string>> {
    const format = ["--format=", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "--full-history"];
    const log = await this.ask(["log", "--branches", "--remotes", "--tags", ...format, "--", "."]);
    return new Set(log.toString().match(/\b[0-9a-f]{40,64}\b/g));
  }

  /** Those of the blobs that exist and are within the limit. */
  async readBlobs(ids: string[], sizeLimit: number): Promise<Map<string, Buffer>> {
    const blobs = new Map<string, Buffer>();
    if (ids.length === 0) return blobs;
    const sizes = (await this.ask(["cat-file", "--batch-check"], [...new Set(ids)])).toString();
    const found = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].filter(([, , size]) => Number(size) <= sizeLimit);
    const output = await this.ask(
      ["cat-file", "--batch"],
      found.map(([, id = ""]) => id),
    );
    let at = 0;
    for (const [header, id = "", size] of found) {
      const start = at + header.length + 1;
      blobs.set(id, output.subarray(start, start + Number(size)));
      at = start + Number(size) + 1;
    }
    return blobs;
  }
}
