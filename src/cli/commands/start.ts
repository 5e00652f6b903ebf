import { resolve } from "node:path";
import { redactUrl } from "../../workspace/door-helpers.js";
import { Workspace } from "../../workspace/workspace.js";
import type { Cli } from "../cli.js";
import { command, EXPECT_SCOPE_FLAG, EXPECT_SIGNER_FLAG, switchFlag, textFlag } from "../command.js";
import { inline } from "../terminal.js";

const SCOPE_FLAG = { scope: textFlag("Which memory: it lives on the branch tmem/<scope> (default: main)") };

/** With `-C`, a folder is named from there, as in git. `TMEM_DIR` is only a default. */
function folderFor(cli: Cli, dir: string | undefined, fallback: string): string {
  return dir === undefined ? (cli.namedDir ?? fallback) : resolve(cli.args.C ?? "", dir);
}

const init = command({
  usage: "init [dir]",
  group: "start",
  describe: "Make a workspace of a folder, keeping its files",
  positionals: { dir: "The folder (default: this one)" },
  flags: { remote: textFlag("A git repository to sync through: a path or a URL"), ...SCOPE_FLAG },
  examples: [
    ["init memory --remote git@example.com:team/app.git", "Share ./memory on a branch of the code repository"],
  ],
  async run({ dir, remote, scope }, cli) {
    const { workspace, report } = await Workspace.init(folderFor(cli, dir, "."), { ...cli.options, remote, scope });
    const next = remote ? "To share it: tmem sync" : "To record it: tmem commit. To share it: tmem config remote <url>";
    cli.warn(report.warnings);
    return cli.done(report, `${inline(workspace.dir)} is a workspace. ${next}`);
  },
});

const clone = command({
  usage: "clone <url> [dir]",
  group: "start",
  describe: "Join a team's memory, in a new folder or one that has files",
  positionals: { url: "The git repository: a path or a URL", dir: "The folder (default: named after the repository)" },
  flags: {
    ...SCOPE_FLAG,
    ...EXPECT_SCOPE_FLAG,
    ...EXPECT_SIGNER_FLAG,
    "allow-deletes": switchFlag("Apply held deletions, expiries and cuts"),
  },
  examples: [
    ["clone git@example.com:team/app.git memory", "Join, in ./memory"],
    ["clone <url> memory --hosted --expect-scope <id>", "For a CI agent"],
  ],
  async run(
    { url, dir, scope, "expect-scope": expectScope, "expect-signer": expectSigner, "allow-deletes": allowDeletes },
    cli,
  ) {
    const name = /([^/\\:]+?)(?:[/\\]?\.git)?[/\\]*$/.exec(redactUrl(url))?.[1] ?? "";
    const folder = folderFor(cli, dir, /^\.*$/.test(name) ? "memory" : name);
    const { report } = await Workspace.clone(url, folder, {
      ...cli.options,
      scope,
      expectScope,
      expectSigner,
      allowDeletes,
    });
    return cli.report(report, "pull");
  },
});

export const START = [init, clone];
