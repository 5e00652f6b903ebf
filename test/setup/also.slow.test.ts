import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeTeam } from "./code.js";

async function withOrg() {
  const team = codeTeam();
  const [remote, oli, ana] = [team.bare("org.git"), team.person("Oli"), team.coder("Ana")];
  await oli.ok("init", "--remote", remote);
  await oli.share({ "vpn.md": "Every staging host needs the VPN.\n" });
  await ana.ok("setup", "codex", "--yes", "--also", `org=${remote}`);
  ana.publish();
  return { ...team, remote, oli, ana };
}

const recalled = async (person, query) => (await person.json("recall", query)).memories.map(({ path }) => path);

test("a teammate gets it from the project's file, and an empty name drops it", async () => {
  const { coder, remote, ana } = await withOrg();
  expect(JSON.parse(ana.read(".tmem.json")).also).toEqual({ org: { remote, id: expect.any(String) } });
  const ben = coder("Ben");
  ben.pullCode();
  await ben.ok("setup", "codex", "--yes");
  expect(await recalled(ben, "VPN")).toEqual(["@org/vpn.md"]);
  expect((await ben.run("-C", "@org", "log", "vpn.md")).stdout).toContain("Oli");
  await ben.ok("setup", "--yes", "--also", "org=");
  expect(JSON.parse(ben.read(".tmem.json")).also).toBeUndefined();
  expect(await recalled(ben, "VPN")).toEqual([]);
});

test("someone who may only read it is told so, keeps their text, and still gets its news", async () => {
  const { remote, oli, ana } = await withOrg();
  const hook = join(remote, "hooks", "pre-receive");
  await oli.share({ "rota.md": "Page the rota.\n" });
  fs.mkdirSync(join(remote, "hooks"), { recursive: true });
  fs.writeFileSync(hook, "#!/bin/sh\necho 'You are not allowed to push' >&2\nexit 1\n", { mode: 0o755 });
  const [{ dir }] = (await ana.json("status")).also;
  fs.writeFileSync(join(dir, "mine.md"), "Lunch is at noon.\n");
  const { warnings, attention } = await ana.json("sync");
  expect([attention, warnings]).toMatchObject([false, [{ message: /only to read @org.*mine\.md/ }]]);
  expect((await recalled(ana, "lunch rota")).sort()).toEqual(["@org/mine.md", "@org/rota.md"]);
});

test("doctor finds one that the clone has not joined, and setup tells the two copies apart", async () => {
  const { ana } = await withOrg();
  fs.rmSync(join((await ana.json("doctor")).workspace, ".tmem", "also.json"));
  expect((await ana.json("doctor")).checks).toContainEqual(
    expect.objectContaining({ name: "@org", status: "warning", fix: "Run: tmem setup" }),
  );
  expect((await ana.run("setup", "--yes")).stdout).toMatch(/Your copy is .*\n\n@org is .*\nIts copy is .*also/);
});

test("a purge speaks of clones of the code only while the memory is in its repository", async () => {
  const team = codeTeam();
  const ana = team.coder("Ana");
  const purge = async (text) => {
    await ana.ok("add", `${text} is leaving`);
    await ana.ok("sync");
    return (await ana.ok("redact", "--text", text, "--reason", "Asked", "--purge")).warnings.map(({ code }) => code);
  };
  await ana.ok("setup", "codex", "--yes");
  expect(await purge("Zorblatt")).toContain("still-in-clones");
  await ana.ok("setup", "--yes", "--remote", team.bare("vault.git"));
  expect(await purge("Globex")).toEqual(["still-on-host", "teammates-follow", "still-at-home"]);
});

test("a mistyped remote or name changes nothing", async () => {
  const { ana, root } = await withOrg();
  const before = ana.read(".tmem.json");
  for (const pair of [`other=${join(root, "missing.git")}`, "../up=x", "org"])
    expect((await ana.run("setup", "--yes", "--also", pair)).code).toBeGreaterThan(1);
  expect(ana.read(".tmem.json")).toBe(before);
});
