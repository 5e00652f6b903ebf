import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { acquire } from "../../src/git/lock.js";
import { Workspace } from "../../src/index.js";
import { cliTeam, sandbox } from "../support/cli.js";
import { hasSshd, startHttpRemote, startSshRemote } from "../support/servers.js";
import { states } from "../support/team.js";

const failure = (exit, code, hint) => ({ exit, error: { code, hint: expect.stringContaining(hint) } });

async function syncThrough(start, extraEnv = {}) {
  const server = await start();
  onTestFinished(() => server.stop());
  const { person } = sandbox();
  const [ana, ben] = ["Ana", "Ben"].map((name) => person(name, { ...server.env, ...extraEnv }));
  await ana.ok("init", "--remote", server.url);
  await ana.share({ "a.md": "1\n" });
  await ben.ok("clone", server.url, ".");
  await ana.share({ "b.md": "2\n" });
  await ben.share({ "c.md": "3\n" });
  await ana.ok("sync");
  expect(ana.files()).toEqual({ "a.md": "1\n", "b.md": "2\n", "c.md": "3\n" });
  return { ana, server };
}

describe("over the network", () => {
  test.each([
    ["git", {}],
    ["no git", { PATH: "/nowhere" }],
  ])("HTTP syncs with %s, and a wrong password loses nothing", async (_, env) => {
    const { ana } = await syncThrough(startHttpRemote, env);
    ana.write({ "d.md": "4\n" });
    const { code, stdout } = await ana.spawn(["sync", "--json"], { env: { TMEM_TOKEN: "not-the-password" } });
    expect({ exit: code, ...JSON.parse(stdout) }).toMatchObject(failure(3, "remote-auth", "TMEM_TOKEN"));
    expect(stdout).not.toContain("not-the-password");
    expect(states(await ana.ok("sync"))).toEqual({ "d.md": "local-only" });
  });

  test.skipIf(!hasSshd && !process.env.CI)("ssh syncs", async () => {
    const { ana, server } = await syncThrough(startSshRemote);
    expect(ana.git("--git-dir", server.dir, "show", "tmem/main:c.md")).toBe("3");
  });
});

test("ordinary mistakes name the next step, without a stack trace", async () => {
  const { person, root } = sandbox();
  const ana = person("Ana");
  expect(await ana.json("status")).toMatchObject(failure(2, "no-workspace", "tmem init"));
  expect(await ana.json("clone", join(root, "missing.git"), "new")).toMatchObject({
    exit: 3,
    error: { code: "remote-not-found" },
  });
  expect(fs.readdirSync(ana.dir)).toEqual([]);
  await ana.ok("init");
  for (const args of [
    [],
    ["synk"],
    ["log", "--nope"],
    ["log", "-n"],
    ["show", "zzz"],
    ["resolve", "a.md"],
    ["init", "--scope", "a b"],
    ["push"],
  ]) {
    expect(await ana.run(...args)).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^error: .+\nhint: .+\n$/),
    });
  }
});

test("a damaged or newer store stops the command, and joining again keeps every file", async () => {
  const { ana, remote } = await cliTeam({ "a.md": "1\n" });
  const state = ana.read(".tmem/state.json");
  ana.write({ "a.md": "1\n2\n", ".tmem/state.json": state.replace('"format": 1', '"format": 3') });
  expect(await ana.json("sync")).toMatchObject(failure(2, "newer-format", "Upgrade"));
  ana.write({ ".tmem/state.json": "{" });
  expect(await ana.json("sync")).toMatchObject(failure(2, "damaged-store", "tmem clone"));
  ana.write({ ".tmem": null });
  await ana.json("clone", remote, ".");
  expect(ana.files()).toEqual({ "a.md": "1\n2\n" });
});

test("an unreadable folder is named, and is not a deleted one", async () => {
  const { ana, root } = await cliTeam({ "locked/a.md": "1\n", "secret.md": "2\n" });
  // Root reads anything, so the permission error is the fs's own here.
  const deny =
    (call) =>
    (path, ...rest) => {
      if (/ana\/(locked|secret\.md)/.test(path)) throw Object.assign(new Error("denied"), { code: "EACCES" });
      return call(path, ...rest);
    };
  ana.write({ "secret.md": "changed\n" });
  const workspace = await Workspace.open(ana.dir, {
    fs: { ...fs, readdirSync: deny(fs.readdirSync), openSync: deny(fs.openSync) },
    env: { ...ana.env, HOME: root },
  });
  const { entries, warnings } = await workspace.sync();
  expect(entries).toEqual([]);
  expect(warnings).toMatchObject(
    ["locked", "secret.md"].map((path) => ({
      code: "unreadable",
      path,
      message: expect.stringContaining("permissions"),
    })),
  );
});

test("a local symlink is never read or written through, or taken for a deletion", async () => {
  const { ana, ben, person } = await cliTeam({ "a.md": "1\n", "docs/b.md": "2\n" });
  const outside = person("Outside");
  outside.write({ "a.md": "private\n", "b.md": "private\n" });
  ben.write({ "a.md": null, docs: null });
  fs.symlinkSync(join(outside.dir, "a.md"), join(ben.dir, "a.md"));
  fs.symlinkSync(outside.dir, join(ben.dir, "docs"));
  await ana.share({ "a.md": "3\n", "docs/b.md": "4\n", "docs/c.md": "5\n" });
  expect((await ben.ok("sync")).warnings.map(({ code }) => code)).toEqual(["symlink", "symlink", "symlink"]);
  expect(outside.files()).toEqual({ "a.md": "private\n", "b.md": "private\n" });
  expect((await ana.ok("sync")).entries).toEqual([]);
});

test("a process that holds the workspace past the wait gives exit 4", async () => {
  const { ana } = await cliTeam();
  await ana.ok("config", "lock.timeout", "0.1");
  const unlock = await acquire(fs, join(ana.dir, ".tmem/locks/folder"), 0);
  expect(await ana.json("commit")).toMatchObject(failure(4, "locked", "lock.timeout"));
  unlock();
  await ana.ok("commit");
});

test("inside a code repository the store hides itself, tracked entries get a warning, and a tracked store is refused", async () => {
  const { person } = sandbox();
  const [ana, ben] = [person("Ana"), person("Ben")];
  ana.write({ "memory/a.md": "1\n" });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    ana.git(...args);
  expect((await ana.ok("init", "memory")).warnings).toMatchObject([{ code: "tracked-folder" }]);
  expect(ana.git("status", "--porcelain")).toBe("");
  ana.git("add", "--force", "memory/.tmem");
  ana.git("commit", "-qm", "Ship a store");
  ben.git("clone", "--quiet", ana.dir, ".");
  for (const command of ["status", "init"])
    expect(await ben.json(command, "-C", "memory")).toMatchObject(failure(2, "unsafe-store", "git rm"));
});
