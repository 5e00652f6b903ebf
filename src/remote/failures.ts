import { type ErrorCode, TmemError } from "../core/errors.js";
import { shellWord, truncated } from "../core/words.js";
import { scrubber } from "./credentials.js";
import type { TransportOptions } from "./transport.js";
import { redactUrl } from "./url.js";

type Context = Pick<TransportOptions, "url" | "env" | "branch" | "timeoutMs" | "gitdir" | "withoutToken">;

interface Wording {
  code: ErrorCode;
  message: string;
  hint: string;
}

/** As opposed to a proposal's. */
const MEMORY_BRANCH = /^tmem\/[^/]+$/;

const ELSEWHERE = "Or keep the memory in another repository: tmem setup --remote <url>";

const WORDING = {
  "not-found": ({ url }) => ({
    code: "remote-not-found",
    message: `There is no git repository at ${url}`,
    hint: "Check the address, or create the repository (git init --bare). A private one also looks missing until you have access.",
  }),
  "http-auth": ({ url, withoutToken }) => ({
    code: "remote-auth",
    message: `Authentication failed for ${url}`,
    hint: withoutToken
      ? `Only .tmem.json names that host, so it does not get TMEM_TOKEN. If you trust it: tmem setup --remote ${shellWord(url)}`
      : "Set TMEM_TOKEN to a token (or user:token) with access to the repository, or update git's saved password.",
  }),
  "ssh-auth": ({ url }) => ({
    code: "remote-auth",
    message: `Authentication failed for ${url}`,
    hint: "Check that your ssh key is loaded (ssh-add -l) and has access to the repository.",
  }),
  "host-key": ({ url }) => ({
    code: "remote-auth",
    message: `ssh could not verify the host of ${url}`,
    hint: "Connect once with ssh, and compare the host key with the one that the host publishes.",
  }),
  certificate: ({ url }) => ({
    code: "remote-unreachable",
    message: `Could not make a trusted connection to ${url}`,
    hint: "If the host has a private certificate authority, name it in http.sslCAInfo (without git: NODE_EXTRA_CA_CERTS).",
  }),
  unreachable: ({ url }) => ({
    code: "remote-unreachable",
    message: `Could not reach ${url}`,
    hint: "Check the address and your connection, then try again. Your local commits are kept.",
  }),
  silent: ({ url, timeoutMs }) => ({
    code: "remote-unreachable",
    message: `${url} sent nothing for ${timeoutMs / 1000} s`,
    hint: "Check your connection, then try again. Your local commits are kept.",
  }),
  refused: ({ url, branch }) => ({
    code: "remote-refused",
    message: `${url} refused the request`,
    hint: `Ask whoever runs the repository to let you read and push ${branch}. Your local commits are kept.`,
  }),
  "branch-refused": ({ url, branch }) => ({
    code: "remote-refused",
    message: `${url} refused the request`,
    hint: MEMORY_BRANCH.test(branch)
      ? `Your local commits are kept. Send them for review on another branch: tmem push --propose [branch]. Or ask whoever runs the repository to let you push ${branch}. ${ELSEWHERE}`
      : `Your local commits are kept. Name a branch that you may push, in place of ${branch}: tmem push --propose <branch>`,
  }),
  "message-rule": ({ url }) => ({
    code: "remote-refused",
    message: `${url} has a rule for commit messages that the memory's do not meet`,
    hint: `Your local commits are kept. Start each message as the rule wants, as in: tmem config commit.prefix "chore: [skip ci]", then tmem sync. ${ELSEWHERE}`,
  }),
  "signature-rule": ({ url }) => ({
    code: "remote-refused",
    message: `${url} takes only commits with a signature that it can verify`,
    hint: `Your local commits are kept. tmem signs with SSH keys, and not with OpenPGP or X.509. Add an SSH key to your account there as a signing key, and run: tmem config signing.key <file>, then tmem sync. ${ELSEWHERE}`,
  }),
  "name-taken": ({ url, branch }) => ({
    code: "remote-refused",
    message: `${url} has a branch named ${branch.split("/")[0]}, and git cannot keep ${branch} beside it`,
    hint: `Your local commits are kept. Rename or delete that branch there, then run: tmem sync. ${ELSEWHERE}`,
  }),
  "sha-256": ({ url }) => ({
    code: "remote-refused",
    message: `${url} is a SHA-256 repository, and tmem works only with SHA-1`,
    hint: "Keep the memory in another one (git init --bare --object-format=sha1), and name it with --remote or tmem config remote <url>.",
  }),
  "push-option": ({ url, gitdir }) => ({
    code: "remote-refused",
    message: `${url} does not take the push options that git's push.pushOption sets`,
    hint: `Remove that setting, or clear it for this workspace alone: git --git-dir ${shellWord(gitdir)} config push.pushOption ""`,
  }),
  "checked-out": ({ url, branch }) => ({
    code: "remote-refused",
    message: `${url} has ${branch} checked out, so git will not move it`,
    hint: "In that repository, switch to another branch, or run: git config receive.denyCurrentBranch updateInstead",
  }),
  "other-owner": ({ url }) => ({
    code: "remote-refused",
    message: `Git does not trust ${url}, which belongs to another user`,
    hint: "If you trust its owner, add the folder with: git config --global --add safe.directory <folder>",
  }),
  shallow: ({ url }) => ({
    code: "remote-refused",
    message: `${url} is a shallow clone, with only part of the history`,
    hint: "Use the repository that it was cloned from, or run there: git fetch --unshallow",
  }),
  "damaged-store": () => ({
    code: "damaged-store",
    message: "The store is missing history that it needs",
    hint: "Move .tmem aside and run tmem clone in the same folder. Your files are kept.",
  }),
  unwritable: () => ({
    code: "unwritable",
    message: "Could not write to the store",
    hint: "Check the free space and the permissions of .tmem, then try again.",
  }),
} satisfies Record<string, (context: Context) => Wording>;

