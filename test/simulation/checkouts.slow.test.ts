// tmem asks git itself what a checkout wrote, and reads the times of its index. A model of that would prove nothing, so
// these seeded schedules run on a real disk, with the memory inside a real repository.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { EnclosingRepository } from "../../src/engine/enclosing/history.js";
import { Workspace } from "../../src/index.js";
import { sandbox } from "../support/cli.js";
import { readFiles, writeFiles } from "../support/team.js";
import { seeded } from "./random.js";
import { tolerating } from "./steps.js";

const STEPS = 16;
const PATHS = ["a.md", "MEMORY.md", "dir/c.md"];
const MOVES = [
  "checkout -qf old",
  "checkout -qf older",
  "checkout -qf main",
  "checkout -qf main",
  "checkout -qf --detach main~1",
  "reset -q --hard",
];
const ACTS = ["git", "git", "git", "sync", "sync", "disk", "agent", "page", "teammate"];

/** Each step has a line of its own, so no two edits conflict, and what the memory must say is always known. */
const note = (path, age) =>
  `# ${path}, ${age}\n${Array.from({ length: STEPS }, (_, i) => `\n## Part ${i}\n\nStep ${i} is open.\n`).join("")}`;
const memoryAt = (age, paths) => Object.fromEntries(paths.map((path) => [path, note(path, age)]));

async function play(seed) {
  const random = seeded(seed);
  const pick = (items) => items[random(items.length)];
  const { person, remote } = sandbox();
  const [code, other] = [person("Ana"), person("Ben")];
  const git = (...lines) => lines.map((line) => code.git(...line.split(" ")));
  const dir = join(code.dir, "memory");
  git("init -qb main");
  for (const [branch, paths] of Object.entries({ older: ["a.md", "gone.md"], old: ["a.md", "MEMORY.md"] })) {
    fs.rmSync(dir, { recursive: true, force: true });
    writeFiles(fs, dir, memoryAt(branch, paths));
    git("add -A", "commit -qm Track", `branch ${branch}`);
  }
  code.write({ ".gitignore": "/memory/\n" });
  git("rm -rq --cached memory", "add .gitignore", "commit -qm Untrack");

  const expected = memoryAt("now", PATHS);
  writeFiles(fs, dir, expected);
  const { workspace: ana } = await Workspace.init(dir, { remote, env: code.env });
  await ana.sync();
  const { workspace: ben } = await Workspace.clone(remote, other.dir, { env: other.env });

  const story = [];
  let isUnseen = false;
  const acts = {
    async git() {
      // Git writes over an ignored file without a word, and what tmem never saw it cannot keep.
      if (isUnseen) await ana.commit();
      isUnseen = false;
      story.push(pick(MOVES));
      git(story.at(-1));
    },
    async sync() {
      await ana.sync();
      await ben.sync();
      assert.deepEqual(other.files(), expected, `A checkout was shared, or an edit lost: ${story.join(", ")}`);
    },
    disk(path, edit) {
      const text = readFiles(fs, dir)[path];
      if (text === undefined) return;
      writeFiles(fs, dir, { [path]: edit(text) });
      isUnseen = true;
      expected[path] = edit(expected[path]);
    },
    async agent(path, edit) {
      const documents = ana.as("agent").documents();
      const read = await documents.read(path).catch(tolerating(["not-found"]));
      if (!read) return;
      await documents.write(path, edit(read.content));
      expected[path] = edit(expected[path]);
    },
    async page(path, edit) {
      const { editing } = await ana.review();
      const read = await editing.read(path).catch(tolerating(["not-found"]));
      if (!read) return;
      await editing.put(path, { content: edit(read.content), base: read.hash });
      expected[path] = edit(expected[path]);
    },
    async teammate(path, edit) {
      other.write({ [path]: edit(other.read(path)) });
      await ben.sync();
      expected[path] = edit(expected[path]);
    },
  };
  for (let i = 0; i < STEPS; i++) {
    const [act, path] = [pick(ACTS), pick(PATHS)];
    story.push(["git", "sync"].includes(act) ? act : `${act} ${path}`);
    await acts[act](path, (text) => text.replace(`Step ${i} is open`, `Step ${i} is done`));
  }
  await acts.sync();
  git("checkout -qf main");
  await acts.sync();
  assert.deepEqual(readFiles(fs, dir), expected, `The memory did not come back: ${story.join(", ")}`);
}

const SEEDS = Array.from({ length: Number(process.env.RUNS ?? 6) }, (_, i) => Number(process.env.SEED ?? 1) + i);

test.each(SEEDS)("no checkout is shared and no edit is lost in schedule %i", play);

test("it catches a tmem that does not ask what git did", async () => {
  vi.spyOn(EnclosingRepository, "around").mockReturnValue(null);
  await expect(play(1)).rejects.toThrow("A checkout was shared");
});
