// The memory follows the project: into sub-agents, worktrees and submodules, to a new path, and into a container.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN } from "../support/cli.js";
import { writeFiles } from "../support/team.js";
import { codeTeam, succeeds } from "./code.js";

const REVIEWER = ".claude/agent-memory/reviewer";
const notesOf = (home, dir) => join(home, ".claude/projects", dir.replace(/[^a-zA-Z0-9]/g, "-"), "memory");

/** What Claude Code's hook prints for a session that starts in `cwd`, in the clone at `top`. */
function startSession(who, cwd = who.dir, top = cwd) {
  const input = JSON.stringify({ cwd, session_id: cwd });
  const options = { cwd: top, input, env: { TMEM_HOOK_TIMEOUT: "50" } };
  return succeeds(who.start("git", ["tmem", "hook", "session-start"], options)).stdout;
}

const stopOf = (who, event = "session-stop") =>
  succeeds(who.start("git", ["tmem", "hook", event], { input: "{}", env: { TMEM_HOOK_TIMEOUT: "50" } })).stdout;

const checkOf = async (who, name) => (await who.json("doctor")).checks.find((check) => check.name === name);

describe("sub-agents' memory", () => {
  test("reaches a teammate's in every worktree and subfolder, and stays out of git", async () => {
    const { coder, root } = codeTeam();
    const [ana, ben] = [coder("Ana"), coder("Ben")];
    await ana.ok("setup", "claude-code");
    ana.write({ [`${REVIEWER}/flaky.md`]: "Flaky tests live in okapi/.\n", "web/index.js": "" });
    stopOf(ana);
    ana.publish();
    expect(ana.git("ls-files", ".claude/agent-memory")).toBe("");

    ben.pullCode();
    await ben.ok("setup", "claude-code");
    const topic = join(root, "topic");
    ben.git("worktree", "add", "--quiet", topic);
    fs.mkdirSync(join(topic, REVIEWER), { recursive: true });
    for (const cwd of [topic, join(ben.dir, "web")]) {
      startSession(ben, cwd);
      expect(fs.readFileSync(join(cwd, REVIEWER, "flaky.md"), "utf8")).toContain("okapi");
    }
    const untracked = () => ben.git("status", "--porcelain") + ben.git("-C", topic, "status", "--porcelain");
    expect(untracked()).toBe("");
    await ben.ok("setup", "--remove");
    expect([untracked(), fs.existsSync(join(topic, REVIEWER))]).toEqual(["", false]);
  });

  test("that was there before stays as it is, until it is imported", async () => {
    const { coder, contents, remote } = codeTeam();
    const ana = coder("Ana");
    const mine = "---\ntype: feedback\n---\nReply in Finnish.\n";
    ana.write({
      [`${REVIEWER}/flaky.md`]: "Flaky tests live in okapi/.\n",
      [`${REVIEWER}/me.md`]: mine,
      [`${REVIEWER}/a.txt`]: "A",
    });
    await ana.ok("setup", "claude-code");
    startSession(ana);
    await ana.ok("sync");
    expect([
      fs.lstatSync(join(ana.dir, ".claude/agent-memory")).isDirectory(),
      contents(remote).includes("okapi"),
    ]).toEqual([true, false]);

    await ana.follow((await checkOf(ana, "agent-memory")).fix);
    expect((await checkOf(ana, "agent-memory")).status).toBe("ok");
    expect([ana.read(`${REVIEWER}/me.md`), ana.read(`${REVIEWER}/a.txt`)]).toEqual([mine, "A"]);
    expect(contents(remote).match(/okapi|Finnish/g)).toEqual(["okapi"]);
  });

  test("that a branch tracks is left to git, which still sees new files there", async () => {
    const ana = codeTeam().coder("Ana");
    ana.commit({ [`${REVIEWER}/old.md`]: "Old.\n" });
    ana.commit({ ".claude": null });
    const { workspace } = await ana.ok("setup", "claude-code");
    ana.git("checkout", "--quiet", "HEAD~");
    ana.write({ [`${REVIEWER}/new.md`]: "New.\n" });
    startSession(ana);
    expect(ana.git("status", "--porcelain")).toContain(`?? ${REVIEWER}/new.md`);
    stopOf(ana);
    expect(fs.existsSync(join(workspace, "agent-memory"))).toBe(false);
  });

  test("is a real folder, whose edits meet the team's without loss", async () => {
    const ana = codeTeam().coder("Ana");
    const { workspace } = await ana.ok("setup", "claude-code");
    const team = (files) => writeFiles(fs, join(workspace, "agent-memory/reviewer"), files);
    const teams = (name) => fs.readFileSync(join(workspace, "agent-memory/reviewer", name), "utf8");
    team({ "list.md": "- One\n", "port.md": "Port 7000\n", "old.md": "Old\n", "gone.md": "Gone\n" });
    await ana.ok("sync");
    startSession(ana);
    expect(fs.realpathSync(join(ana.dir, REVIEWER))).toBe(join(ana.dir, REVIEWER));
    team({ "list.md": "- One\n- Two\n", "port.md": "Port 7001\n", "gone.md": null });
    ana.write({ [`${REVIEWER}/list.md`]: "- One\n- Three\n", [`${REVIEWER}/port.md`]: "Port 7002\n" });
    ana.write({ [`${REVIEWER}/old.md`]: null });
    expect(stopOf(ana)).toContain("port.md is not shared");
    expect(teams("list.md")).toMatch(/Two[\s\S]*Three|Three[\s\S]*Two/);
    const copies = ["list.md", "port.md", "old.md", "gone.md"].map((name) => ana.read(`${REVIEWER}/${name}`));
    expect([...copies, teams("port.md")]).toEqual([teams("list.md"), "Port 7002\n", "Old\n", null, "Port 7001\n"]);
    // Only a sub-agent's own deletion counts.
    ana.write({ [`${REVIEWER}/old.md`]: null });
    stopOf(ana, "subagent-stop");
    expect(() => teams("old.md")).toThrow(/ENOENT/);

    ana.write({ "../dotfiles/list.md": "Mine\n", [REVIEWER]: null });
    fs.symlinkSync(join(ana.dir, "../dotfiles"), join(ana.dir, REVIEWER));
    stopOf(ana, "subagent-stop");
    expect([ana.read("../dotfiles/list.md"), teams("port.md")]).toEqual(["Mine\n", "Port 7001\n"]);
  });
});

