// Whether a stranger could read a remote. The only way to know is to try, with none of the user's logins.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Env } from "../core/host.js";
import { findProgram } from "../core/programs.js";
import type { Address } from "./clone-remotes.js";
import { type GitOptions, type GitSetting, runGit } from "./git-process.js";
import { hostAndPath, parseRemote, redactUrl } from "./url.js";

const TIMEOUT_MS = 10_000;

/** What gets a request to its host, and says nothing of who sends it. */
const ROUTE = /^http\.(proxy.*|ssl(verify|cainfo|capath|backend|version)|schannel.*|curloptresolve)$/;
const LOGIN_VARIABLES = /^(GIT_CONFIG.*|GIT_ASKPASS|GIT_SSL_(CERT|KEY).*|NETRC|KRB5CCNAME)$/i;

/** A name in ssh's config may stand for another host. Asking ssh makes no connection. */
function hostBehind(alias: string, env: Env): string {
  const ssh = findProgram("ssh", env);
  const options = { env, encoding: "utf8", timeout: TIMEOUT_MS, windowsHide: true } as const;
  const listed = ssh && spawnSync(ssh, ["-G", "--", alias], options).stdout;
  const host = /^hostname (\S+)$/m.exec(listed || "")?.[1] ?? alias;
  return host.includes(":") ? `[${host}]` : host;
}

/** Null for a folder, whose readers only its owner knows. */
async function anonymousUrl(address: string, git: GitOptions, ownSettings: GitSetting[]): Promise<string | null> {
  const rewritten = async (url: string, settings?: GitSetting[]): Promise<string> =>
    (await runGit(["ls-remote", "--get-url", "--", url], { ...git, settings })).stdout.toString().trim() || url;
  const url = await rewritten(redactUrl(address), ownSettings);
  const { kind } = parseRemote(url, git.cwd ?? ".");
  if (kind !== "ssh") return kind === "path" ? null : redactUrl(url);
  const { host, path } = hostAndPath(url);
  const https = `https://${hostBehind(host, git.env)}/${path}`;
  // Many people have git turn HTTPS back into ssh, which would log in.
  const again = await rewritten(https);
  return /^https?:/.test(again) ? redactUrl(again) : https;
}

async function canRead(url: string, git: GitOptions): Promise<boolean> {
  const listed = (await runGit(["config", "-z", "--get-urlmatch", "http", url], git)).stdout.toString();
  const settings = Array.from(
    listed.matchAll(/([^\n\0]+)\n([^\0]*)/g),
    ([, key = "", value = ""]): GitSetting => [key, value.replace(/^~(?=\/)/, () => git.env.HOME ?? "~")],
  ).filter(([key]) => ROUTE.test(key));
  // An empty home has no git config, no saved password and no .netrc.
  const home = mkdtempSync(join(tmpdir(), "tmem-"));
  const env = {
    ...Object.fromEntries(Object.entries(git.env).filter(([name]) => !LOGIN_VARIABLES.test(name))),
    ...{ HOME: home, USERPROFILE: home, XDG_CONFIG_HOME: home },
    ...{ GIT_CONFIG_NOSYSTEM: "1", GIT_CEILING_DIRECTORIES: dirname(home) },
  };
  try {
    return (
      (await runGit(["ls-remote", "--", url, "HEAD"], { env, cwd: home, settings, timeoutMs: TIMEOUT_MS })).code === 0
    );
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** The first of a remote's addresses that anyone can read. Null also when that cannot be told. `cwd` is the clone. */
export async function publicAddress(
  { url, pushUrl, gitSettings = [] }: Address,
  cwd: string,
  env: Env,
): Promise<string | null> {
  if (!findProgram("git", env)) return null;
  const git = { env, cwd, timeoutMs: TIMEOUT_MS };
  const tried = new Set<string | null>([null]);
  for (const address of [url, pushUrl ?? url]) {
    const anonymous = await anonymousUrl(address, git, gitSettings);
    if (anonymous && !tried.has(anonymous) && (await canRead(anonymous, { ...git, settings: gitSettings })))
      return redactUrl(address);
    tried.add(anonymous);
  }
  return null;
}
