import { spawn } from "node:child_process";
import { TmemError } from "../core/errors.js";
import type { Env } from "../core/host.js";
import { findProgram } from "../core/programs.js";
import { killTree } from "./kill-tree.js";

export type GitSetting = readonly [key: string, value: string];

export interface GitOptions {
  env: Env;
  /** Git gets these through its environment, since a proxy's address may hold a password. */
  settings?: GitSetting[] | undefined;
  cwd?: string;
  gitdir?: string;
  input?: string | Uint8Array;
  /** How long git may be silent before it is killed. No limit by default. */
  timeoutMs?: number;
  interactive?: boolean;
  /** Counts the bytes of an incoming pack as signs of life. Git shows no progress while it unpacks a few large objects. */
  watchPack?: boolean;
  onStderr?: (chunk: string) => void;
}

export interface GitResult {
  /** Not zero when git was killed. */
  code: number;
  stdout: Buffer;
  stderr: string;
  timedOut?: boolean;
}

const WINDOWS = process.platform === "win32";
const MAX_STDERR = 64 * 1024;
/** After git exits, a daemon that it started (an ssh master, a credential cache) can hold its pipes open for hours. */
const DRAIN_MS = 200;

/** What git sets for its hooks. They describe the calling repository, never ours. */
const CALLERS_REPOSITORY =
  /^GIT_(?:DIR|COMMON_DIR|(?:IMPLICIT_)?WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NAMESPACE|(?:INTERNAL_SUPER_)?PREFIX|GRAFT_FILE|SHALLOW_FILE|REPLACE_REF_BASE|CONFIG|CONFIG_PARAMETERS|PROTOCOL)$/i;

/** Git drops `-c` settings when it starts the other side of a path remote, so that side's hooks still run. */
const NO_HOOKS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=",
  // Newer gits also run hooks that their config names. These are the events of a fetch, a push and a read.
  ...["pre-push", "reference-transaction", "pre-auto-gc", "post-index-change"].map(
    (event) => `hook.${event}.enabled=false`,
  ),
].flatMap((setting) => ["-c", setting]);

/** Node takes paths of any length. Git for Windows stops at 260 characters unless it is told. */
const LONG_PATHS = WINDOWS ? ["-c", "core.longpaths=true"] : [];

/** Runs git without a shell or hooks. A failure of git is a result; only a git that cannot start throws. */
export async function runGit(args: string[], options: GitOptions): Promise<GitResult> {
  const git = findProgram("git", options.env);
  if (!git) throw gitMissing("Git is not on the PATH.");

  // A session of its own has no terminal, so no ssh can prompt, whichever command the user has set for it.
  const detached = !options.interactive && !WINDOWS;
  const watchPack = options.watchPack === true && !WINDOWS;
  const gitdir = options.gitdir === undefined ? [] : [`--git-dir=${options.gitdir}`];
  const child = spawn(git, [...gitdir, ...NO_HOOKS, ...LONG_PATHS, ...args], {
    cwd: options.cwd,
    env: { ...gitEnv(options), ...(watchPack && { GIT_TRACE_PACKFILE: "3" }) },
    stdio: ["pipe", "pipe", "pipe", watchPack ? "pipe" : "ignore"],
    detached,
    windowsHide: true,
  });

  const stdout: Buffer[] = [];
  let stderr = "";
  let timedOut = false;
  let chunksRead = 0;
  let drain: NodeJS.Timeout | undefined;
  const kill = () => killTree(child, detached);
  const giveUp = () => {
    timedOut = true;
    kill();
  };
  const silence = options.timeoutMs ? setTimeout(giveUp, options.timeoutMs) : undefined;
  process.once("exit", kill);

  for (const output of child.stdio.slice(1)) {
    output?.on("data", () => {
      chunksRead++;
      if (!timedOut) silence?.refresh();
    });
  }
  child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
  child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
    stderr = (stderr + chunk).slice(-MAX_STDERR);
    options.onStderr?.(chunk);
  });
  // Git may exit without reading its input, and its exit code says why.
  child.stdin?.on("error", () => {}).end(options.input);

  try {
    const code = await new Promise<number | null>((resolve, reject) => {
      child.once("error", (error) => reject(gitMissing(`Git could not be started: ${error.message}.`)));
      child.once("close", resolve);
      child.once("exit", (exitCode) => {
        clearTimeout(silence);
        // The immediate comes after pending reads, so a busy event loop is not taken for an empty pipe.
        drain = setTimeout(() => {
          const before = chunksRead;
          setImmediate(() => (chunksRead === before ? resolve(exitCode) : drain?.refresh()));
        }, DRAIN_MS);
      });
    });
    return { code: code ?? 128, stdout: Buffer.concat(stdout), stderr, timedOut: timedOut && code !== 0 };
  } finally {
    clearTimeout(silence);
    clearTimeout(drain);
    process.off("exit", kill);
    for (const pipe of child.stdio) pipe?.destroy();
  }
}

function gitEnv({ env, interactive, settings = [] }: GitOptions): Env {
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !CALLERS_REPOSITORY.test(name)));
  for (const [key, value] of settings) {
    const n = Number(own.GIT_CONFIG_COUNT ?? 0);
    Object.assign(own, {
      [`GIT_CONFIG_KEY_${n}`]: key,
      [`GIT_CONFIG_VALUE_${n}`]: value,
      GIT_CONFIG_COUNT: `${n + 1}`,
    });
  }
  const english = { LC_ALL: "C", LANGUAGE: undefined };
  if (interactive) return { ...own, ...english };
  // GIT_ASKPASS stays: it is how several CI systems hand git its password.
  const noPrompt = {
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    SSH_ASKPASS: undefined,
    SSH_ASKPASS_REQUIRE: "never",
  };
  return { ...own, ...english, ...noPrompt };
}

function gitMissing(message: string): TmemError {
  return new TmemError("git-missing", message, { hint: "Install git, or use an https:// remote, which needs none." });
}
