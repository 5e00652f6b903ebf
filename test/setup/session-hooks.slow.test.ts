import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, onTestFinished, test, vi } from "vitest";
import { BIN } from "../support/cli.js";
import { backgroundPids, codeTeam, succeeds } from "./code.js";

const COPILOT = { start: "sessionStart", prompt: "userPromptSubmitted", stop: "agentStop" };
const CLAUDE = { start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop", end: "SessionEnd" };
const HOOKS = {
  "claude-code": [".claude/settings.json", CLAUDE],
  codex: [".codex/hooks.json", CLAUDE],
  gemini: [".gemini/settings.json", { start: "SessionStart", prompt: "BeforeAgent", stop: "AfterAgent" }],
  copilot: [".github/hooks/tmem-copilot.json", COPILOT],
  cursor: [".cursor/hooks.json", { start: "sessionStart", prompt: "beforeSubmitPrompt", stop: "stop" }],
  vscode: [".github/hooks/tmem-vscode.json", COPILOT],
};

/** A busy machine must not pass for a slow remote. */
const PATIENT = { TMEM_HOOK_TIMEOUT: "50" };

/** `from` is the folder whose file has the hook: the project's, or the user's home. */
function commandOf(who, client, event, from = who.dir) {
  const [file, events] = HOOKS[client];
  const [handler] = JSON.parse(fs.readFileSync(join(from, file), "utf8")).hooks[events[event]];
  return (handler.hooks?.[0] ?? handler).command;
}

const fire = (who, client, event, { input = {}, env, from, cwd = who.dir } = {}) =>
  succeeds(
    who.start("sh", ["-c", commandOf(who, client, event, from)], {
      cwd,
      input: JSON.stringify(input),
      env: { CLAUDE_PROJECT_DIR: cwd, ...PATIENT, ...env },
    }),
  );
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

test.each([
  ["cursor", {}, (reply) => reply.additional_context, "cursor"],
  ["vscode", { timestamp: "2026-02-09T10:30:00Z" }, (reply) => reply.hookSpecificOutput.additionalContext, "vscode"],
  ["vscode", { timestamp: 1770633000000 }, (reply) => reply.additionalContext, "copilot"],
])("%s, given %j, is briefed in the format of its docs, and credited", async (client, input, briefingIn, agent) => {
  const { ana, ben } = await codeTeam().withMemory();
  await ana.ok("setup", client);
  await ben.share({ "vpn.md": "# Use the VPN\n" });
  expect(briefingIn(JSON.parse(fire(ana, client, "start", { input }).stdout))).toContain("vpn.md: Use the VPN");
  ana.write({ "memory/new.md": "New\n" });
  expect(fire(ana, client, "stop", { input }).stdout).toBe("");
  await ben.ok("pull");
  expect((await ben.ok("log", "new.md")).commits).toMatchObject([{ agent, code: { branch: "main" } }]);
});

test.each([
  ["cursor", { env: { CURSOR_PROJECT_DIR: "." } }, "cursor"],
  ["vscode", { input: { timestamp: "2026-02-09T10:30:00.000Z" } }, "vscode"],
  ["vscode", { env: { COPILOT_PROJECT_DIR: "." } }, "copilot"],
])("Claude Code's hooks serve %s, given %j, until it has its own", async (client, sign, agent) => {
  const { ana } = await codeTeam().withMemory();
  await ana.ok("setup", "claude-code");
  ana.write({ "memory/new.md": "New\n" });
  fire(ana, "claude-code", "stop", sign);
  expect((await ana.ok("log", "new.md")).commits).toMatchObject([{ agent }]);
  const { stdout } = fire(ana, "claude-code", "start", sign);
  await ana.ok("setup", client);
  expect(fire(ana, "claude-code", "start", sign).stdout).toBe("");
  expect(fire(ana, client, "start", sign).stdout).toBe(stdout);
});

test("committed hooks are silent for a teammate without tmem, and need no shell of one kind", async () => {
  const { ana } = await codeTeam().withMemory();
  await ana.ok("setup", ...Object.keys(HOOKS));
  ana.git("add", ".");
  ana.commit();
  await ana.ok("setup", "--remove");
  for (const client of Object.keys(HOOKS)) {
    for (const event of ["start", "prompt", "stop"]) {
      expect(fire(ana, client, event)).toMatchObject({ stdout: "", stderr: "" });
      // Inside double quotes, these are all that sh, PowerShell or cmd would act on.
      if (client !== "claude-code") expect(commandOf(ana, client, event)).toMatch(/^git -c "[^"$`%\\]*" run$/);
    }
  }
});

/** Ana's remote answers only once `open` is called. */
async function withStalledRemote() {
  const { ana, ben, root, remote } = await codeTeam().withMemory();
  await ana.ok("setup", "codex");
  const [calls, gate] = [join(root, "calls"), join(root, "gate")];
  const wait = `until test -e '${gate}' || test ! -e '${root}'; do sleep 0.1; done`;
  ana.script("../ssh", `#!/bin/sh\necho >> '${calls}'\n${wait}\nexec sh -c "$2"\n`);
  await ana.ok("config", "remote", `host:${remote}`);
  Object.assign(ana.env, { GIT_SSH: join(root, "ssh"), GIT_SSH_VARIANT: "simple" });
  return { ana, ben, root, wasCalled: () => fs.existsSync(calls), open: () => fs.writeFileSync(gate, "") };
}
const BY_DEFAULT = { env: { TMEM_HOOK_TIMEOUT: undefined } };

test("a session starts with what is there while the remote is slow, and the pull finishes after", async () => {
  const { ana, ben, open } = await withStalledRemote();
  await ben.share({ "vpn.md": "Use the VPN\n" });
  expect(fire(ana, "codex", "start", BY_DEFAULT).stdout).toMatch(/still under way.*port\.md/);
  open();
  await eventually(() => expect(ana.read("memory/vpn.md")).toBe("Use the VPN\n"));
});

test("only a turn with a new edit waits for the remote, and its note arrives after the hook has gone", async () => {
  const { ana, ben, wasCalled, open } = await withStalledRemote();
  expect([fire(ana, "codex", "stop").stdout, wasCalled()]).toEqual(["", false]);
  ana.write({ "memory/new.md": "New\n" });
  expect(fire(ana, "codex", "stop", BY_DEFAULT).stdout).toContain("goes on in the background");
  expect(fire(ana, "codex", "stop").stdout).toBe("");
  open();
  await eventually(async () => expect((await ben.ok("pull")).entries).toMatchObject([{ path: "new.md" }]));
});

test("behind a slow remote, many turns leave one process, and every note arrives", async () => {
  const { ana, ben, root, open } = await withStalledRemote();
  for (const n of [1, 2, 3, 4]) {
    ana.write({ [`memory/${n}.md`]: `Note ${n}\n` });
    fire(ana, "codex", "stop", { env: { TMEM_HOOK_TIMEOUT: "4" } });
  }
  await eventually(() => expect(backgroundPids(root)).toHaveLength(1));
  open();
  await eventually(() => expect(backgroundPids(root)).toEqual([]));
  expect((await ben.ok("pull")).entries).toHaveLength(4);
});

test("a hook that meets a frozen tmem names it, and does not blame the remote", async () => {
  const { ana, wasCalled, open } = await withStalledRemote();
  const frozen = spawn(process.execPath, [BIN, "sync"], { cwd: ana.dir, env: ana.env });
  onTestFinished(() => frozen.kill("SIGKILL"));
  await eventually(() => expect(wasCalled()).toBe(true));
  frozen.kill("SIGSTOP");
  open();
  ana.write({ "memory/new.md": "New\n" });
  for (const event of ["start", "stop"]) {
    const { systemMessage } = JSON.parse(fire(ana, "codex", event, { env: { TMEM_HOOK_TIMEOUT: "3" } }).stdout);
    expect(systemMessage).toContain(`(pid ${frozen.pid}) is using this workspace`);
  }
  frozen.kill("SIGCONT");
  await once(frozen, "exit");
});

test("an edit between turns is the person's, and one in a turn is the agent's whoever commits it", async () => {
  const { ana } = await codeTeam().withMemory();
  await ana.ok("setup", "claude-code", "codex");
  const [one, two] = [{ input: { session_id: "one" } }, { input: { session_id: "two" } }];
  ana.write({ "memory/mine.md": "Typed by Ana\n" });
  fire(ana, "claude-code", "prompt", one);
  ana.write({ "memory/mine.md": "Typed by Ana\n\nAdded by Claude\n" });
  for (const event of ["prompt", "stop"]) fire(ana, "codex", event, two);
  fire(ana, "claude-code", "stop", one);
  ana.write({ "memory/late.md": "Typed before she quit\n" });
  fire(ana, "claude-code", "end", { input: { ...one.input, hook_event_name: "SessionEnd" } });
  await ana.ok("revert", "--agent", "claude-code");
  expect([ana.read("memory/mine.md"), ana.read("memory/late.md")]).toEqual([
    "Typed by Ana\n",
    "Typed before she quit\n",
  ]);
  expect((await ana.ok("log", "--agent", "codex")).commits).toEqual([]);
});

test.each(["claude-code", "codex"])("%s is briefed once and shares, wherever it starts", async (client) => {
  const { ana, ben, root, remote } = await codeTeam().withMemory();
  await ana.ok("setup", client);
  ana.git("worktree", "add", "-b", "topic", join(root, "topic"));
  ana.git("-c", "protocol.file.allow=always", "submodule", "add", "-b", "main", remote, "vendor/lib");
  ana.git("init", "stranger");
  const briefings = (folder, froms) => {
    const options = { cwd: join(ana.dir, folder), input: { session_id: folder } };
    return froms.filter((from) => fire(ana, client, "start", { ...options, from }).stdout.includes("port.md")).length;
  };
  expect([".", "vendor", "vendor/lib"].map((folder) => briefings(folder, [root, ana.dir]))).toEqual([1, 1, 1]);
  expect(["../topic", "vendor/lib/", "stranger", ".."].map((folder) => briefings(folder, [root]))).toEqual([
    1, 1, 0, 0,
  ]);

  ana.write({ "memory/new.md": "New\n" });
  fire(ana, client, "stop", { from: root, cwd: join(root, "topic") });
  await ben.ok("pull");
  expect((await ben.ok("log", "new.md")).commits).toMatchObject([{ agent: client, code: { branch: "topic" } }]);
});

test("notes on the session's folder or on the files being changed come first, and those on others last", async () => {
  const { ana } = await codeTeam().withMemory();
  const note = (glob) => `---\npaths: ${glob}\n---\nText\n`;
  ana.write({
    "memory/a-api.md": note("packages/api/**"),
    "memory/sql.md": note('"**/*.sql"'),
    "memory/z-web.md": note("packages/w*/src/**/*.ts"),
  });
  ana.commit({ "packages/web/index.ts": "\n" });
  await ana.ok("setup", "codex");
  const order = (folder) =>
    fire(ana, "codex", "start", { input: { cwd: join(ana.dir, folder) } }).stdout.match(/(?<=- )[\w-]+(?=\.md)/g);
  expect(order("packages/web")).toEqual(["z-web", "port", "sql", "a-api"]);
  ana.write({ "packages/api/new.ts": "\n" });
  expect(order(".")).toEqual(["a-api", "port", "sql", "z-web"]);
});

test("a note is marked while it names code that only another branch has", async () => {
  const { ana } = await codeTeam().withMemory();
  await ana.ok("setup", "codex");
  ana.git("checkout", "-qb", "feat/paging");
  ana.write({ "src/pager.ts": "\n", "memory/paging.md": "Lists are paged by src/pager.ts, not by src/example.ts.\n" });
  await ana.ok("sync");
  ana.commit({ "src/pager.ts": "\n" });
  const cautions = async () => (await ana.ok("recall", "paged")).memories[0].cautions;
  expect(await cautions()).toBeUndefined();
  ana.git("checkout", "-q", "main");
  expect(await cautions()).toEqual(["names src/pager.ts from branch feat/paging, which this checkout lacks"]);
  ana.git("merge", "-q", "feat/paging");
  expect(await cautions()).toBeUndefined();
  ana.git("rm", "-q", "src/pager.ts");
  ana.commit();
  expect(await cautions()).toBeUndefined();
});

test("the user's hooks go with the last clone that uses them, and a file that is broken stops no setup", async () => {
  const { ana, root, coder } = await codeTeam().withMemory();
  const [other, file, mine] = [coder("Other"), join(root, ".gemini/settings.json"), '{\n  "theme": "dark"\n}\n'];
  ana.write({ "../.gemini/settings.json": "{" });
  expect((await ana.ok("setup", "gemini")).warnings).toContainEqual(expect.objectContaining({ code: "user-hooks" }));
  fs.writeFileSync(file, mine);
  for (const who of [ana, other]) await who.ok("setup", "gemini");
  await ana.ok("setup", "--remove");
  expect(fs.readFileSync(file, "utf8")).toContain("hook prompt");
  await other.ok("setup", "--remove");
  expect(fs.readFileSync(file, "utf8")).toBe(mine);
});

test("a message is a summary that keeps the next step", async () => {
  const { ana, ben } = await codeTeam().withMemory();
  await ben.share(
    Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`n/${"long ".repeat(30)}${i}.md`, `${i}\n`])),
  );
  await ana.ok("setup", "codex", "--yes");
  ana.write({ "memory/n": null });
  const { stdout } = fire(ana, "codex", "stop");
  expect(stdout.length).toBeLessThan(2000);
  expect(JSON.parse(stdout).systemMessage).toContain("60 entries held. If you mean it: tmem sync --allow-deletes");
});

test("the files that version 0.1 wrote still work, and setup brings them up to date", async () => {
  const { ana, ben } = await codeTeam().withMemory();
  await ana.ok("setup", "claude-code");
  const handler = (event) => {
    const command = `cd "$CLAUDE_PROJECT_DIR" && git config tmem.uses.claude-code >/dev/null && git tmem hook ${event}; exit 0`;
    return [{ hooks: [{ type: "command", command, timeout: 60 }] }];
  };
  const hooks = { SessionStart: handler("session-start"), Stop: handler("session-stop") };
  const codex =
    '[mcp_servers.tmem]\ncommand = "git"\nargs = [ "tmem", "mcp", "--sync" ]\nenv_vars = [ "TMEM_TOKEN" ]\n';
  ana.write({
    ".claude/settings.json": JSON.stringify({ hooks }),
    ".codex/config.toml": codex,
    "memory/new.md": "New\n",
  });
  expect(fire(ana, "claude-code", "stop").stdout).toBe("");
  expect((await ben.ok("pull")).entries).toMatchObject([{ path: "new.md" }]);
  expect(fire(ana, "claude-code", "start").stdout).toMatch(/^tmem: the team's memory[\s\S]*port\.md/);

  for (const client of ["claude-code", "codex"]) await ana.ok("setup", client);
  const updated = JSON.parse(ana.read(".claude/settings.json")).hooks;
  expect(Object.values(updated).map((groups) => groups.length)).toEqual([1, 1, 1, 1, 1, 1, 1]);
  expect(updated.Stop).toEqual(updated.SessionEnd);
  expect(parse(ana.read(".codex/config.toml")).mcp_servers.tmem).toEqual({
    ...parse(codex).mcp_servers.tmem,
    args: ["tmem", "mcp", "--sync", "--tools", "core"],
    default_tools_approval_mode: "approve",
  });
});
