import * as fs from "node:fs";
import { join } from "node:path";
import { Refs } from "../git/refs.js";
import { credentialsFor, withoutCredentials } from "./credentials.js";
import { diagnose, failure, progressReporter, staleOrRefused } from "./failures.js";
import { type GitResult, runGit } from "./git-process.js";
import { requireWritable } from "./path-transport.js";
import { outwaitRefLock } from "./ref-lock.js";
import { TRACKING_REFS, type Transport, type TransportOptions } from "./transport.js";
import { parseRemote } from "./url.js";

/** These override whatever the user has set for their code repositories. */
const SETTINGS = [
  // One `..` tree would make the branch unfetchable for good. The guards check what arrives.
  "fetch.fsckObjects=false",
  // Small fetches stay loose, since every pack slows every read.
  "fetch.unpackLimit=100",
  // By default git does not sync loose objects, and after a power cut the store's refs would name empty files.
  "core.fsync=objects",
  "fetch.writeCommitGraph=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "core.logAllRefUpdates=false",
  "protocol.ext.allow=never",
  "push.negotiate=false",
];
const FETCH = ["fetch", "--progress", "--no-tags", "--prune", "--no-recurse-submodules", "--no-write-fetch-head"];
const PUSH = ["push", "--progress", "--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];

/** Fixed text: the password reaches it through the environment, where other users cannot list it. */
const CREDENTIAL_HELPER = `!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$TMEM_GIT_USER" "$TMEM_GIT_PASSWORD"; }; f`;

const SHA1_DIGITS = 40;

const BROKEN_TRACKING_REF =
  /(?:bad object|cannot lock ref|unable to resolve reference|cannot update the ref) '?refs\/remotes\/origin\//;

/** The system's git, for every kind of remote. A fetch or a push is one git command. */
export function gitTransport(options: TransportOptions): Transport {
  const { gitdir, branch, mirror, env } = options;
  const remoteRef = `refs/heads/${branch}`;
  const trackingRef = `${TRACKING_REFS}/${branch}`;
  const refs = new Refs(fs, gitdir);

  async function talk(command: string[], ...refspecs: string[]): Promise<GitResult> {
    const access = accessTo(options);
    const settings = [...SETTINGS, ...access.settings].flatMap((setting) => ["-c", setting]);
    const result = await runGit([...settings, ...command, "--", access.url, ...refspecs], {
      gitdir,
      settings: options.gitSettings,
      env: { ...env, ...access.env },
      interactive: options.interactive,
      timeoutMs: options.timeoutMs,
      watchPack: command === FETCH,
      onStderr: progressReporter(options),
    });
    if (result.timedOut) throw failure("silent", options);
    return result;
  }

  /** Tracking refs only save downloads, so a broken one is dropped and not repaired. */
  function forgetTrackingRefs(): void {
    fs.rmSync(join(gitdir, TRACKING_REFS), { recursive: true, force: true });
    for (const name of refs.list(TRACKING_REFS)) refs.move({ name, from: refs.read(name), to: null });
  }

  return {
    async peek() {
      const { code, stdout, stderr } = await talk(["ls-remote"], remoteRef);
      if (code !== 0) throw failure(diagnose(stderr), options, stderr);
      const listed = String(stdout)
        .split("\n")
        .map((line) => line.split("\t"));
      const [tip = null] = listed.find(([, name]) => name === remoteRef) ?? [];
      if (tip && tip.length !== SHA1_DIGITS) throw failure("sha-256", options);
      return tip;
    },

    async rehearsePush(commit) {
      // To a new branch, since git stops early when it has nothing to send, or is behind.
      const { code, stderr } = await talk([...PUSH, "--dry-run"], `${commit}:${remoteRef}-${commit}`);
      if (code !== 0) throw failure(diagnose(stderr), options, stderr);
      const { path } = parseRemote(options.url, gitdir);
      if (path !== undefined) requireWritable(path);
    },

    async fetch() {
      const others = mirror ? [`+refs/heads/${mirror}/*:${TRACKING_REFS}/${mirror}/*`] : [];
      const download = (more = others) => talk(FETCH, `+${remoteRef}:${trackingRef}`, ...more);
      let result = await download();
      if (result.code !== 0 && BROKEN_TRACKING_REF.test(result.stderr)) {
        forgetTrackingRefs();
        result = await download();
      }
      // Anyone can push such a branch, and one that git cannot store must not stop a sync.
      if (mirror && result.code !== 0 && result.stderr.includes(`${mirror}/`)) result = await download([]);
      if (result.code !== 0 && /^fatal: couldn't find remote ref/im.test(result.stderr)) return null;

      // Git declines a shallow history with only a warning, and leaves the tracking ref where it was.
      const cause = diagnose(result.stderr);
      const tip = result.code === 0 && cause !== "shallow" ? refs.read(trackingRef) : null;
      if (tip === null) throw failure(cause, options, result.stderr);
      return tip;
    },

    async push({ commit, expected }) {
      // The lease is the comparison: a plain push would also succeed on a rewound branch, and bring back purged history.
      const lease = `--force-with-lease=${remoteRef}:${expected ?? ""}`;
      const { code, stdout, stderr } = await talk([...PUSH, lease], `${commit ?? ""}:${remoteRef}`);
      if (code === 0) return "pushed";

      const [, verdict, reason = ""] = /^!\t.*\t\[(rejected|remote rejected)\] \((.*)\)$/m.exec(String(stdout)) ?? [];
      if (verdict === "rejected") return "stale";
      if (verdict === "remote rejected") {
        const { path } = parseRemote(options.url, gitdir);
        if (path !== undefined) await outwaitRefLock(path, remoteRef);
        return staleOrRefused(options, reason, stderr);
      }
      throw failure(diagnose(stderr), options, stderr);
    },
  };
}

/** The URL for git's command line, and what git needs besides to log in there. */
function accessTo(options: TransportOptions): { url: string; settings: string[]; env: Record<string, string> } {
  const credentials = /^https?:\/\//i.test(options.url) ? credentialsFor(options) : undefined;
  if (!credentials?.password) return { url: options.url, settings: [], env: {} };

  // A helper for one origin, unlike a header, does not follow a redirect to another host.
  // The empty value drops the user's own helpers, which would answer first, or save the token to disk.
  const { href, origin } = withoutCredentials(options.url);
  return {
    url: href,
    settings: [`credential.${origin}.helper=`, `credential.${origin}.helper=${CREDENTIAL_HELPER}`],
    env: { TMEM_GIT_USER: credentials.user, TMEM_GIT_PASSWORD: credentials.password },
  };
}
