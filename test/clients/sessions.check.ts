import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { startSshRemote } from "../support/servers.js";
import { writeFiles } from "../support/team.js";
import { startModel } from "./model.js";
import { launch, PROGRAMS } from "./programs.js";
import { scene } from "./scene.js";

const WRITE = { call: "write_document", args: { path: "last.md", content: "The cache is cleared on Fridays.\n" } };

/**
 * Ben has run `tmem setup` and nothing else, and Ana has shared a note since. His key is only in an ssh agent, and each
 * push takes longer than any client gives a server that it is closing.
 */
async function afterSetup(client, context) {
  const { origin, user } = scene();
  const [ana, ben] = [user("Ana"), user("Ben", client)];
  const remote = await startSshRemote();
  context.onTestFinished(remote.stop);
  ana.git("-C", origin, "push", remote.dir, "main");

  const socket = join(ben.env.HOME, "agent");
  const agent = spawn("ssh-agent", ["-D", "-a", socket]);
  context.onTestFinished(() => agent.kill());
  await once(agent.stdout, "data");
  const key = join(dirname(remote.dir), "client");
  // A busy machine must not pass for a slow remote at the session's start.
  Object.assign(ben.env, { SSH_AUTH_SOCK: socket, TMEM_HOOK_TIMEOUT: "50" });
  execFileSync("ssh-add", ["-q", key], { env: ben.env });
  fs.rmSync(key);
  const ssh = join(ben.env.HOME, "slow-ssh");
  const connect = `${remote.env.GIT_SSH_COMMAND} -o IdentityAgent=SSH_AUTH_SOCK`;
  fs.writeFileSync(ssh, `#!/bin/sh\ncase "$*" in *receive-pack*) sleep 3;; esac\nexec ${connect} "$@"\n`, {
    mode: 0o755,
  });

  ana.git("clone", "-b", "main", remote.dir, ".");
  const { workspace: anas } = await ana.ok("setup");
  ben.git("clone", "-b", "main", "-c", `core.sshCommand=${ssh}`, "-c", "ssh.variant=ssh", remote.dir, ".");
  // The server runs in this process, so a call that blocks must not reach for it.
  ben.git("remote", "set-url", "origin", remote.url);
  const { clients, workspace } = await ben.ok("setup");
  expect(clients).toContain(client);
  writeFiles(fs, anas, {
    "deploy.md": "---\ndescription: Deploys happen on Tuesdays\n---\nAsk Ana first.\n",
    "MEMORY.md": "- [VPN](vpn.md) - staging needs the VPN\n",
    "vpn.md": "Ask Ana for a key.\n",
  });
  await ana.ok("sync");

  async function session(script, options) {
    const model = await startModel(script);
    context.onTestFinished(model.close);
    const program = launch(client, ben, model.url, options);
    context.onTestFinished(() => program.signal("SIGKILL"));
    return { model, program };
  }
  const onRemote = (...args) => ana.git("--git-dir", remote.dir, ...args);
  /** The message of the commit that brought the last note to the remote, once one has. */
  const pushed = (timeout = 60_000) =>
    vi.waitFor(
      () => {
        expect(onRemote("show", "tmem/main:last.md")).toBe(WRITE.args.content.trim());
        return onRemote("log", "-1", "--format=%B", "tmem/main", "--", "last.md");
      },
      { timeout, interval: 250 },
    );
  return { ben, workspace, session, pushed };
}

const CLIENTS = Object.keys(PROGRAMS);

test.concurrent.for(CLIENTS)("%s starts with a teammate's note, and shares its own", async (client, context) => {
  const { ben, session, pushed } = await afterSetup(client, context);
  const before = ben.git("status", "--porcelain", "--untracked-files=all");
  const { model, program } = await session([WRITE]);
  expect(await program.ended, program.output()).toBe(0);
  expect(model.problems).toEqual([]);
  expect(model.requests[0].match(/Deploys happen on Tuesdays/g)).toHaveLength(1);
  // Claude Code loads the index by itself.
  expect(model.requests[0].match(/staging needs the VPN/g)).toHaveLength(1);
  // At once: a job's container ends with the client.
  expect(await pushed(1)).toMatch(new RegExp(`Agent: ${client}$`, "m"));
  expect(ben.git("status", "--porcelain", "--untracked-files=all")).toBe(before);
});

test.concurrent.for(CLIENTS)("%s shares its last note when the model fails", async (client, context) => {
  const { session, pushed } = await afterSetup(client, context);
  const { model } = await session([WRITE, { status: 400 }]);
  await pushed(120_000);
  expect(model.problems).toEqual([]);
});

test.concurrent.for(CLIENTS)("%s shares its last note when it is signalled twice", async (client, context) => {
  const { session, pushed } = await afterSetup(client, context);
  async function interrupt() {
    program.signal("SIGTERM");
    setTimeout(program.signal, 100, "SIGTERM");
    await program.ended;
  }
  const { model, program } = await session([WRITE, interrupt]);
  await program.ended;
  await pushed();
  expect(model.problems).toEqual([]);
});

test.concurrent("a note that Claude Code writes as a file is shared at its turn limit", async (context) => {
  const { workspace, session, pushed } = await afterSetup("claude-code", context);
  const write = { own: "Write", args: { file_path: join(workspace, "last.md"), content: WRITE.args.content } };
  const { program } = await session([write], { flags: ["--max-turns", "1"] });
  expect(await program.ended).toBe(1);
  expect(await pushed()).toMatch(/Agent: claude-code/);
});

test.concurrent("Copilot CLI is briefed once, and credited, beside the hooks of others", async (context) => {
  const { ben, workspace, session, pushed } = await afterSetup("copilot", context);
  await ben.ok("setup", "claude-code", "vscode");
  const { model, program } = await session([() => fs.writeFileSync(join(workspace, "last.md"), WRITE.args.content)]);
  expect(await program.ended, program.output()).toBe(0);
  expect(model.requests[0].match(/Deploys happen on Tuesdays/g)).toHaveLength(1);
  expect(await pushed()).toMatch(/Agent: copilot/);
});
