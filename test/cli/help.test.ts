import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/commands/index.js";
import { nameOf } from "../../src/cli/help.js";
import { sandbox } from "../support/cli.js";

const listed = (help) => help.match(/(?<=^ {2})[a-z][a-z-]+(?= {2})/gm);

test("the help fits a screen, starts its examples with setup, and points to a list of every command", async () => {
  const ana = sandbox().person("Ana");
  const { stdout, code } = await ana.run("--help");
  const lines = stdout.trimEnd().split("\n");
  expect([code, lines.length < 24, lines.every(({ length }) => length <= 80)]).toEqual([0, true, true]);
  expect(stdout).toMatch(/Examples:\n {2}tmem setup /);
  expect((await ana.run("help")).stdout).toBe(stdout);

  const all = listed((await ana.run(.../tmem (help --\w+)/.exec(stdout)[1].split(" "))).stdout);
  expect(all).toEqual(
    expect.arrayContaining([...listed(stdout), ...COMMANDS.filter((one) => !one.hidden).map(nameOf)]),
  );
});

test("help <command> is that command's page, and runs nothing", async () => {
  const ana = sandbox().person("Ana");
  const page = await ana.run("init", "--help");
  expect(page.stdout).toContain("tmem init");
  expect(await ana.run("-C", "sync", "help", "init")).toMatchObject({ code: 0, stdout: page.stdout });
  expect(await ana.run("help", "snyc")).toMatchObject({ code: 2, stderr: expect.stringContaining("sync?") });
  expect((await ana.run("status")).stderr).toContain("tmem init");
});

test("search leads to recall, which can look for the word help", async () => {
  const ana = sandbox().person("Ana");
  for (const args of [
    ["search", "status"],
    ["help", "search"],
  ])
    expect(await ana.run(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining("tmem recall") });
  ana.write({ "desk.md": "The help desk opens at nine.\n" });
  await ana.ok("init");
  expect((await ana.run("recall", "help")).stdout).toContain("desk.md");
});
