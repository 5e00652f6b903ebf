export const GIT_HOOKS = {
  "post-merge": "pulls memory",
  "post-checkout": "pulls memory",
  "pre-commit": "checks memory for secrets",
  "pre-push": "syncs memory",
} as const;

export type GitHook = keyof typeof GIT_HOOKS;

export const isGitHook = (event: string): event is GitHook => Object.hasOwn(GIT_HOOKS, event);

export const SESSION_EVENTS = ["session-start", "subagent-start", "subagent-stop", "prompt", "session-stop"] as const;

export type SessionEvent = (typeof SESSION_EVENTS)[number];

/** The one exit code of `tmem hook` that stops git. Neither a crash of Node nor a missing program exits with it. */
export const STOP_GIT = 65;
