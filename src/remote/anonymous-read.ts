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

/** Where the web server of an ssh host may be. Asking ssh what a name in its config stands for makes no connection. */
function webHosts(name: string, env: Env): string[] {
  const ssh = findProgram("ssh", env);
  const options = { env, encoding: "utf8", timeout: TIMEOUT_MS, windowsHide: true } as const;
  const listed = ssh && spawnSync(ssh, ["-G", "--", name], options).stdout;
  const real = /^hostname (\S+)$/m.exec(listed || "")?.[1] ?? name;
  // Hosts offer ssh on port 443 under names such as ssh.github.com. A name without a dot is only the config's.
  const hosts = [...(name.includes(".") ? [name] : []), real].map((host) => host.replace(/^(alt)?ssh\.(?=.+\.)/, ""));
  return hosts.map((host) => (host.includes(":") ? `[${host}]` : host));
}

/** None for a folder, whose readers only its owner knows. */
async function anonymousUrls(address: string, git: GitOptions, ownSettings: GitSetting[]): Promise<string[]> {
  const rewritten = async (url: string, settings?: GitSetting[]): Promise<string> =>
    (await runGit(["ls-remote", "--get-url", "--", url], { ...git, settings })).stdout.toString().trim() || url;
  const url = await rewritten(redactUrl(address), ownSettings);
  const { kind } = parseRemote(url, git.cwd ?? ".");
  if (kind !== "ssh") return kind === "path" ? [] : [redactUrl(url)];
  const { host, path } = hostAndPath(url);
  const overHttps = async (webHost: string): Promise<string> => {
    const again = await rewritten(`https://${webHost}/${path}`);
    // Many people have git turn HTTPS back into ssh, which would log in.
    return /^https?:/.test(again) ? redactUrl(again) : `https://${webHost}/${path}`;
  };
  return Promise.all([...new Set(webHosts(host, git.env))].map(overHttps));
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
  const tried = new Set<string>();
  for (const address of new Set([url, pushUrl ?? url])) {
    for (const anonymous of await anonymousUrls(address, git, gitSettings)) {
      if (!tried.has(anonymous) && (await canRead(anonymous, { ...git, settings: gitSettings })))
        return redactUrl(address);
      tried.add(anonymous);
    }
  }
  return null;
}
