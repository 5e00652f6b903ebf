import { badUsage } from "../../core/errors.js";
import { Settings } from "../../core/requests.generated.js";
import type { SettingValue } from "../../core/types.generated.js";
import { command, switchFlag } from "../command.js";
import { inline } from "../terminal.js";

const ROWS = Object.entries(Settings.properties).flatMap(([key, { description }]) =>
  description ? `  ${key}`.padEnd(22) + description.slice(0, -1) : [],
);

const SETTINGS = `Settings of this workspace:
${ROWS.join("\n")}

Team policy, shared by the next push:
  limits.entryBytes, limits.depth, limits.entries
  share.default       The share.mode of every workspace that sets none
  commit.prefix       What each commit's message starts with (in a code repository: [skip ci])

Fixed:
  scope, scope.id`;

function format(value: SettingValue): string {
  return inline(Array.isArray(value) ? value.join(",") : String(value ?? ""));
}

export const CONFIG = command({
  usage: "config [key] [value]",
  group: "start",
  describe: "List, read or change settings",
  positionals: { key: "The setting", value: "Its new value" },
  flags: { unset: switchFlag("Put the setting back to its default") },
  examples: [
    ["config remote git@example.com:team/app.git", "Set the remote"],
    ["config scope.id", "Print the id for --expect-scope"],
  ],
  epilogue: SETTINGS,
  async run({ key, value, unset }, cli) {
    if (unset && (key === undefined || value !== undefined))
      throw badUsage("--unset takes a setting and no value.", "tmem config --unset <key>");
    const workspace = await cli.workspace();
    if (key === undefined) {
      const settings = await workspace.settings();
      return cli.print({ settings }, () =>
        Object.entries(settings).map(([name, current]) => `${name.padEnd(20)}${format(current)}`.trimEnd()),
      );
    }
    const changes = unset || value !== undefined;
    if (changes) await workspace.setSetting(key, value ?? null);
    const current = await workspace.getSetting(key);
    if (changes && key === "share.default" && current === "propose")
      return cli.done(
        { key, value: current },
        "After your next tmem sync, teammates propose. This workspace goes on pushing, and reviews.",
      );
    return cli.print({ key, value: current }, () => (changes ? [] : [format(current)]));
  },
});
