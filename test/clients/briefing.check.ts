// What reaches the model of each real client, and when.
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { writeFiles } from "../support/team.js";
import { startModel } from "./model.js";
import { launch, PROGRAMS } from "./programs.js";
import { scene } from "./scene.js";

const CLIENTS = Object.keys(PROGRAMS);
const TASK = "The invoice export times out on large tenants";
const ERRAND = "Find out where the okapi tests are";
const [RULE, WANTED] = [/Never edit files under gen/g, /stream the rows/g];
const times = (request, pattern) => request.match(pattern)?.length ?? 0;
const isSubagents = (request) => request.includes(ERRAND) && !request.includes(TASK);

/** Too many for a briefing, with the one that the task needs at the very end. */
const NOTES = {
  ...Object.fromEntries(
    Array.from({ length: 300 }, (_, i) => [`api/n${i}.md`, `What part ${i} of the service does, in some detail.\n`]),
  ),
  "api/zz.md": "Invoice exports time out on large tenants: stream the rows.\n",
  "rules.md": "---\nalways: true\n---\nNever edit files under gen/.\n",
};

async function member(user, origin, name, client, context) {
  const self = user(name, client);
  // A busy machine must not pass for a slow remote.
  self.env.TMEM_HOOK_TIMEOUT = "50";
  self.git("clone", origin, ".");
  const { workspace } = await self.ok("setup");
  /** Runs the client to its end, and gives the requests that it made. */
  async function run(script, { subagent, ...options } = {}) {
    const model = await startModel(script, subagent);
    context.onTestFinished(model.close);
    const program = launch(client, self, model.url, { prompt: TASK, trusted: self.dir, ...options });
    context.onTestFinished(() => program.signal("SIGKILL"));
    expect(await program.ended, program.output()).toBe(0);
    expect(model.problems).toEqual([]);
    return model.requests;
  }
  return { ...self, workspace, run };
}

async function withNotes(client, context) {
  const { origin, user } = scene();
  const ana = await member(user, origin, "Ana", client, context);
  writeFiles(fs, ana.workspace, NOTES);
  await ana.ok("sync");
  return { ana, origin };
}

test.for(CLIENTS)("%s gets the note that its prompt picks, and a resume repeats nothing", async (client, context) => {
  const { ana } = await withNotes(client, context);
  const [first] = await ana.run([]);
  expect([times(first, RULE), times(first, WANTED)]).toEqual([1, 1]);

  writeFiles(fs, ana.workspace, { "vpn.md": "Staging needs the VPN.\n" });
  await ana.ok("sync");
  const [again] = await ana.run([], { isResumed: true, prompt: `Still: ${TASK}` });
  expect(again).toContain("Done.");
  expect([times(again, RULE), times(again, WANTED), times(again, /Staging needs the VPN/g)]).toEqual([1, 1, 1]);
});

const PLACES = {
  subfolder: (ana) => ana.write({ "packages/web/index.js": "\n" }),
  submodule: (ana, origin) => ana.git("-c", "protocol.file.allow=always", "submodule", "add", origin, "packages/web"),
};
const starts = CLIENTS.flatMap((client) => Object.keys(PLACES).map((place) => [client, place]));

test.for(starts)("%s is briefed once in a %s, and shares", async ([client, place], context) => {
  const { ana, origin } = await withNotes(client, context);
  PLACES[place](ana, origin);
  const cwd = join(ana.dir, "packages/web");
  writeFiles(fs, ana.workspace, { "MEMORY.md": "- [Parts](api/n1.md) - one of many\n" });
  const write = () => writeFiles(fs, ana.workspace, { "last.md": "The cache is cleared on Fridays.\n" });
  const [first] = await ana.run([write], { cwd, trusted: place === "submodule" ? cwd : ana.dir });
  expect([times(first, RULE), times(first, WANTED)]).toEqual([1, 1]);
  // Claude Code loads its folder's index by itself. In a submodule that folder is a link.
  if (client === "claude-code") expect(first).toContain("[Parts](api/n1.md)");
  const message = () => ana.git("--git-dir", origin, "log", "--format=%B", "tmem/main", "--", "last.md");
  await vi.waitFor(() => expect(message()).toContain(`Agent: ${client}\n`), 60_000);
});

// Gemini CLI has no hook for a sub-agent's start.
test.for(CLIENTS.filter((client) => PROGRAMS[client].delegate))(
  "a sub-agent of %s is briefed",
  async (client, context) => {
    const { ana } = await withNotes(client, context);
    const answer = vi.fn();
    const subagent = { owns: isSubagents, script: [answer] };
    // Codex goes on while its sub-agent starts.
    const wait = async () => void (await vi.waitUntil(() => answer.mock.calls.length, 60_000));
    const requests = await ana.run([PROGRAMS[client].delegate(ERRAND), wait], { subagent });
    expect(times(requests.find(isSubagents), RULE)).toBe(1);
  },
);

test("what a sub-agent of Claude Code saves reaches a teammate's sub-agent", async (context) => {
  const { origin, user } = scene();
  const ana = await member(user, origin, "Ana", "claude-code", context);
  ana.write({
    ".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Reviews\nmemory: project\n---\nReview.\n",
  });
  for (const args of [["add", "."], ["commit", "-m", "Set up"], ["push"]]) ana.git(...args);
  const delegate = PROGRAMS["claude-code"].delegate(ERRAND, "reviewer");
  const file = ".claude/agent-memory/reviewer/MEMORY.md";
  const save = { own: "Write", args: { file_path: join(ana.dir, file), content: "Flaky tests live in zebra/.\n" } };
  const saved = await ana.run([delegate], { subagent: { owns: isSubagents, script: [save] } });
  expect(ana.read(file), saved.findLast(isSubagents).match(/"tool_result".{0,600}/)?.[0]).toBe(save.args.content);

  const ben = await member(user, origin, "Ben", "claude-code", context);
  const requests = await ben.run([delegate], { subagent: { owns: isSubagents, script: [] } });
  // Claude Code loads it by itself, into the system prompt.
  const system = JSON.stringify(JSON.parse(requests.find(isSubagents)).system);
  expect([system.includes("Flaky tests live in zebra"), system.includes("read-only")]).toEqual([true, false]);
});
