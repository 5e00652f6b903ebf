import { badUsage } from "../../core/errors.js";
import type { Workspace } from "../../workspace/workspace.js";
import type { Cli } from "../cli.js";
import { command, MESSAGE_FLAG, switchFlag, textFlag } from "../command.js";
import { readInput } from "../input.js";

/** An id stays as it is, even when typed in a subfolder. */
function targetOf(cli: Cli, workspace: Workspace, typed: string): string {
  return /^[0-9a-f]+$/.test(typed) ? typed : cli.entryPath(workspace, typed);
}

const conflicts = command({
  usage: "conflicts [id]",
  group: "everyday",
  describe: "List open conflicts and contradictions, or show one with a word diff",
  positionals: { id: "A conflict's id or path" },
  examples: [["conflicts auth.md", "What did each side change?"]],
  async run({ id }, cli) {
    const workspace = await cli.workspace();
    const list = await workspace.conflicts(id && targetOf(cli, workspace, id), { contradictions: true });
    const { formatConflict, formatConflictList } = await import("../print/conflicts.js");
    return cli.print(list, () =>
      id ? list.conflicts.flatMap((one) => formatConflict(one, cli.style)) : formatConflictList(list, cli.style),
    );
  },
});

const resolve = command({
  usage: "resolve [target]",
  group: "everyday",
  describe: "End a conflict with a commit",
  positionals: { target: "A conflict's id or path; on a terminal, leave it out to go through them all" },
  flags: {
    ours: switchFlag("Take the disputed lines from the conflict's owner"),
    theirs: switchFlag("Take the disputed lines from the shared version"),
    both: switchFlag("Keep the disputed lines of both, or both sides of a contradiction"),
    file: textFlag("Take the whole text from a file, or - for stdin"),
    edit: switchFlag("Edit both versions together in $VISUAL or $EDITOR"),
    ...MESSAGE_FLAG,
  },
  examples: [
    ["resolve auth.md", "On a terminal: see both sides, and choose"],
    ["resolve auth.md --theirs", "Their side of the dispute, and both sides' other edits"],
  ],
  async run({ target: typed, file, edit, message, ...flags }, cli) {
    const sides = (["ours", "theirs", "both"] as const).filter((side) => flags[side]);
    const choices = sides.length + Number(file !== undefined) + Number(edit === true);
    const isGuided = choices === 0 && cli.canPrompt && !cli.json;
    if (!isGuided && (choices !== 1 || typed === undefined)) {
      throw badUsage(
        choices === 0 && !cli.json
          ? "There is no terminal to ask on, so name the conflict and a way to end it, such as --ours or --theirs."
          : "Name one conflict and one way to end it.",
        "tmem resolve <id or path> --ours | --theirs | --both | --file <file> | --edit",
      );
    }
    const workspace = await cli.workspace();
    const target = typed && targetOf(cli, workspace, typed);
    const [take] = sides;
    if (target && (take || file !== undefined)) {
      const resolution = take ? { take } : { content: await readInput(file as string) };
      return cli.report(await workspace.resolve(target, { ...resolution, message }), "resolve");
    }
    const { guide, resolveInEditor } = await import("../guided.js");
    return target && edit
      ? cli.report(await resolveInEditor(workspace, target, message), "resolve")
      : guide(cli, workspace, target, message);
  },
});

const allow = command({
  usage: "allow <path>",
  group: "safety",
  describe: "Accept an entry's secret findings as false alarms, for the whole team",
  positionals: { path: "The entry" },
  examples: [["allow testing.md", "The token in it is a made-up example"]],
  async run({ path }, cli) {
    const workspace = await cli.workspace();
    return cli.report(await workspace.allow(cli.entryPath(workspace, path)), "commit");
  },
});

export const CONFLICTS = [conflicts, resolve, allow];
