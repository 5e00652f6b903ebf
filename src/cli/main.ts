import yargs, { type Argv } from "yargs";
import { badUsage } from "../core/errors.js";
import { VERSION } from "../core/version.js";
import { shownError } from "../workspace/door-helpers.js";
import { Cli, type GlobalArgs } from "./cli.js";
import type { Command } from "./command.js";
import { COMMANDS } from "./commands/index.js";
import { allCommands, COMPLETION, COMPLETION_HELP, GLOBAL_FLAGS, nameOf, otherNameError, SHORT_HELP } from "./help.js";
import { block } from "./terminal.js";

// yargs drops what follows `--` from the positionals, takes "- a bullet" for flags, and a last "help" for --help.
// No argument can hold a NUL.
const LITERAL = "\0";

function protectLiterals(argv: string[]): string[] {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const isText = (arg: string): boolean => /^-+(\s|$)|^help$/.test(arg);
  return argv.flatMap((arg, i) => (i === end ? [] : i > end || isText(arg) ? LITERAL + arg : arg));
}

function restoreLiterals(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(restoreLiterals);
  return typeof value === "string" && value.startsWith(LITERAL) ? value.slice(1) : value;
}

/** A flag given twice keeps its last value, unless it is a list. */
function readArgs(raw: Record<string, unknown>, { usage, flags = {} }: Command): Record<string, unknown> {
  const entries = Object.entries(raw).map(([key, value]) => [
    key,
    Array.isArray(value) && !flags[key]?.array && !usage.includes(`[${key}..]`) ? value.at(-1) : value,
  ]);
  return Object.fromEntries(entries.map(([key, value]) => [key, restoreLiterals(value)]));
}

function describe(parser: Argv, { positionals = {}, flags = {}, examples, epilogue }: Command): Argv {
  for (const [name, text] of Object.entries(positionals)) parser.positional(name, { type: "string", describe: text });
  for (const [line, text] of examples) parser.example(`tmem ${line}`, text);
  return parser.options(flags).epilogue(epilogue ?? "");
}

/** The command that was named, and for `tmem help <command>` the arguments that mean the same to yargs. */
function readCommand(given: string[]): { word: string | undefined; argv: string[] } {
  const [word, ...rest] = given.filter((arg, i) => !arg.startsWith("-") && given[i - 1] !== "-C");
  if (word !== "help") return { word, argv: given };
  const topic = rest.find((arg) => arg !== "help");
  return { word: topic, argv: [...(topic ? [topic] : given.filter((arg) => arg === "--all")), "--help"] };
}

async function dispatch(
  given: string[],
  run: (command: Command, args: Record<string, unknown>) => Promise<void>,
): Promise<void> {
  const { word, argv: asked } = readCommand(given);
  const name = [...COMMANDS, COMPLETION].map(nameOf).find((known) => known === word);
  const isHelp = (arg: string): boolean => arg === "--help" || arg === "-h";
  const isOverview = word === undefined && asked.some(isHelp);
  if (isOverview && !asked.includes("--all")) return console.log(SHORT_HELP);
  // yargs would print the script itself.
  if (name === nameOf(COMPLETION) && asked.some(isHelp)) return console.log(COMPLETION_HELP);
  const isCompleting = asked.includes("--get-yargs-completions");
  const isUnknown = word !== undefined && !name && !isCompleting;
  const misnamed = isUnknown && otherNameError(word);
  if (misnamed) throw misnamed;
  // There is no page for a command that does not exist, and without --help yargs names the nearest.
  const argv = isUnknown ? asked.filter((arg) => !isHelp(arg)) : asked;
  const parser = yargs(protectLiterals(argv))
    .scriptName("tmem")
    .usage("")
    .detectLocale(false)
    .parserConfiguration({
      "parse-numbers": false,
      "parse-positional-numbers": false,
      "dot-notation": false,
      // A list of paths goes on to the next flag. Other lists repeat their flag, since a positional may follow.
      "greedy-arrays": argv.includes("--only"),
    })
    .options(GLOBAL_FLAGS)
    .version(VERSION)
    .alias("h", "help")
    .group([...Object.keys(GLOBAL_FLAGS), "help", "version"], "Global options:")
    // yargs lays out a page of help on every run, and wrapping it is the slow part.
    .wrap(argv.some(isHelp) ? Math.min(process.stdout.columns || 100, 100) : null)
    .strict()
    .recommendCommands()
    .demandCommand(1, "Name a command.")
    .exitProcess(false)
    .fail((message, error) => {
      if (error && error.name !== "YError") throw error;
      throw badUsage((message ?? error.message).replaceAll(LITERAL, ""), `See: tmem ${name ? `${name} ` : ""}--help`);
    });
  if (isOverview) return console.log(`${allCommands()}\n\n${(await parser.getHelp()).trim()}`);
  for (const command of COMMANDS.filter((one) => !name || nameOf(one) === name || isCompleting)) {
    parser.command({
      command: command.usage,
      describe: command.hidden ? false : command.describe,
      builder: (sub) => describe(sub, command),
      handler: (args) => run(command, readArgs(args, command)),
    });
  }
  await parser.completion(COMPLETION.usage, COMPLETION.describe).parseAsync();
}

function reportFailure(thrown: unknown, cli: Cli): number {
  const { code, message, hint, exitCode } = shownError(thrown);
  if (cli.json) cli.print({ error: { code, message, hint } }, () => []);
  else cli.say(`${cli.errorStyle.red("error:")} ${block(message)}\n${cli.errorStyle.dim("hint:")} ${block(hint)}`);
  if (process.env.TMEM_DEBUG) console.error(thrown);
  return exitCode;
}

export async function main(argv: string[]): Promise<void> {
  // A reader that has seen enough, as `head` has, is no error.
  process.stdout.on("error", () => process.exit());
  // Going through exit stops git too. A command that wants to finish first adds a listener of its own.
  for (const [signal, code] of [
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ] as const) {
    process.on(signal, () => process.listenerCount(signal) === 1 && process.exit(code));
  }
  let cli = new Cli({ json: argv.includes("--json") });
  try {
    await dispatch(argv, async (command, args) => {
      cli = new Cli(args as GlobalArgs);
      process.exitCode = await command.run(args, cli);
    });
  } catch (error) {
    process.exitCode = reportFailure(error, cli);
  }
  cli.clearProgress();
}
