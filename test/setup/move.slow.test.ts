// A memory that moves, a branch that is deleted, and a host with rules.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FORMAT } from "../../src/core/json.js";
import { cliTeam } from "../support/cli.js";
import { codeTeam } from "./code.js";

async function teamOfTwo() {
  const team = codeTeam();
  const [ana, ben] = [team.coder("Ana"), team.coder("Ben")];
  await ana.ok("setup");
  await ana.learn("We deploy on Tuesdays");
  ana.publish();
  ben.pullCode();
  await ben.ok("setup");
  const git = (dir, ...args) => ana.git("--git-dir", dir, ...args);
  return { ...team, ana, ben, git };
}

const refuse = (remote, script) =>
  fs.writeFileSync(join(remote, "hooks/update"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

describe("setup --remote", () => {
  test("moves the history, closes the old branch, and tells teammates the command", async () => {
    const { ana, ben, bare, contents, remote, git } = await teamOfTwo();
    await ana.ok("hooks", "install", "--server", remote);
    await ben.learn("Staging needs the VPN");
    const [vault, before] = [bare("vault.git"), git(remote, "rev-parse", "tmem/main")];
    await ana.ok("add", "Initech pays late");
    expect((await ana.run("setup", "--remote", vault)).stdout).toMatch(/^Moved[\s\S]*stays readable/);
    expect(git(vault, "rev-list", "tmem/main")).toContain(before);
    expect(JSON.parse(ana.read(".tmem.json")).remote).toBe(vault);
    expect(JSON.parse(git(remote, "show", "tmem/main:.tmem-meta/manifest.json")).format).toBeGreaterThan(FORMAT);

    expect((await ben.json("doctor")).checks).toContainEqual(
      expect.objectContaining({ status: "broken", fix: expect.stringContaining(`--remote ${vault}`) }),
    );
    const { error } = await ben.learn("Globex is leaving");
    expect(error.code).toBe("remote-moved");
    expect((await ben.ok("status")).warnings[0].message).toContain(vault);
    ana.git("push", remote, "--delete", "tmem/main");
    expect((await ben.json("push", "--recreate")).error).toEqual(error);
    await ben.follow(error.hint);
    expect(ben.git("status", "--porcelain")).toBe("");
    expect(contents(vault)).toMatch(/^(?=[\s\S]*Initech)(?=[\s\S]*Globex)/);
    expect(contents(remote)).not.toMatch(/Initech|Globex/);
  });

  test("moves and follows for workspaces without a code repository too", async () => {
    const { ana, ben, root } = await cliTeam({ "port.md": "7000\n" });
    ana.git("init", "--quiet", "--bare", join(root, "vault.git"));
    await ana.ok("setup", "--remote", join(root, "vault.git"));
    const { error } = await ben.share({ "vpn.md": "Use the VPN.\n" });
    await ben.ok(...error.hint.split("run: tmem ")[1].split(" "));
    expect((await ana.ok("sync")).entries).toMatchObject([{ path: "vpn.md" }]);
  });

  test("is followed by a plain setup once the code is pulled, and not undone on an old branch", async () => {
    const { ana, ben, bare } = await teamOfTwo();
    const vault = bare("vault.git");
    await ana.ok("setup", "--remote", vault);
    ana.publish();
    ben.pullCode();
    expect((await ben.ok("setup")).remote).toBe(vault);
    ben.git("checkout", "--quiet", "HEAD~");
    expect(await ben.ok("setup")).toMatchObject({ remote: vault, warnings: [{ code: "project-file-differs" }] });
  });

  test("does not close a repository that only has another name, and can go back", async () => {
    const { ana, ben, bare, root, remote } = await teamOfTwo();
    fs.symlinkSync(remote, join(root, "renamed.git"));
    await ana.ok("setup", "--remote", join(root, "renamed.git"));
    await ben.ok("sync");
    await ana.ok("setup", "--remote", bare("vault.git"));
    await ana.ok("setup", "--remote", "origin");
    await ben.ok("sync");
    expect(JSON.parse(ana.read(".tmem.json"))).not.toHaveProperty("remote");
  });

  test("changes nothing if the new place refuses, and says so if the old one cannot be closed", async () => {
    const { ana, ben, bare, remote } = await teamOfTwo();
    const vault = bare("vault.git");
    refuse(vault, "exit 1");
    expect((await ana.json("setup", "--remote", vault)).error.code).toBe("remote-refused");
    expect([(await ben.json("sync")).exit, ana.git("status", "--porcelain")]).toEqual([0, ""]);
    refuse(vault, "exit 0");
    refuse(remote, "exit 1");
    expect(await ana.ok("setup", "--remote", vault)).toMatchObject({
      remote: vault,
      warnings: [{ code: "old-branch-open" }],
    });
  });
});

test("a deleted branch comes back with its history, from whoever has the most of it", async () => {
  const { ana, ben, remote, git } = await teamOfTwo();
  const { head } = await ana.learn("Staging needs the VPN");
  git(remote, "update-ref", "-d", "refs/heads/tmem/main");
  for (const who of [ben, ana]) {
    expect((await who.json("sync")).error.hint).toContain("tmem push --recreate");
    await who.ok("push", "--recreate");
  }
  expect((await ben.ok("sync")).head).toBe(head);
});

describe("in the code repository", () => {
  test("no commit starts a build, and tmem's output does not show why", async () => {
    const { coder, person, remote } = codeTeam();
    const [ana, bot] = [coder("Ana"), person("Bot")];
    const { workspace } = await ana.ok("setup");
    ana.commit({ "apps/web/vercel.json": "{}\n" });
    await ana.follow((await ana.ok("doctor")).checks.find(({ name }) => name === "builds").fix);
    await bot.ok("clone", remote, ".");
    await bot.share({ "port.md": "7000\n" });
    await ana.learn("We deploy on Tuesdays");
    const subjects = ana.git("--git-dir", remote, "log", "--format=%s", "tmem/main").split("\n");
    expect(subjects.filter((subject) => !subject.startsWith("[skip ci] "))).toEqual([]);
    expect(
      JSON.parse(ana.git("--git-dir", remote, "show", "tmem/main:apps/web/vercel.json")).git.deploymentEnabled,
    ).toBe(false);
    expect((await ana.run("log")).stdout).not.toContain("skip ci");
    expect([fs.existsSync(join(workspace, "apps")), (await bot.ok("status")).entries]).toEqual([false, []]);
  });

  test("a rule on messages is met by a prefix, for the commits that waited too", async () => {
    const { coder, contents, remote } = codeTeam();
    const ana = coder("Ana");
    refuse(
      remote,
      `if git log --format=%s "$3" | grep -qv '^chore: '; then echo 'Commit message does not follow the pattern' >&2; exit 1; fi`,
    );
    await ana.ok("setup");
    expect((await ana.learn("We deploy on Tuesdays")).error.hint).toContain('commit.prefix "chore: [skip ci]"');
    await ana.ok("config", "commit.prefix", "chore: [skip ci]");
    await ana.ok("sync");
    expect(contents(remote)).toContain("Tuesdays");
    await ana.ok("verify");
  });

  test("a rule on signatures is met by an SSH key, and OpenPGP is said not to do", async () => {
    const { coder, root, remote } = codeTeam();
    const ana = coder("Ana");
    refuse(
      remote,
      `for id in $(git rev-list "$3"); do git cat-file commit $id | grep -q ^gpgsig || { echo 'Commits must have verified signatures.' >&2; exit 1; }; done`,
    );
    ana.git("config", "commit.gpgsign", "true");
    expect((await ana.ok("setup")).warnings[0].message).toMatch(/not with OpenPGP.*signing\.key/);
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(root, "key")]);
    await ana.ok("config", "signing.key", join(root, "key"));
    expect((await ana.ok("sync")).pushed).toBe(true);
  });

  test("a branch named tmem is named, and another remote takes the place of one that refused", async () => {
    const { coder, bare } = codeTeam();
    const [ana, vault] = [coder("Ana"), bare("vault.git")];
    ana.commit();
    ana.git("push", "--quiet", "origin", "HEAD:refs/heads/tmem");
    expect((await ana.ok("setup")).warnings[0].message).toMatch(/has a branch named tmem.*Rename or delete/);
    expect((await ana.ok("setup", "--remote", vault)).warnings).toEqual([]);
    expect(JSON.parse(ana.read(".tmem.json")).remote).toBe(vault);
  });
});