test("in a submodule, tmem and Claude Code's own notes use the superproject's memory", async () => {
  const { coder, contents, remote, root } = codeTeam();
  const [ana, lib] = [coder("Ana"), coder("Lib")];
  lib.commit();
  await ana.ok("setup", "claude-code");
  ana.git("submodule", "add", "--quiet", lib.dir, "vendor/lib");
  const cwd = join(ana.dir, "vendor/lib");
  startSession(ana, cwd, ana.dir);
  writeFiles(fs, notesOf(root, cwd), { "lib.md": "The library needs libfoo.\n" });
  expect((await ana.spawn(["sync"], { cwd })).code).toBe(0);
  expect([contents(remote).includes("libfoo"), ana.git("-C", cwd, "status", "--porcelain")]).toEqual([true, ""]);
});

test("after the clone is moved, the hook says what to run, and that takes the workspace along", async () => {
  const { coder, contents, remote, root } = codeTeam();
  const before = coder("Ana");
  const { workspace: old } = await before.ok("setup", "claude-code");
  writeFiles(fs, old, { "me.md": "---\ntype: user\n---\nAna speaks Finnish.\n" });
  const ana = coder("Shop");
  fs.rmSync(ana.dir, { recursive: true });
  fs.renameSync(before.dir, ana.dir);
  const notes = notesOf(root, ana.dir);
  writeFiles(fs, notes, { "me.md": "Written meanwhile.\n" });
  expect(startSession(ana)).toContain("Run: tmem setup");

  const { workspace, keptHome } = await ana.follow((await checkOf(ana, "claude-folder")).fix);
  expect([workspace, keptHome, fs.existsSync(old)]).toEqual([notes, ["me.earlier.md"], false]);
  writeFiles(fs, notes, { "cache.md": "The cache is Valkey.\n" });
  await ana.ok("sync");
  expect(contents(remote).match(/Valkey|Finnish|meanwhile/g)).toEqual(["Valkey"]);
  expect((await ana.json("doctor")).ok).toBe(true);
});

test("a host and a container that share a clone each keep their own workspace and their own tmem", async () => {
  const { coder, root } = codeTeam();
  const ana = coder("Ana");
  const homes = ["host", "box"].map((name) => join(root, name));
  /** Neither machine sees the other's home, where its tmem is too. */
  async function on(home, work) {
    fs.renameSync(`${home}.away`, home);
    ana.env.HOME = home;
    const result = await work();
    fs.renameSync(home, `${home}.away`);
    return result;
  }
  for (const home of homes) {
    writeFiles(fs, `${home}.away`, { "tmem.mjs": `import ${JSON.stringify(BIN)};\n` });
    await on(home, () =>
      expect(succeeds(ana.start(process.execPath, [join(home, "tmem.mjs"), "setup", "codex"])).stderr).toBe(""),
    );
  }
  for (const home of homes) {
    const { workspace } = await on(home, () => JSON.parse(ana.attempt("tmem", "doctor", "--json").stdout));
    expect(workspace).toContain(home);
    await on(home, () => ana.ok("status"));
  }
});

test("a setup that is killed partway finishes when it is run again", async () => {
  const { coder, bare, contents, root } = codeTeam();
  const git = coder("Admin").start("sh", ["-c", "command -v git"]).stdout.trim();
  // It counts its calls, and kills the tmem that makes the chosen one.
  const script = `#!/bin/sh\necho >>"$CALLS"\ntest $(wc -l <"$CALLS") = "$KILL_AT" && kill -9 $PPID && exit 1\nexec '${git}' "$@"\n`;
  writeFiles(fs, root, { "bin/git": script });
  fs.chmodSync(join(root, "bin/git"), 0o755);

  async function attempt(killAt) {
    const [who, vault, CALLS] = [coder(`Ana${killAt}`), bare(`${killAt}.git`), join(root, `${killAt}.calls`)];
    who.commit({ "bank/a.md": "We deploy on Tuesdays.\n" });
    writeFiles(fs, notesOf(root, who.dir), { "old.md": "Ana speaks Finnish.\n" });
    const args = ["setup", "claude-code", "--remote", vault, "--import", "bank"];
    const env = { ...who.env, PATH: `${join(root, "bin")}:${who.env.PATH}`, CALLS, KILL_AT: `${killAt}` };
    await once(spawn(process.execPath, [BIN, ...args], { cwd: who.dir, env, stdio: "ignore" }), "close");
    expect((await who.ok(...args)).imported).toEqual(["bank/a.md"]);
    expect([contents(vault).match(/Tuesdays|Finnish/g), JSON.parse(who.read(".tmem.json")).remote]).toEqual([
      ["Tuesdays"],
      vault,
    ]);
    who.git("tmem", "sync");
    return fs.readFileSync(CALLS).length;
  }
  const calls = await attempt(0);
  for (const share of [0.45, 0.55, 0.65, 0.8, 0.97]) await attempt(Math.floor(calls * share));
}, 240_000);
