import * as fs from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test, vi } from "vitest";
import { outdatedFiles } from "../../src/setup/clients/inspect.js";
import { findProject } from "../../src/setup/project.js";
import { codeTeam, succeeds } from "./code.js";

const HOOKS = {
  "claude-code": [".claude/settings.json", "SessionStart", "Stop"],
  codex: [".codex/hooks.json", "SessionStart", "Stop"],
  gemini: [".gemini/settings.json", "SessionStart", "AfterAgent"],
  copilot: [".github/hooks/tmem-copilot.json", "sessionStart", "agentStop"],
  cursor: [".cursor/hooks.json", "sessionStart", "stop"],
  vscode: [".github/hooks/tmem-vscode.json", "SessionStart", "Stop"],
};

/** A busy machine must not pass for a slow remote. */
const PATIENT = { TMEM_HOOK_TIMEOUT: "50" };

function commandOf(who, client, event) {
  const [file, start, stop] = HOOKS[client];
  const [handler] = JSON.parse(who.read(file)).hooks[event === "start" ? start : stop];
  return (handler.hooks?.[0] ?? handler).command;
}

const fire = (who, client, event, { input = "{}", env } = {}) =>
  succeeds(
    who.start("sh", ["-c", commandOf(who, client, event)], {
      input,
      env: { CLAUDE_PROJECT_DIR: who.dir, ...PATIENT, ...env },
    }),
  );
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

test.each([
  ["cursor", (reply) => reply.additional_context],
  ["vscode", (reply) => reply.hookSpecificOutput.additionalContext],
])("%s is briefed in the format of its docs, and credited", async (client, briefingIn) => {
  const { ana, ben } = await codeTeam().withMemory();
  await ana.ok("setup", client);
  await ben.share({ "vpn.md": "# Use the VPN\n" });
  expect(briefingIn(JSON.parse(fire(ana, client, "start").stdout))).toContain("vpn.md: Use the VPN");
  ana.write({ "memory/new.md": "New\n" });
  expect(fire(ana, client, "stop").stdout).toBe("");
  await ben.ok("pull");
  expect((await ben.ok("log", "new.md")).commits).toMatchObject([{ agent: client }]);
});

test.each([
  ["cursor", { env: { CURSOR_PROJECT_DIR: "." } }],
  ["vscode", { input: '{"timestamp": "2026-02-09T10:30:00.000Z"}' }],
])("Claude Code's hooks serve %s, until it has its own", async (client, sign) => {
  const { ana } = await codeTeam().withMemory();
  await ana.ok("setup", "claude-code");
  ana.write({ "memory/new.md": "New\n" });
  fire(ana, "claude-code", "stop", sign);
  expect((await ana.ok("log", "new.md")).commits).toMatchObject([{ agent: client }]);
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
    for (const event of ["start", "stop"]) {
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
  return { ana, ben, wasCalled: () => fs.existsSync(calls), open: () => fs.writeFileSync(gate, "") };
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

test("the files that version 0.1 wrote still work, and setup adds only what they lack", async () => {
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

  const outdated = () => outdatedFiles("codex", findProject({ project: ana.dir }), join(ana.dir, "memory"));
  expect(outdated()).toEqual([join(ana.dir, ".codex/config.toml"), join(ana.dir, ".codex/hooks.json")]);
  for (const client of ["claude-code", "codex"]) await ana.ok("setup", client);
  expect(outdated()).toEqual([]);
  expect(JSON.parse(ana.read(".claude/settings.json"))).toEqual({
    hooks: { ...hooks, StopFailure: hooks.Stop, SessionEnd: hooks.Stop },
    permissions: { allow: ["mcp__tmem"] },
  });
  expect(parse(ana.read(".codex/config.toml")).mcp_servers.tmem).toEqual({
    ...parse(codex).mcp_servers.tmem,
    default_tools_approval_mode: "approve",
  });
});
