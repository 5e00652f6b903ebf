import { ifPossible } from "../../core/errors.js";
import { statIfPresent } from "../../core/files.js";
import { findProgram } from "../../core/programs.js";
import { checkoutOf } from "../../engine/code-checkout.js";
import type { Session } from "../../engine/session.js";
import { runGit } from "../../remote/git-process.js";

/** A file that a commit of the code repository added or removed. */
export interface FileEvent {
  path: string;
  isRemoval: boolean;
  commit: string;
  /** In seconds. */
  time: number;
}

/** A file can be renamed this often and still be followed. */
const MOST_RENAMES = 10;

/** What git knows of the code that a memory is about. Where git fails, it knows nothing. */
export class CodeHistory {
  private readonly renames = new Map<string, Map<string, string>>();

  private constructor(
    private readonly session: Session,
    readonly top: string,
  ) {}

  static of(session: Session): CodeHistory | null {
    const top = checkoutOf(session);
    return top ? new CodeHistory(session, top) : null;
  }

  async head(): Promise<string> {
    return (await this.git(["rev-parse", "--verify", "--quiet", "HEAD"])).trim();
  }

  /** Empty on a detached head. */
  async branch(): Promise<string> {
    return (await this.git(["symbolic-ref", "--quiet", "HEAD"])).trim().replace(/^refs\/heads\//, "");
  }

  /** Those that differ from the last commit, new ones included. */
  async changedFiles(): Promise<string[]> {
    const args = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--untracked-files=all"];
    const rows = (await this.git(["--no-optional-locks", ...args])).split("\0");
    return rows.flatMap((row) => row.slice(3) || []);
  }

  /** Of these files and of all in these folders. `time` is in seconds. */
  async removedSince(time: number, paths: string[]): Promise<string[]> {
    const args = ["log", "--stdin", `--max-age=${time}`, "--no-renames", "--no-show-signature", "--diff-filter=D"];
    const format = ["--name-only", "-z", "--format="];
    return (await this.git(["-c", "log.follow=false", ...args, ...format], `HEAD\n--\n${paths.join("\n")}\n`)).split(
      "\0",
    );
  }

  /** The files that the last few commits removed. It costs the same however long the history is. */
  async removedLately(commits: number): Promise<string[]> {
    const ids = await this.git(["rev-list", `--max-count=${commits}`, "--no-merges", "HEAD", "--"]);
    const args = ["diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-only", "--diff-filter=D"];
    return (await this.git(args, ids)).split("\0");
  }

  /** Of these files and of all in these folders, oldest first. */
  async events(paths: string[]): Promise<FileEvent[]> {
    const args = ["log", "--stdin", "--full-history", "--reverse", "--no-renames", "--no-show-signature", "--root"];
    const format = ["--diff-filter=AD", "--name-status", "-z", "--format=%H %at %ct"];
    const output = await this.git(["-c", "log.follow=false", ...args, ...format], `HEAD\n--\n${paths.join("\n")}\n`);
    let [commit, time] = ["", 0];
    const found = output.matchAll(/([0-9a-f]{40,64}) (\d+) (\d+)\0|([AD])\0([^\0]+)\0/g);
    const events = [...found].flatMap(([, id, authored, committed, status, path = ""]) => {
      if (!id) return { path, isRemoval: status === "D", commit, time };
      // A rebase makes a commit look newer than its change.
      [commit, time] = [id, Math.min(Number(authored), Number(committed))];
      return [];
    });
    return events.sort((a, b) => a.time - b.time);
  }

  /** Where git's renames have taken a removed file, if it is still there. */
  async movedTo({ path, commit }: FileEvent, hops = 1): Promise<string | undefined> {
    const next = (await this.renamesIn(commit)).get(path);
    if (next === undefined || this.has(next)) return next;
    const last = (await this.events([next])).at(-1);
    return last?.isRemoval && hops < MOST_RENAMES ? this.movedTo(last, hops + 1) : undefined;
  }

  /**
   * Every file and folder of the branch that the team works from, or null if that is the one checked out here. The memory
   * is for all branches, so a change that only this one has is not yet true of the code.
   */
  async pathsOnMainBranch(): Promise<Set<string> | null> {
    const candidates = [
      "remotes/origin/HEAD",
      "heads/main",
      "heads/master",
      "remotes/origin/main",
      "remotes/origin/master",
    ];
    const current = await this.branch();
    for (const ref of candidates) {
      const name = (await this.git(["rev-parse", "--verify", "--quiet", "--symbolic-full-name", `refs/${ref}`])).trim();
      if (name === "") continue;
      if (name.replace(/^refs\/(?:heads|remotes\/origin)\//, "") === current) return null;
      return new Set((await this.git(["ls-tree", "-r", "-t", "-z", "--name-only", name])).split("\0"));
    }
    return null;
  }

  /** The names of the files that git tracks, without their folders. */
  async fileNames(): Promise<Set<string>> {
    return new Set((await this.git(["ls-files", "-z"])).split("\0").map((path) => path.replace(/.*\//s, "")));
  }

  /** In the work tree, so that ignored and uncommitted files count. */
  has(path: string): boolean {
    return Boolean(ifPossible(() => statIfPresent(this.session.context.fs, `${this.top}/${path}`)));
  }

  /** By their text: when the lines of a tracked file were written, in seconds. */
  async lineTimes(path: string): Promise<Map<string, number>> {
    const output = await this.git(["blame", "--line-porcelain", "--no-textconv", "HEAD", "--", path]);
    const lines = output.matchAll(/^author-time (\d+)\n(?:[^\t].*\n)*\t(.*)/gm);
    return new Map(Array.from(lines, ([, time, text = ""]) => [text, Number(time)]));
  }

  private async renamesIn(commit: string): Promise<Map<string, string>> {
    const args = ["diff-tree", "-r", "-z", "-M", "--no-commit-id", "--name-status", "--diff-filter=R", commit];
    if (!this.renames.has(commit)) {
      const pairs = (await this.git(args)).matchAll(/R\d*\0([^\0]+)\0([^\0]+)\0/g);
      this.renames.set(commit, new Map(Array.from(pairs, ([, from = "", to = ""]) => [from, to])));
    }
    return this.renames.get(commit) as Map<string, string>;
  }

  private async git(args: string[], input?: string): Promise<string> {
    // No protocol is allowed, or a partial clone would fetch what it lacks.
    const env = { ...this.session.context.env, GIT_ALLOW_PROTOCOL: "none", GIT_LITERAL_PATHSPECS: "1" };
    if (!findProgram("git", env)) return "";
    const { code, stdout } = await runGit(args, { env, cwd: this.top, input, timeoutMs: 60_000 });
    return code === 0 ? stdout.toString() : "";
  }
}
