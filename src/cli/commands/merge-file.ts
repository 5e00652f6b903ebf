import * as fs from "node:fs";
import { textOf } from "../../core/encoding.js";
import { writeAtomically } from "../../core/files.js";
import { count } from "../../core/words.js";
import { loadTextMerge } from "../../workspace/door-helpers.js";
import { command, switchFlag, textFlag } from "../command.js";
import { readInput } from "../input.js";
import { block, inline } from "../terminal.js";

export const MERGE_FILE = command({
  usage: "merge-file <ours> <base> <theirs>",
  group: "tools",
  describe: "Merge three Markdown files, as git merge-file would be called",
  positionals: { ours: "One side; the result replaces it", base: "What both started from", theirs: "The other side" },
  flags: {
    stdout: switchFlag("Print the result, and change no file", "p"),
    L: { ...textFlag("A label for the markers: up to three, in the order of the files"), array: true },
  },
  examples: [["merge-file -p mine.md base.md theirs.md", "Exits 1, with markers, on a conflict"]],
  async run({ ours, base, theirs, stdout, L: given = [] }, cli) {
    const { markedBytes, mergeBytes } = await loadTextMerge();
    const result = mergeBytes({
      ours: await readInput(ours),
      base: await readInput(base),
      theirs: await readInput(theirs),
    });
    const labels = { ours: given[0] ?? ours, base: given[1] ?? base, theirs: given[2] ?? theirs };
    const bytes = result.clean ? result.bytes : markedBytes(result, labels).bytes;
    const text = textOf(bytes);
    const conflicts = result.chunks.filter(({ kind }) => kind === "disputed").length;

    if (result.reason) cli.warn([{ message: `${ours} cannot be merged in its encoding: ${result.reason}.` }]);
    if (!stdout) writeAtomically(fs, fs.realpathSync(ours), bytes, { mode: fs.statSync(ours).mode & 0o777 });
    if (cli.json) cli.print({ clean: result.clean, conflicts, ...(stdout && { text }) }, () => []);
    else if (stdout) cli.write(process.stdout.isTTY ? block(text) : bytes);
    else if (!result.clean && !cli.args.quiet)
      cli.say(`${inline(ours)} has ${count(conflicts, "conflict")}, between markers.`);
    return result.clean ? 0 : 1;
  },
});
