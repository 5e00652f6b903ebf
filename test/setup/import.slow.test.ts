import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/team.js";
import { fakeToken } from "../support/tokens.js";
import { codeTeam } from "./code.js";

const typed = (type, body) => `---\ntype: ${type}\n---\n${body}\n`;

test("the merge driver is not offered for the folder that was imported", async () => {
  const ana = codeTeam().coder("Ana");
  ana.commit({ "bank/MEMORY.md": "# Bank\n" });
  const { stdout } = await ana.run("setup", "codex", "--import", "bank");
  expect(stdout).toContain("Shared 1 of 1");
  expect(stdout).not.toContain("merge-driver");
});

test("an import copies tracked notes once, and a teammate's undoes nothing", async () => {
  const { coder } = codeTeam();
  const [ana, ben] = [coder("Ana"), coder("Ben")];
  const bank = { "bank/deploy.md": "Old script.\n", "bank/db/port.md": "5432\n", "bank/logo.png": "PNG" };
  for (const who of [ana, ben]) who.commit({ ...bank, "AGENTS.md": "Be brief.\n" });
  ana.write({ "bank/mine.md": "Never tracked.\n" });
  const { stdout } = await ana.run("setup", "codex", "--import", "bank");
  expect(stdout).toMatch(
    /Shared 2 of 3 files[\s\S]*logo.png\nKeep bank[\s\S]*AGENTS.md stays .* tmem setup merge-driver/,
  );
  const { workspace } = await ana.ok("setup", "codex", "--yes");
  writeFiles(fs, workspace, { "bank/deploy.md": "New script.\n", "bank/db/port.md": null });
  await ana.ok("sync", "--allow-deletes");

  const { imported, notImported } = await ben.ok("setup", "codex", "--import", "bank");
  expect([imported, notImported.map(({ reason }) => reason)]).toEqual([[], ["differs", "differs", "not-a-note"]]);
  expect((await ben.ok("context")).entries).toEqual([{ path: "bank/deploy.md", text: "New script.\n" }]);
});

test("an import leaves out what git or the folder's own rules ignore", async () => {
  const ana = codeTeam().coder("Ana");
  ana.commit({ ".gitignore": "*.local.md\n/hidden/\n" });
  ana.write({ "bank/a.md": "A\n", "bank/b.local.md": "B\n", "bank/c.md": "C\n", "bank/.tmemignore": "c.md\n" });
  ana.write({ "hidden/d.md": "D\n" });
  expect((await ana.ok("setup", "codex", "--import", "bank")).imported).toEqual(["bank/a.md"]);
  expect((await ana.ok("setup", "codex", "--import", "hidden")).imported).toEqual(["hidden/d.md"]);
});

test("tracked feedback is shared, and each note that is not is named with its reason", async () => {
  const { coder, contents, remote } = codeTeam();
  const ana = coder("Ana");
  ana.commit({
    "bank/MEMORY.md": "- [Mocks](mocks.md) - none\n- [Me](me.md) - Finnish\n",
    "bank/mocks.md": typed("feedback", "Never mock the database."),
    "bank/me.md": typed("user", "Ana speaks Finnish."),
    "bank/key.md": `Use ${fakeToken()}\n`,
  });
  expect(await ana.json("setup", "--import", "bank")).toMatchObject({
    imported: ["bank/mocks.md"],
    notImported: [
      { file: "MEMORY.md", reason: "lines-at-home" },
      { file: "key.md", reason: "rejected" },
      { file: "me.md", reason: "at-home" },
    ],
  });
  expect(contents(remote).match(/Never mock|Finnish/g)).toEqual(["Never mock"]);
});

test.each([
  ["a note", { "bank/me.md": "---\nprivate: true\n---\nAna speaks Finnish.\n", "bank/a.md": "Tuesdays.\n" }, "at-home"],
  ["an index line", { "bank/MEMORY.md": "- Tuesdays\n- <private>Finnish</private>\n" }, "lines-at-home"],
])("%s that says it is private stays home though git tracks it", async (_, files, reason) => {
  const { coder, contents, bare } = codeTeam();
  const [ana, vault] = [coder("Ana"), bare("vault.git")];
  ana.commit(files);
  expect((await ana.json("setup", "--remote", vault, "--import", "bank")).notImported).toMatchObject([{ reason }]);
  expect(contents(vault).match(/Tuesdays|Finnish/g)).toEqual(["Tuesdays"]);
});

test("links lead where they did, and a teammate's check knows how old each line is", async () => {
  const { coder } = codeTeam();
  const [ana, ben] = [coder("Ana"), coder("Ben")];
  const commitIn = (year, files) => {
    ana.env.GIT_AUTHOR_DATE = `${year}-01-01T00:00:00Z`;
    ana.commit(files);
    delete ana.env.GIT_AUTHOR_DATE;
  };
  const links = (list, api, chart) => `[a](${list}#top), [b](${list}), [c](${api}), ![d](${chart}), [e](b.md)\r\n`;
  const old = "[a](list.md#top), [b](docs/bank/list.md), [c](../../api.md), ![d](chart.png), [e](b.md)\r\n";
  const rates = "Rates are in [billing](../../src/billing.ts).\n";
  commitIn(2020, {
    ...{ "src/billing.ts": "1\n", "src/tax.ts": "2\n", "docs/api.md": "API\n", "docs/bank/ci/chart.png": "PNG" },
    ...{ "docs/bank/ci/a.md": old, "docs/bank/ci/b.md": "B\n", "docs/bank/list.md": rates },
  });
  commitIn(2021, { "src/billing.ts": null, "src/tax.ts": null });
  commitIn(2022, { "docs/bank/list.md": `${rates}We removed src/tax.ts.\n` });
  await ana.ok("setup", "--import", "docs/bank");
  ana.git("rm", "-r", "--quiet", "docs/bank/list.md");
  ana.publish();

  ben.pullCode();
  const { workspace } = await ben.ok("setup");
  expect(fs.readFileSync(join(workspace, "bank/ci/a.md"), "utf8")).toBe(
    links("../list.md", "docs/api.md", "docs/bank/ci/chart.png"),
  );
  expect((await ben.ok("check", "--scan")).problems).toMatchObject([
    { code: "stale-reference", path: "bank/list.md", line: 1 },
  ]);
});

test("removing the folder is advised only if nothing loads it by itself", async () => {
  const ana = codeTeam().coder("Ana");
  ana.commit({
    ...{ "plain/a.md": "A\n", "plain/.gitkeep": "", ".cursor/rules/b.md": "B\n", "skills/c/SKILL.md": "C\n" },
    ...{ "pulled/d.md": "D\n", "CLAUDE.md": "Read @pulled/d.md and plain/a.md\n" },
  });
  const advised = [];
  for (const folder of ["plain", ".cursor/rules", "skills", "pulled"])
    advised.push((await ana.run("setup", "--import", folder)).stdout.match(/git rm.*|^Keep [^:]*/m)[0]);
  expect(advised).toEqual(["git rm -r plain", "Keep .cursor/rules", "Keep skills", "Keep pulled"]);
});
