import { count } from "../../core/words.js";
import { command, textFlag } from "../command.js";

export const GC = command({
  usage: "gc",
  group: "tools",
  describe: "Pack the store and clear old set-aside files; it also runs by itself when due",
  flags: { erase: textFlag("Erase the past texts of this note or folder from the history of what stays home") },
  examples: [
    ["gc", "Make .tmem as small as it can be"],
    ["gc --erase me.md", "After you have deleted that personal note: leave no copy"],
  ],
  async run({ erase }, cli) {
    const workspace = await cli.workspace();
    const result = await workspace.gc({ erase: erase === undefined ? erase : cli.entryPath(workspace, erase) });
    if (result.erased !== undefined) return cli.done(result, `Erased ${count(result.erased, "version")}.`);
    const line = `Packed ${count(result.packed, "object")}, and cleared ${count(result.cleared, "set-aside file")}.`;
    return cli.done(result, line);
  },
});
