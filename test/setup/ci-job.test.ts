import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BIN, cliTeam, ROOT } from "../support/cli.js";
import { codeTeam, succeeds } from "./code.js";

const page = fs.readFileSync(join(ROOT, "docs/ci.md"), "utf8");
const workflow = /```yaml\n(.*?)```/s.exec(page)[1];

/** Runs a script as someone who has tmem on the PATH, and a home of their own. */
function run(script, { dir, env }, more = {}) {
  const home = `${dir}-home`;
  fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(join(home, "tmem"), `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`, { mode: 0o755 });
  const all = { ...env, HOME: home, PATH: home + delimiter + env.PATH, ...more };
  return spawnSync("bash", ["-ec", script], { cwd: dir, env: all, encoding: "utf8" });
}

test.skipIf(spawnSync("actionlint", ["-version"]).error)("actionlint accepts the documented workflow", () => {
  const { status, stdout } = spawnSync("actionlint", ["-"], { input: workflow, encoding: "utf8" });
  expect([status, stdout]).toEqual([0, ""]);
});

test("the workflow reads the base branch, and no variable that a fork's pull request lacks", () => {
  expect(parse(workflow).jobs.check.steps[0].with.ref).toMatch(/^\$\{\{ github\.base_ref /);
  expect(workflow).not.toContain("vars.");
});

test.skipIf(spawnSync("jq", ["--version"]).error)(
  "the documented check passes on sound memory, and fails on a conflict or another scope",
  async () => {
    const { ana, ben, root, remote, person } = await cliTeam({ "port.md": "Port 7000\n" });
    const { id } = (await ana.ok("status")).scope;
    let runs = 0;
    const job = (file, GITHUB_REPOSITORY = "remote") => {
      const runner = person(`Runner${runs++}`);
      runner.git("init", "--quiet");
      runner.write({ ".tmem.json": JSON.stringify(file) });
      return run(parse(workflow).jobs.check.steps.at(-1).run, runner, { GITHUB_SERVER_URL: root, GITHUB_REPOSITORY });
    };
    succeeds(job({ id }));
    expect(job({ id: "0".repeat(32) })).toMatchObject({ status: 1, stderr: expect.stringContaining("scope") });
    await ana.share({ "port.md": "Port 7001\n" });
    await ben.share({ "port.md": "Port 7002\n" });
    expect(job({ id, remote }, "code")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("::error file=memory/port.md"),
    });
  },
);

test("the cloud agent's recipe joins the team's memory, and leaves the code as it was", async () => {
  const { coder, bare, contents } = codeTeam();
  const [ana, agent, vault] = [coder("Ana"), coder("Agent"), bare("vault.git")];
  await ana.ok("setup", "claude-code", "--remote", vault);
  ana.publish();
  agent.pullCode();
  const [[, first], [, last]] = page.slice(page.indexOf("## A cloud agent")).matchAll(/```sh\n(.*?)```/gs);
  const { stdout } = succeeds(run(`${first}tmem config hosted\ntmem add "The cache is Valkey"\n${last}`, agent));
  expect(stdout).toMatch(/^Joined[\s\S]*^true$/m);
  expect([contents(vault).includes("Valkey"), agent.git("status", "--porcelain")]).toEqual([true, ""]);
});
