import { randomBytes } from "node:crypto";
import * as nodeFs from "node:fs";
import { join, resolve } from "node:path";
import { errno, TmemError } from "../core/errors.js";
import { readIfPresent, removeIfPresent, writeAtomically } from "../core/files.js";
import type { Clock, Env, FileSystem } from "../core/host.js";
import { formatJson, parseJson } from "../core/json.js";
import { patient } from "../core/patience.js";
import type { Person, Settings } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import type { DiskWatch } from "../folder/disk-watch.js";
import { acquire } from "../git/lock.js";
import { STORE_DIR } from "../git/store.js";
import { redactUrl } from "../remote/url.js";
import { findAuthor, readGitConfig } from "./author.js";
import type { EngineHooks } from "./hooks.js";

export interface WorkspaceOptions {
  /** Defaults to `node:fs`. With another, a remote is a path on that fs or an HTTP(S) URL. */
  fs?: FileSystem;
  /** Defaults to `GIT_AUTHOR_DATE`, then the system's clock. */
  clock?: Clock;
  /** Defaults to `process.env`. */
  env?: Env;
  /** Defaults to git's author, then the OS user. */
  author?: Person;
  /** The agent that acts for the author. Defaults to `TMEM_AGENT`. */
  agent?: string;
  /** Treats the workspace as hosted whatever its setting says. */
  hosted?: boolean;
  /** Lets git and ssh ask for a password on the terminal. */
  interactive?: boolean;
  /** Told what is going on during long work. */
  onProgress?: (text: string) => void;
  /** @internal Gives up at once on a lock that is held. */
  impatient?: boolean;
  /** @internal The caller is an agent or a program, also if it has no name. */
  forAgent?: boolean;
  /** @internal Once this is aborted, work that has not yet got its lock does not begin. */
  cancellation?: () => AbortSignal | undefined;
  /** @internal A folder of the code checkout that the work is about. */
  checkout?: string;
  /** @internal Makes the ids of new workspaces and scopes, so that a simulation can repeat itself. */
  randomId?: () => string;
}

/** In seconds. */
export const DEFAULT_TIMEOUTS = { "lock.timeout": 15, "remote.timeout": 60 };

/** A workspace's place in the world: its folder, its settings and who is acting. */
export class WorkspaceContext {
  readonly dir: string;
  readonly storeDir: string;
  readonly fs: FileSystem;
  readonly env: Env;
  readonly onRealDisk: boolean;
  /** Set once this program has read a large folder a few times. */
  diskWatch: DiskWatch | undefined;
  private knownAuthor: Person | undefined;
  private knownConfig: Record<string, string> | undefined;

  constructor(
    dir: string,
    readonly options: WorkspaceOptions,
    readonly hooks: EngineHooks[],
  ) {
    this.dir = resolve(dir);
    this.storeDir = join(this.dir, STORE_DIR);
    this.fs = patient(options.fs ?? nodeFs, this.dir, this.storeDir);
    this.env = options.env ?? process.env;
    this.onRealDisk = this.fs.lstatSync === nodeFs.lstatSync;
    this.knownAuthor = options.author;
  }

  with(options: WorkspaceOptions): WorkspaceContext {
    return new WorkspaceContext(this.dir, { ...this.options, ...options }, this.hooks);
  }

  get author(): Person {
    this.knownAuthor ??= findAuthor(this.env, () => this.gitConfig);
    return this.knownAuthor;
  }

  get gitConfig(): Record<string, string> {
    this.knownConfig ??= readGitConfig(this.env, this.onRealDisk ? this.dir : undefined);
    return this.knownConfig;
  }

  get agent(): string | null {
    return this.options.agent || this.env.TMEM_AGENT || null;
  }

  /** Whether a person gave this command, as far as tmem can know. */
  get isPerson(): boolean {
    return !this.agent && !this.options.forAgent;
  }

  now(): number {
    if (this.options.clock) return this.options.clock.now();
    const date = this.env.GIT_AUTHOR_DATE ?? "";
    const seconds = /^@?(\d{9,})\b/.exec(date)?.[1];
    return (seconds ? Number(seconds) * 1000 : Date.parse(date)) || Date.now();
  }

  randomId(): string {
    return this.options.randomId?.() ?? randomBytes(16).toString("hex");
  }

  progress(text: string): void {
    this.options.onProgress?.(text);
  }

  get settingsFile(): string {
    return join(this.storeDir, "settings.json");
  }

  /** Read anew for each operation, so that a long-running program sees `tmem config`. */
  readSettings(): Settings {
    const json = this.readableSettings();
    if (!json) throw noWorkspace(this.dir);
    const parsed = parseJson(json, valid.Settings);
    if (parsed.ok) return parsed.value;
    throw new TmemError("bad-setting", `${this.settingsFile} is not valid: ${parsed.problem}.`, {
      hint: "Correct that file in an editor. tmem config --help lists the settings.",
    });
  }

  writeSettings(settings: Settings): void {
    const [json, open] = [formatJson(settings), formatJson(withoutCredentials(settings))];
    const isSecret = !json.equals(open);
    if (isSecret) writeAtomically(this.fs, this.openSettingsFile, open);
    writeAtomically(this.fs, this.settingsFile, json, isSecret ? { mode: 0o600 } : {});
    if (!isSecret) removeIfPresent(this.fs, this.openSettingsFile);
  }

  /** For users other than the owner, as in an image that root built, while the settings hold a password. */
  private get openSettingsFile(): string {
    return join(this.storeDir, "settings-public.json");
  }

  private readableSettings(): Buffer | null {
    try {
      return readIfPresent(this.fs, this.settingsFile);
    } catch (error) {
      const open = errno(error) === "EACCES" && readIfPresent(this.fs, this.openSettingsFile);
      if (open) return open;
      throw error;
    }
  }

  /** "folder" guards the store and the entries; "remote" is held across the network, so that readers need not wait. */
  async lock(name: "folder" | "remote", settings: Settings): Promise<() => void> {
    const { impatient, cancellation } = this.options;
    const waitMs = (settings["lock.timeout"] ?? DEFAULT_TIMEOUTS["lock.timeout"]) * 1000;
    const unlock = await acquire(this.fs, this.lockDir(name), impatient ? 0 : waitMs);
    if (cancellation?.()?.aborted) unlock();
    cancellation?.()?.throwIfAborted();
    return unlock;
  }

  async withLock<T>(name: "folder" | "remote", work: () => T | Promise<T>): Promise<T> {
    const unlock = await this.lock(name, this.readSettings());
    try {
      return await work();
    } finally {
      unlock();
    }
  }

  lockDir(name: string): string {
    return join(this.storeDir, "locks", name);
  }
}

function withoutCredentials(settings: Settings): Settings {
  const urls = (["remote", "embeddings.url"] as const).flatMap((key) => {
    const url = settings[key];
    return url ? [[key, redactUrl(url)]] : [];
  });
  return { ...settings, ...Object.fromEntries(urls) };
}

export function noWorkspace(dir: string): TmemError {
  return new TmemError("no-workspace", `${dir} is not a tmem workspace.`, {
    hint: "In a code repository, run tmem setup. Or make it one with tmem init, join a team with tmem clone <url>, or name a workspace with -C <dir>.",
  });
}
