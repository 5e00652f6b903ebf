import { describe, expect, onTestFinished, test } from "vitest";
import { BIN, cliTeam, expectSchema, sandbox } from "../support/cli.js";
import { connect } from "../support/mcp.js";
import { fakeToken } from "../support/tokens.js";
import { race } from "./race.js";

const NOTE = "---\nname: service # short\n---\nThe port is 7000.\n\nDeploys run on Monday.\n";
const BY_AGENT = NOTE.replace("7000", "7001");
const outside = (text) => text.replace("Monday", "Friday");
const DIVERGENCE = { error: { type: "urn:ok:error:disk-divergence", status: 409 } };
const RECONCILED = { contentDivergence: { kind: "disk-edit-reconciled" } };

async function agentOf(person, ...flags) {
  const agent = await connect({ args: [BIN, "mcp", ...flags], cwd: person.dir, env: person.env });
  onTestFinished(async () => {
    await agent.client.close();
    expect(agent.protocolErrors).toEqual([]);
  });
  return agent;
}

async function solo(files) {
  const ana = sandbox().person("Ana");
  ana.write(files);
  await ana.ok("init");
  await ana.ok("commit");
  return { ana, ...(await agentOf(ana)) };
}

test("the prompt tidy gives an agent what needs judgement, and changes nothing", async () => {
  const files = { "a.md": "[1](queue.md) [2](lost.md)\n", "ops/queue.md": "Queues retry.\n" };
  const { ana, client } = await solo(files);
  expect((await client.listPrompts()).prompts).toMatchObject([{ name: "tidy" }]);
  const [{ content }] = (await client.getPrompt({ name: "tidy" })).messages;
  expect(content.text).toMatch(/Never rewrite.*a\.md:1 links to lost\.md.*1 repair/s);
  expect(ana.read("a.md")).toBe(files["a.md"]);
  await expect(client.getPrompt({ name: "other" })).rejects.toThrow(/only prompt/);
});

describe("each writing tool", () => {
  const path = "a.md";
  const RECONCILING = [
    ["write_document", { path, content: BY_AGENT }, path, BY_AGENT],
    ["edit_document", { path, find: "7000", replace: "7001" }, path, BY_AGENT],
    ["edit_frontmatter", { path, patch: { name: "api" } }, path, NOTE.replace("service", "api")],
    ["rename_document", { from: path, to: "docs/b.md" }, "docs/b.md", NOTE],
  ];

  test.each(RECONCILING)(
    "%s commits as the agent, and keeps an outside edit, which is not the agent's",
    async (tool, args, at, result) => {
      const { ana, call } = await solo({ [path]: NOTE });
      expectSchema("document", await call("read_document", { path }));
      const quiet = await call(tool, args);
      expectSchema("write", quiet);
      expect([quiet.contentDivergence, ana.files()]).toEqual([undefined, { [at]: result }]);

      ana.write({ [at]: null, [path]: NOTE });
      await ana.ok("commit");
      await call("read_document", { path });
      await call("read_document", { path: "docs/b.md" });
      ana.write({ [path]: outside(NOTE) });
      expect(await call(tool, args)).toMatchObject(RECONCILED);
      expect(ana.files()).toEqual({ [at]: outside(result) });
      expect((await ana.ok("log", "-n", "2")).commits.map(({ agent }) => agent)).toEqual(["test-agent", null]);
    },
  );

  test.each([
    ["delete_document", { path }, null],
    ["undo", { path }, NOTE],
    ["rollback", { path, to: "HEAD~2" }, NOTE],
  ])("%s refuses while the disk differs from what the agent knows", async (tool, args, result) => {
    const { ana, call } = await solo({ [path]: NOTE });
    expect(await call(tool, args)).toMatchObject({ error: { status: 428 } });
    await call("read_document", { path });
    await call("write_document", { path, content: BY_AGENT });
    ana.write({ [path]: outside(BY_AGENT) });
    for (const _ of ["first", "again"]) expect(await call(tool, args)).toMatchObject(DIVERGENCE);
    expect(ana.read(path)).toBe(outside(BY_AGENT));

    await call("read_document", { path });
    expect((await call(tool, args)).error).toBeUndefined();
    expect(ana.read(path)).toBe(tool === "undo" ? outside(NOTE) : result);
  });
});

test("guards and bad arguments answer with a problem, and write nothing", async () => {
  const { ana, call } = await solo({ "a.md": NOTE });
  const token = fakeToken();
  for (const [args, status] of [
    [{ path: "../out.md", content: "x" }, 400],
    [{ path: ".tmem/x.md", content: "x" }, 400],
    [{ path: "A.md", content: "x" }, 400],
    [{ path: "run.sh", content: "x" }, 400],
    [{ path: "b.md" }, 400],
    [{ path: "b.md", content: token }, 422],
    [{ path: `${token}.md`, content: "x" }, 422],
    [{ path: "b.md", content: "x".repeat(2 ** 20 + 1) }, 413],
    [{ path: "a.md", content: "never read" }, 428],
  ]) {
    const { error } = await call("write_document", args);
    expectSchema("problem", error);
    expect([error.status, JSON.stringify(error).includes(token)]).toEqual([status, false]);
  }
  expect(ana.files()).toEqual({ "a.md": NOTE });
});

