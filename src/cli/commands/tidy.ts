import { command, switchFlag, textFlag } from "../command.js";
import { formatTidy } from "../print/tidy.js";

export const TIDY = command({
  usage: "tidy",
  group: "safety",
  describe: "Make the repairs that are certain, and list what needs judgement",
  flags: {
    "dry-run": switchFlag("Show every repair, and change nothing"),
    "max-tokens": textFlag("A budget for the list, at three bytes a token (default 2000)"),
  },
  examples: [
    ["tidy --dry-run", "Which links, paths and index lines would change?"],
    ["tidy && tmem sync", "Repair them in one commit, and share it"],
  ],
  async run({ "dry-run": dryRun, "max-tokens": budget }, cli) {
    const maxTokens = budget === undefined ? undefined : Number(budget);
    const result = await (await cli.workspace()).tidy({ dryRun, maxTokens });
    cli.warn(result.warnings);
    return cli.done(result, formatTidy(result, cli.style), result.findings.length > 0);
  },
});