export type Cause = keyof typeof WORDING;

const MAX_DETAIL = 600;

/** `detail` is what git or the server said. No `cause` is attached, since it could hold a credential. */
export function failure(cause: Cause, context: Context, detail = ""): TmemError {
  const { code, message, hint } = WORDING[cause]({ ...context, url: redactUrl(context.url) });
  const lines = linesOf(scrubber(context)(detail)).filter((line) => !NOISE.test(line));
  const said = [...new Set(lines.map((line) => line.replace(/^(?:(?:remote|fatal|error): )+/, "")))].join("; ");
  const shown = truncated(said, MAX_DETAIL);
  return new TmemError(code, shown ? `${message}: ${shown.replace(/(?<![.!?…])$/, ".")}` : `${message}.`, { hint });
}

const PROGRESS = /^(?:remote: )?(?:(?:\w+ objects|Resolving deltas|Checking connectivity): +\d|Total \d|Delta comp)/;
const NOISE = new RegExp(
  `${PROGRESS.source}|^remote:$|^(?:hint:|To |From |Please make sure|and the repository exists|Warning: Permanently added)|failed to push some refs|Could not read from remote repository`,
);

function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Turns a stream of git's messages into calls of `onProgress`, one for the latest whole progress line. */
export function progressReporter(options: TransportOptions): (chunk: string) => void {
  const { onProgress } = options;
  if (!onProgress) return () => {};
  const scrub = scrubber(options);
  let partial = "";
  return (chunk) => {
    const lines = (partial + chunk).split(/[\r\n]/);
    partial = (lines.pop() ?? "").slice(0, MAX_DETAIL);
    const latest = lines.findLast((line) => PROGRESS.test(line));
    if (latest) onProgress(scrub(latest.replace(/^remote: /, "")).trim());
  };
}

/** Git gives no codes, only words, which LC_ALL=C keeps in English. The first match wins. */
const SYMPTOMS: readonly [Cause, RegExp][] = [
  ["host-key", /Host key verification failed|REMOTE HOST IDENTIFICATION HAS CHANGED/],
  ["ssh-auth", /Permission denied \(|Permission denied, please try again|Too many authentication failures/],
  ["http-auth", /Authentication failed|could not read (?:Username|Password)|returned error: 40[17]|Access denied/],
  ["other-owner", /dubious ownership|unsafe repository/],
  ["sha-256", /mismatched algorithms|does not support this (?:repository's hash )?algorithm/],
  ["push-option", /does not support (?:push options|'push-option')|push options must not/],
  ["shallow", /shallow roots are not allowed/],
  [
    "not-found",
    /not appear to be a git repository|repository (?:'.*' )?(?:not found|does not exist|not exported)|could not be found|returned error: (?:404|410)|is this a git repository/i,
  ],
  ["certificate", /SSL certificate|certificate verif|SSL: /],
  [
    "refused",
    /returned error: 4(?!08|29)|HTTP 4(?!08|29)|Permission to .* denied|not allowed|read.only (?!file)|receiving end does not support|^remote error|fatal: remote error/im,
  ],
  [
    "damaged-store",
    /^(?:fatal|error): (?:bad (?:tree )?object|not a git repository|loose object|object file|unable to read)/m,
  ],
  [
    "unwritable",
    /^(?:fatal|error): .*(?:No space left|Read-only file system|insufficient permission|(?:create|lock).*Permission denied)/m,
  ],
];

/** Why git failed, from what it printed. */
export function diagnose(stderr: string): Cause {
  return SYMPTOMS.find(([, symptom]) => symptom.test(stderr))?.[0] ?? "unreachable";
}

/** How git, old and new, words a ref that moved or was locked while our push was on its way. */
const LOST_RACE =
  /but expected|\.lock': File exists|reference already exists|reference does not exist|unable to resolve reference|incorrect old value/;

/** What git and the hosts say of a push that breaks a rule. The first match wins. */
const RULES: readonly [Cause, RegExp][] = [
  ["name-taken", /exists; cannot create|directory file conflict|refname conflict/],
  // tmem's own hook on a server speaks of a trusted key, which a proposal does not need.
  ["signature-rule", /^(?!.*trusted key).*(?:\b(?:un)?signed\b(?!-off)|\bsignatures?\b|unverified commit)/im],
  ["message-rule", /commit[ -]messages?\b|\bmessage (?:must|does not|doesn't)|commitlint|conventional commit/i],
];

/** A server's "no" to a push is either a lost race, which is worth a retry, or a refusal, which is thrown. */
export function staleOrRefused(context: Context, reason: string, messages: string): "stale" {
  const said = `${messages}\n${reason}`;
  const rule = RULES.find(([, words]) => words.test(said))?.[0];
  if (rule) throw failure(rule, context, said);
  if (!/hook declined/.test(reason) && LOST_RACE.test(said)) return "stale";
  if (/currently checked out/.test(reason)) throw failure("checked-out", context);
  throw failure("branch-refused", context, said);
}