test("long results come in pages, and part of a text is no base for replacing it", async () => {
  const long = "A line of the long note.\n".repeat(5000);
  const many = Object.fromEntries(Array.from({ length: 900 }, (_, i) => [`n/${i}.md`, `${i}\n`]));
  const { call } = await solo({ ...many, "long.md": long });
  const first = await call("list_documents", { prefix: "n/" });
  const second = await call("list_documents", { prefix: "n/", cursor: first.nextCursor });
  expect([...first.documents, ...second.documents].map(({ path }) => path)).toEqual(Object.keys(many).sort());

  const start = await call("read_document", { path: "long.md" });
  expect(await call("write_document", { path: "long.md", content: start.content })).toMatchObject({
    error: { status: 428 },
  });
  expect(await call("write_document", { path: "long.md", content: start.content, base: start.hash })).toHaveProperty(
    "error",
  );
  const rest = await call("read_document", { path: "long.md", offset: start.nextOffset });
  expect([start.content + rest.content, rest.nextOffset]).toEqual([long, undefined]);
  expect((await call("write_document", { path: "long.md", content: `${long}More.\n` })).error).toBeUndefined();

  const { commits, nextCursor } = await call("history", { limit: 2 });
  expect([commits[1].moreEntries, (await call("history", { cursor: nextCursor })).commits[0].op]).toEqual([
    801,
    "init",
  ]);
});

test("an agent syncs, sees a conflict and resolves it; a hosted one gets no text and no say", async () => {
  const { ana, ben } = await cliTeam({ "a.md": NOTE, "fine.md": "Undisputed.\n" });
  await ana.share({ "a.md": BY_AGENT });
  const { call } = await agentOf(ben);
  await call("edit_document", { path: "a.md", find: "7000", replace: "7002" });
  const [{ conflict: id }] = (await call("sync")).entries;
  expect(await call("read_document", { path: "a.md" })).toMatchObject({ conflicts: [id] });
  expect((await call("list_conflicts")).conflicts).toMatchObject([{ id, theirs: { text: BY_AGENT } }]);

  const hosted = await agentOf(ben, "--hosted");
  for (const [tool, args] of [
    ["read_document", { path: "fine.md" }],
    ["list_documents"],
    ["list_conflicts"],
    ["history", { patch: true }],
  ]) {
    expect(await hosted.call(tool, args)).toMatchObject({ error: { status: 503 } });
  }
  expect((await hosted.client.listTools()).tools.map(({ name }) => name)).not.toContain("resolve_conflict");
  expect(await hosted.call("resolve_conflict", { id, take: "ours" })).toHaveProperty("error");

  await call("resolve_conflict", { id, take: "theirs" });
  expect(await hosted.call("read_document", { path: "a.md" })).toMatchObject({ content: BY_AGENT });
});

test("--read-only offers only the tools that are marked read-only", async () => {
  const { ana, client } = await solo({ "a.md": NOTE });
  const { tools } = await client.listTools();
  const reader = await agentOf(ana, "--read-only");
  expect((await reader.client.listTools()).tools).toEqual(tools.filter(({ annotations }) => annotations.readOnlyHint));
  expect(tools.find(({ name }) => name === "delete_document").annotations.destructiveHint).toBe(true);
  expect(await reader.call("edit_document", { path: "a.md", find: "7000", replace: "1" })).toHaveProperty("error");
  expect(ana.read("a.md")).toBe(NOTE);
});

test("what one person's agent learns, a teammate's other agent reads, through the config that setup wrote", async () => {
  const { remote, person } = sandbox();
  const start = async (name, client, file) => {
    const one = person(name);
    one.git("init", "--quiet");
    await one.ok("clone", remote, "memory");
    await one.ok("setup", client, "-C", "memory");
    const agent = await connect(
      {
        ...JSON.parse(one.read(file).replace(/\$\{workspaceFolder\}/, one.dir)).mcpServers.tmem,
        cwd: one.dir,
        env: one.env,
      },
      client,
    );
    onTestFinished(() => agent.client.close());
    return { ...one, ...agent };
  };
  const ana = await start("Ana", "cursor", ".cursor/mcp.json");
  await ana.call("write_document", { path: "deploy.md", content: "Deploys run on Friday.\n" });
  await expect
    .poll(() => ana.git("--git-dir", remote, "log", "--all", "--format=%B"), { timeout: 60_000 })
    .toContain("Tmem-Agent: cursor");
  const ben = await start("Ben", "gemini", ".gemini/settings.json");
  expect(await ben.call("read_document", { path: "deploy.md" })).toMatchObject({ content: "Deploys run on Friday.\n" });
});

test("the server answers while its remote hangs", async () => {
  const { ana } = await solo({ "a.md": NOTE });
  await ana.ok("config", "remote", "ssh://127.0.0.1/never.git");
  // The stand-in for ssh connects to nothing, and says nothing.
  const hang = `while test -f ${ana.dir}/a.md && ! test -f ${ana.dir}/over; do sleep 0.2; done; :`;
  const { call } = await agentOf(
    { ...ana, env: { ...ana.env, GIT_SSH_VARIANT: "simple", GIT_SSH_COMMAND: hang } },
    "--sync",
  );
  expect((await call("edit_document", { path: "a.md", find: "7000", replace: "7001" })).commit).toMatch(/^\w{40}$/);
  ana.write({ over: "" });
  await expect
    .poll(async () => (await call("list_documents")).syncWarning?.code, { timeout: 60_000 })
    .toMatch(/^remote-/);
});

test.each(["append", "in-place", "rename"])(
  "two servers and an outside writer (%s) lose nothing and double nothing",
  async (how) => {
    const ana = sandbox().person("Ana");
    await ana.ok("init");
    const {
      acknowledged,
      outside: others,
      wrong,
    } = await race({ bin: BIN, dir: ana.dir, env: ana.env, how, rounds: 80 });
    expect([acknowledged, others > 0, wrong]).toEqual([80, true, []]);
  },
);
