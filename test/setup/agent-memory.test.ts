import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { AGENT_MEMORY, copyAgentMemory } from "../../src/setup/agent-memory.js";
import { readFiles, writeFiles } from "../support/team.js";

test("a host and a container that share a clone never see, take or delete each other's notes at home", async () => {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tmem-agents-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const [clone, copy] = [join(root, "clone"), join(root, "clone", AGENT_MEMORY)];
  execFileSync("git", ["init", "--quiet", clone]);
  const open = async (name) => {
    fs.mkdirSync(join(root, name));
    return (await Workspace.init(join(root, name), { env: {}, author: { name, email: "ana@example.com" } })).workspace;
  };
  const [host, box] = [await open("host"), await open("box")];
  const mine = { "agent-memory/reviewer/me.md": "Dana is on a performance plan.\n" };
  writeFiles(fs, host.dir, mine);
  await host.keepHome(Object.keys(mine));
  const isInCopy = () => fs.existsSync(join(copy, "reviewer/me.md"));

  for (const workspace of [host, box, host, box, host]) {
    await copyAgentMemory(workspace, clone, { takesDeletions: true });
    expect(isInCopy()).toBe(workspace === host);
  }
  // The host's sub-agent adds to it, and the container's hook is the next to run.
  fs.appendFileSync(join(copy, "reviewer/me.md"), "It ends in May.\n");
  expect(await copyAgentMemory(box, clone)).toEqual([expect.stringContaining("me.md is not shared")]);
  expect([readFiles(fs, host.dir), readFiles(fs, box.dir)]).toEqual([mine, {}]);
});
