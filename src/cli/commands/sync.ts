import type { InferredOptionTypes } from "yargs";
import { badUsage } from "../../core/errors.js";
import type { Report } from "../../core/types.generated.js";
import type { PullOptions, Workspace } from "../../index.js";
import type { Cli } from "../cli.js";
import { command, EXPECT_SCOPE_FLAG, EXPECT_SIGNER_FLAG, MESSAGE_FLAG, switchFlag, textFlag } from "../command.js";
import { formatDiff } from "../print/patch.js";
import { formatProposal, formatProposals } from "../print/proposals.js";

const COMMIT_FLAGS = {
  ...MESSAGE_FLAG,
  "allow-deletes": switchFlag("Confirm the held deletions, expiries, cuts and older versions"),
};
const PULL_FLAGS = {
  ...COMMIT_FLAGS,
  ...EXPECT_SCOPE_FLAG,
  ...EXPECT_SIGNER_FLAG,
  "accept-rewrite": switchFlag("Join a remote whose history was rewritten, keeping your files"),
};

const CHOICE_FLAGS = {
  only: { type: "string", array: true, describe: "Only these entries or folders of the proposal" },
  at: textFlag("The proposal as it was at this commit, which you read"),
} as const;

function optionsOf(args: Partial<InferredOptionTypes<typeof PULL_FLAGS>>): PullOptions {
  const { message, "allow-deletes": allowDeletes, "expect-scope": expectScope, "accept-rewrite": acceptRewrite } = args;
  return { message, allowDeletes, expectScope, expectSigner: args["expect-signer"], acceptRewrite };
}

/** A lead who syncs must not read "Up to date" while a proposal waits. */
async function withProposals(cli: Cli, run: (workspace: Workspace) => Promise<Report>): Promise<Report> {
  const workspace = await cli.workspace();
  const report = await run(workspace);
  if (cli.json || cli.args.quiet) return report;
  const { proposals: all } = await workspace.proposals({ fetch: false });
  return { ...report, proposals: all.filter(({ mine }) => !mine) };
}

const status = command({
  usage: "status",
  group: "everyday",
  describe: "Show what is uncommitted, unshared, incoming, held or in conflict",
  examples: [["fetch && tmem status", "Include what teammates have pushed"]],
  run: async (_, cli) => cli.report(await (await cli.workspace()).status(), "status"),
});

const diff = command({
  usage: "diff [path]",
  group: "everyday",
  describe: "Show those changes line by line",
  positionals: { path: "An entry or a folder" },
  flags: { since: textFlag('Instead, the net change since this time: 2026-03-01, yesterday, "7 days"') },
  examples: [
    ["diff MEMORY.md", "One entry's changes"],
    ['diff --since "7 days"', "What did the agents learn this week?"],
  ],
  async run({ path, since }, cli) {
    const workspace = await cli.workspace();
    const result = await workspace.diff({ path: path && cli.entryPath(workspace, path), since });
    return cli.print(result, () => formatDiff(result, cli.style));
  },
});

const commit = command({
  usage: "commit",
  group: "steps",
  describe: "Record the folder on the ledger",
  flags: COMMIT_FLAGS,
  examples: [['commit -m "Deploys moved to Tuesday"', "Record with a message"]],
  run: async (args, cli) => cli.report(await (await cli.workspace()).commit(optionsOf(args)), "commit"),
});

const fetch = command({
  usage: "fetch",
  group: "steps",
  describe: "Download from the remote, touching no entry",
  flags: { ...EXPECT_SCOPE_FLAG, ...EXPECT_SIGNER_FLAG },
  examples: [["fetch && tmem diff", "Read what is coming before you merge it"]],
  run: async (args, cli) => cli.report(await (await cli.workspace()).fetch(optionsOf(args)), "fetch"),
});

const merge = command({
  usage: "merge [branch]",
  group: "steps",
  describe: "Commit the folder, then merge what was fetched, or a proposal",
  positionals: { branch: "A proposal, to fetch and take in" },
  flags: { ...PULL_FLAGS, ...CHOICE_FLAGS, "dry-run": switchFlag("Show what would happen, and change nothing") },
  examples: [
    ["merge --dry-run", "Would anything conflict?"],
    ["merge <branch> --only vpn.md --at 4f2a9c1e", "Take one entry of a proposal, as you read it"],
  ],
  async run(args, cli) {
    const { "dry-run": dryRun, only, at } = args;
    if (args.branch === undefined && (only ?? at) !== undefined)
      throw badUsage("--only and --at are for a proposal.", "Name its branch first: tmem merge <branch> --only <path>");
    const [workspace, options] = [await cli.workspace(), { ...optionsOf(args), dryRun }];
    const report = await (args.branch === undefined
      ? workspace.merge(options)
      : workspace.mergeProposal(args.branch, {
          ...options,
          at,
          only: only?.map((path) => cli.entryPath(workspace, path)),
        }));
    return cli.report(report, dryRun ? "dry-run" : "pull");
  },
});

