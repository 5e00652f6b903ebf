import { badUsage } from "../../core/errors.js";
import { CLIENT_NAMES } from "../../setup/clients/names.js";
import { GIT_HOOKS, type GitHook, isGitHook, SESSION_EVENTS } from "../../setup/hooks/events.js";
import { command, switchFlag, textFlag } from "../command.js";

const SETUP_FLAGS = {
  "dry-run": switchFlag("Show what would change, and change nothing"),
  project: textFlag("The code repository (default: the one around the workspace, or this one)"),
};

function oneOf<T extends string>(typed: string, choices: readonly T[], what: string): T {
  const choice = choices.find((word) => word === typed);
  if (choice) return choice;
  throw badUsage(`There is no ${what} "${typed}".`, `Choose one of: ${choices.join(", ")}`);
}

function milliseconds(flag: string, typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  if (Number(typed) >= 0.01 && Number(typed) <= 86_400) return Number(typed) * 1000;
  throw badUsage(`--${flag} takes seconds, from 0.01 to 86400.`, `For example: tmem watch --${flag} 5`);
}

const hooks = command({
  usage: "hooks <action>",
  group: "start",
  describe: "Have git pull, check and sync the memory as you work on code",
  positionals: { action: "install, uninstall or status" },
  flags: { ...SETUP_FLAGS, server: textFlag("A bare repository: have it refuse bad pushes to tmem's branches") },
  examples: [
    ["hooks install", "Pull after a merge or checkout, check before a commit, sync before a push"],
    ["hooks install --server /srv/git/app.git", "Run the guards on the git server"],
    ["hooks uninstall", "Put the hooks back as they were"],
  ],
  async run({ action, project, server, "dry-run": dryRun }, cli) {
    const chosen = oneOf(action, ["install", "uninstall", "status"], "action");
    if (server !== undefined) return (await import("../setup.js")).runServerHook(chosen, server, { dryRun }, cli);
    return (await import("../setup.js")).runHooks(chosen, { project, dryRun }, cli);
  },
});

const setup = command({
  usage: "setup [client..]",
  group: "start",
  describe: "Start or join this repository's memory, and connect your agents to it",
  positionals: { client: `${CLIENT_NAMES.join(", ")} (default: those that are found), or merge-driver` },
  flags: {
    yes: switchFlag("Take the safe defaults without asking", "y"),
    remote: textFlag(
      "The git repository that keeps the memory, or that it moves to (default: as .tmem.json says, or origin)",
    ),
    public: switchFlag("Agree to a remote that anyone can read"),
    also: { ...textFlag("NAME=URL: read another memory too, as @NAME/<path>. NAME= drops it"), array: true as const },
    scope: textFlag("Which memory (default: main)"),
    import: textFlag("Copy a folder of notes into the team's memory"),
    remove: switchFlag("Undo this clone's setup, or take the named clients out of the project's files"),
    ...SETUP_FLAGS,
  },
  examples: [
    ["setup", "In a code repository, for the first person and each teammate"],
    ["setup --remote <url>", "Keep the memory in another repository, or move it there"],
    ["setup --also org=<url>", "Add what holds for all of an organisation's repositories"],
    ["setup cursor", "Connect one more client"],
    ["setup --import memory-bank", "Move a tracked folder into the memory"],
    ["setup merge-driver", "Let git merge CLAUDE.md and AGENTS.md with fewer conflicts"],
    ["setup --remove", "Leave, keeping your notes"],
  ],
  async run({ client = [], "dry-run": dryRun, ...options }, cli) {
    const targets = [...new Set(client)].map((name) =>
      oneOf(name, [...CLIENT_NAMES, "merge-driver"] as const, "client"),
    );
    return (await import("../setup.js")).runSetup(targets, { ...options, dryRun }, cli);
  },
});

const watch = command({
  usage: "watch",
  group: "start",
  describe: "Sync shortly after each edit, and poll the remote, until stopped",
  flags: {
    debounce: textFlag("Seconds without an edit before a sync (default: 2)"),
    poll: textFlag("Seconds between looks at the remote (default: 30)"),
  },
  examples: [["watch --json", "Print one report per line"]],
  async run({ debounce, poll }, cli) {
    const timing = { debounceMs: milliseconds("debounce", debounce), pollMs: milliseconds("poll", poll) };
    return (await import("../watch.js")).runWatch(timing, cli);
  },
});

const hook = command({
  usage: "hook <event>",
  group: "start",
  describe: "What an installed hook runs",
  hidden: true,
  flags: {
    client: textFlag("Whose format a session's hook answers in (default: claude-code)"),
    user: switchFlag("The hook is in the user's settings, and not the project's"),
  },
  examples: [["hook pre-push", "Do what git's pre-push hook does"]],
  async run({ event, client = "claude-code", user = false }, cli) {
    if (event === "pre-receive") return (await import("../receive.js")).runPreReceive(cli);
    if (event === "background" || event === "last-sync")
      return (await import("../session-hook.js")).runBackground(event, cli);
    const chosen = oneOf(event, [...(Object.keys(GIT_HOOKS) as GitHook[]), ...SESSION_EVENTS], "event");
    if (isGitHook(chosen)) return (await import("../hook.js")).runGitHook(chosen, cli);
    const installation = { client: oneOf(client, CLIENT_NAMES, "client"), isUsers: user };
    return (await import("../session-hook.js")).runSessionHook(chosen, installation, cli);
  },
});

export const AUTOMATION = [setup, hooks, watch, hook];
