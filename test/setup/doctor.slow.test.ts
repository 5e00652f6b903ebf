import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cliTeam, sandbox } from "../support/cli.js";
import { startHttpRemote } from "../support/servers.js";
import { codeTeam, snapshot } from "./code.js";

/** The checks by name, and under `broken` the names of those that are. */
async function doctor(who, ...flags) {
  const { checks, ok, exit } = await who.json("doctor", ...flags);
  const broken = checks.filter(({ status }) => status === "broken").map(({ name }) => name);
  expect([ok, exit]).toEqual(broken.length > 0 ? [false, 1] : [true, 0]);
  expect(checks.filter(({ status, fix }) => status !== "ok" && !fix)).toEqual([]);
  return { broken, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

test("a sound setup passes untouched, and each fault is named with a fix that works", async () => {
  const { coder, root } = codeTeam();
  const ana = coder("Ana");
  const { workspace } = await ana.ok("setup", "claude-code", "codex", "gemini", "opencode", "--yes");
  await ana.ok("hooks", "install");
  fs.writeFileSync(join(workspace, "new.md"), "Not synced yet.\n");
  const before = snapshot(root);
  const sound = await doctor(ana);
  for (const name of "remote credentials push last-sync alias git-hooks claude-code claude-folder codex gemini opencode".split(
    " ",
  ))
    expect(sound[name]).toMatchObject({ status: "ok" });
  expect(snapshot(root)).toEqual(before);
  expect((await ana.spawn(["doctor"], { cwd: workspace })).stdout).toMatch(/ok +codex .*Nothing is broken/s);

  ana.write({
    ".mcp.json": "{}",
    ".codex/hooks.json": null,
    ".gemini/settings.json": "{",
    ".git/hooks/pre-push": null,
  });
  ana.git("config", "alias.tmem", "!false");
  const faulty = await doctor(ana);
  expect(faulty.broken).toEqual(["alias", "git-hooks", "claude-code", "codex", "gemini"]);
  expect(faulty.gemini.message).toContain("not valid JSON");
  ana.write({ ".gemini/settings.json": "{}" });
  for (const name of faulty.broken) await ana.ok(...faulty[name].fix.match(/tmem ([\w -]+)/)[1].split(" "));
  expect((await doctor(ana)).broken).toEqual([]);

  const local = { autoMemoryDirectory: join(root, "other"), disableAllHooks: true };
  ana.write({ ".claude/settings.local.json": JSON.stringify(local) });
  const moved = await doctor(ana);
  expect(moved.broken).toEqual(["claude-code", "claude-folder"]);
  expect(moved["claude-folder"].fix).toContain(workspace);
  fs.rmSync(workspace, { recursive: true });
  expect((await doctor(ana)).workspace).toMatchObject({ status: "broken", fix: expect.stringContaining("tmem setup") });
}, 180_000);

test("a client without its hooks is broken, and outside a repository its paths are checked", async () => {
  const { ana, ben } = await codeTeam().withMemory();
  await ana.ok("setup", "cursor");
  ana.write({ ".cursor/hooks.json": null });
  expect((await doctor(ana)).broken).toEqual(["cursor"]);

  await ben.ok("setup", "cursor");
  expect((await doctor(ben)).cursor.status).toBe("ok");
  ben.write({ ".cursor/mcp.json": ben.read(".cursor/mcp.json").replace("tmem.js", "gone.js") });
  expect((await doctor(ben)).broken).toEqual(["cursor"]);
});

test("a remote that has gone, a sync that failed meanwhile, and a deleted branch", async () => {
  const { ana, remote } = await cliTeam({ "a.md": "1\n" });
  fs.renameSync(remote, `${remote}.away`);
  await ana.share({ "a.md": "2\n" });
  expect((await doctor(ana)).broken).toEqual(["remote", "last-sync"]);
  fs.renameSync(`${remote}.away`, remote);
  expect(await doctor(ana)).toMatchObject({
    broken: ["last-sync"],
    "last-sync": { fix: expect.stringContaining("tmem sync") },
  });
  await ana.ok("sync");
  ana.git("--git-dir", remote, "branch", "-D", "tmem/main");
  expect(await doctor(ana)).toMatchObject({
    broken: ["remote"],
    remote: { fix: expect.stringContaining("push --recreate") },
  });
});

test("no workspace is broken, and no remote is a warning", async () => {
  const ana = sandbox().person("Ana");
  expect((await doctor(ana)).broken).toEqual(["workspace"]);
  await ana.ok("init");
  expect(await doctor(ana)).toMatchObject({ broken: [], remote: { status: "warning" } });
});

test.each([
  ["with git", {}],
  ["without git", { PATH: "" }],
])("%s, a wrong password is told from one that may only read, and neither is printed", async (_, env) => {
  const server = await startHttpRemote();
  onTestFinished(server.stop);
  const { person } = sandbox();
  const ana = person("Ana", { no_proxy: "127.0.0.1", ...env });
  const withPassword = (password) => server.url.replace("//", `//${server.user}:${password}@`);
  await ana.ok("init", "--remote", withPassword("mistyped-password"));
  const wrong = await doctor(ana);
  await ana.ok("config", "remote", withPassword(server.password));
  const right = await doctor(ana);
  expect(person("Admin").git("--git-dir", server.dir, "for-each-ref")).toBe("");
  person("Admin").git("--git-dir", server.dir, "config", "http.receivepack", "false");
  const readOnly = await doctor(ana);
  expect([wrong.broken, right.broken, readOnly.broken]).toEqual([["credentials"], [], ["push"]]);
  expect(JSON.stringify([wrong, right, readOnly])).not.toMatch(new RegExp(`mistyped|${server.password}`));
});

test("a refused push suggests --propose, which gets through", async () => {
  const { ana, remote } = await cliTeam({ "a.md": "1\n" });
  fs.writeFileSync(join(remote, "hooks/update"), '#!/bin/sh\ntest "$1" != refs/heads/tmem/main\n', { mode: 0o755 });
  expect((await ana.share({ "a.md": "2\n" })).error.hint).toContain("tmem push --propose");
  expect((await doctor(ana))["last-sync"].fix).toContain("--propose");
  await ana.ok("push", "--propose");
});

test("a SHA-256 remote is called that, empty or not, with git or without", async () => {
  const { root, person } = sandbox();
  const [gil, ana, remote] = [person("Gil"), person("Ana"), join(root, "new.git")];
  gil.git("init", "--quiet", "--bare", "--object-format=sha256", remote);
  await ana.ok("init", "--remote", remote);
  const named = { message: expect.stringContaining("is a SHA-256 repository") };
  expect((await doctor(ana)).push).toMatchObject(named);
  expect((await ana.share({ "a.md": "1\n" })).error).toMatchObject({ code: "remote-refused", ...named });
  expect((await person("Ana", { PATH: "" }).json("sync")).error).toMatchObject(named);
  gil.git("init", "--quiet", "--object-format=sha256");
  gil.git("commit", "--allow-empty", "-m", "Start");
  gil.git("push", remote, "HEAD:refs/heads/tmem/main");
  expect((await ana.json("pull")).error).toMatchObject(named);
  expect((await doctor(ana)).remote).toMatchObject(named);
});

test("a push option that the remote does not take is named, with a fix that works", async () => {
  const { ana } = await cliTeam({ "a.md": "1\n" });
  ana.git("config", "--global", "push.pushOption", "ci.skip");
  const { push } = await doctor(ana);
  expect((await ana.share({ "a.md": "2\n" })).error).toEqual({
    code: "remote-refused",
    message: push.message,
    hint: push.fix,
  });
  ana.git(
    ...push.fix
      .split(": git ")[1]
      .split(" ")
      .map((word) => word.replace('""', "")),
  );
  await ana.ok("sync");
});

test("a skipped symlink is mentioned by one sync, and by doctor until it is ignored", async () => {
  const { ana, ben } = await cliTeam({ "AGENTS.md": "Rules.\n" });
  const links = { "CLAUDE.md": "AGENTS.md", shared: ben.dir, "logo.png": "AGENTS.md" };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(ana.dir, name));
  const mentions = async (command) => (await ana.ok(command)).warnings.map(({ path }) => path);
  expect(await mentions("status")).toEqual(["CLAUDE.md", "shared"]);
  expect(await mentions("sync")).toEqual(["CLAUDE.md", "shared"]);
  expect(await mentions("sync")).toEqual([]);
  ana.write({ ".tmemignore": "shared\n" });
  expect((await doctor(ana)).symlinks.message).toBe("Not synced: CLAUDE.md");
});