const proposals = command({
  usage: "proposals [branch]",
  group: "safety",
  describe: "List what waits for review, read one proposal, or decline it",
  positionals: { branch: "A proposal, to show with its diff" },
  flags: {
    decline: switchFlag("Decline what is left of it"),
    ...CHOICE_FLAGS,
    message: textFlag("With --decline: the reason, which the proposer is told", "m"),
  },
  examples: [
    ["proposals", "Who proposes what?"],
    ['proposals <branch> --decline -m "We always run the tests"', "Turn it down, and say why"],
  ],
  async run({ branch, decline, only, at, message }, cli) {
    if (branch === undefined && (decline || at !== undefined))
      throw badUsage("Name the proposal's branch.", "To list them: tmem proposals");
    if (!decline && (only ?? message) !== undefined)
      throw badUsage("--only and --message go with --decline.", "To take entries: tmem merge <branch> --only <path>");
    const workspace = await cli.workspace();
    if (branch !== undefined && decline) {
      const options = { at, message, only: only?.map((path) => cli.entryPath(workspace, path)) };
      return cli.report(await workspace.declineProposal(branch, options), "decline");
    }
    const list = await workspace.proposals({ branch, at });
    cli.warn(list.warnings ?? []);
    return cli.print(list, () =>
      branch === undefined
        ? formatProposals(list.proposals, cli.style)
        : list.proposals.flatMap((one) => formatProposal(one, cli.style)),
    );
  },
});

const pull = command({
  usage: "pull",
  group: "steps",
  describe: "Fetch, then merge",
  flags: PULL_FLAGS,
  examples: [["pull", "Take in your teammates' edits, and share nothing"]],
  run: async (args, cli) => cli.report(await withProposals(cli, (one) => one.pull(optionsOf(args))), "pull"),
});

const push = command({
  usage: "push",
  group: "steps",
  describe: "Commit the folder, then upload",
  flags: {
    ...COMMIT_FLAGS,
    propose: { type: "string", describe: "Push to another branch, for review; name it if you like" },
    recreate: switchFlag("Put the memory's branch back, with its history, after it was deleted"),
  },
  examples: [
    ["push", "Share your edits, if no one has pushed since your last pull"],
    ["push --propose", "Offer them on a branch, for a pull request"],
  ],
  async run(args, cli) {
    const { propose, recreate } = args;
    if (recreate && propose !== undefined)
      throw badUsage("--recreate is for the memory's own branch.", "Leave out --propose.");
    const workspace = await cli.workspace();
    if (propose === undefined) return cli.report(await workspace.push({ ...optionsOf(args), recreate }), "sync");
    return cli.report(await workspace.propose({ ...optionsOf(args), branch: propose || undefined }), "propose");
  },
});

const sync = command({
  usage: "sync",
  group: "everyday",
  describe: "Pull, then push; again if someone pushed first",
  flags: PULL_FLAGS,
  examples: [
    ["sync", "Send your edits and take in theirs"],
    ["sync --allow-deletes", "Yes, you meant to delete all those"],
  ],
  run: async (args, cli) => cli.report(await withProposals(cli, (one) => one.sync(optionsOf(args))), "sync"),
});

const share = command({
  usage: "share [paths..]",
  group: "everyday",
  describe: "Share notes that are being kept on this machine",
  positionals: { paths: "Notes or folders; tmem status lists what is kept" },
  flags: { all: switchFlag("Every note that is kept, but for those that are or were personal or private") },
  examples: [["share deploy.md && tmem sync", "Give the team that note, and its line in MEMORY.md"]],
  async run({ paths = [], all }, cli) {
    if (paths.length > 0 === Boolean(all))
      throw badUsage("Name the notes to share, or give --all.", "tmem status lists what is kept.");
    const workspace = await cli.workspace();
    return cli.report(
      await workspace.share(all ? "all" : paths.map((path) => cli.entryPath(workspace, path))),
      "commit",
    );
  },
});

export const SYNC = [sync, status, diff, commit, fetch, merge, pull, push, share, proposals];
