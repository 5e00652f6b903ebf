// The two lists of commands. yargs prints each command's own page, but it has no groups of commands.
import { badUsage, type TmemError } from "../core/errors.js";
import { type Command, GROUPS, switchFlag, textFlag } from "./command.js";
import { COMMANDS } from "./commands/index.js";

export const GLOBAL_FLAGS = {
  C: textFlag("The workspace (default: TMEM_DIR, or found from here upward)"),
  json: switchFlag("Print one JSON document on stdout"),
  quiet: switchFlag("Print only what needs a person", "q"),
  hosted: switchFlag("Act as a hosted workspace; init and clone remember it"),
};

type Listed = Omit<Command, "run">;

/** yargs runs this one. */
export const COMPLETION: Listed = {
  usage: "completion",
  group: "tools",
  describe: "Print a completion script for bash or zsh",
  examples: [["completion >> ~/.bashrc", "Complete commands and flags with Tab"]],
};

export const COMPLETION_HELP = `${COMPLETION.describe}:\n\n  tmem ${COMPLETION.examples[0]?.[0]}`;

export const nameOf = ({ usage }: Listed): string => usage.split(" ")[0] as string;

/** Each heading with its commands. */
export function commandGroups(): [heading: string, commands: Listed[]][] {
  const listed = [...COMMANDS.filter(({ hidden }) => !hidden), COMPLETION];
  return Object.entries(GROUPS).map(([name, heading]) => [heading, listed.filter(({ group }) => group === name)]);
}

/** It must fit a terminal of 80 columns and 24 lines. */
export const SHORT_HELP = `Sync your team's agent memory through git.

Usage: tmem <command> [options]

  setup       Start or join this repository's memory, and connect your agents
  sync        Send your edits and take in the team's
  status      Show what is unshared, incoming, held or in conflict
  recall      Search the memory
  share       Share a note that is being kept on this machine
  conflicts   List what is in dispute
  resolve     End a conflict
  holds       Confirm or take back a change that looks like an accident
  log         Show who changed what, and through which agent
  ui          Read, edit and review the memory in the browser
  doctor      Find what is wrong, and name the fix

Examples:
  tmem setup                  Once, in your clone of the code
  tmem recall "deploy order"  Find what the team knows about it

For one command: tmem help <command>
For all of them: tmem help --all`;

export function allCommands(): string {
  const groups = commandGroups().map(([heading, commands]) =>
    [`${heading}:`, ...commands.map((command) => `  ${nameOf(command).padEnd(12)}${command.describe}`)].join("\n"),
  );
  return ["Usage: tmem <command> [options]", ...groups].join("\n\n");
}

/** What other tools call a command. yargs suggests by spelling alone, and would offer `fetch` for `search`. */
const OTHER_NAMES: Record<string, string[]> = {
  recall: ["search", "find", "grep", "query"],
  add: ["remember"],
  list: ["ls"],
};

/** The error for a word that means a command without being its name. */
export function otherNameError(word: string): TmemError | undefined {
  const [name] = Object.entries(OTHER_NAMES).find(([, others]) => others.includes(word)) ?? [];
  const command = COMMANDS.find((one) => nameOf(one) === name);
  return command && badUsage(`There is no command ${word}. Did you mean ${name}?`, `Use: tmem ${command.usage}`);
}
