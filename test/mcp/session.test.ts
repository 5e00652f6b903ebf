// What a client meets around its calls: the protocol's revisions, its limits, and syncs in the background.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { acquire } from "../../src/git/lock.js";
import { createServer } from "../../src/mcp/server.js";
import { BIN, cliTeam } from "../support/cli.js";
import { REMOTE, team } from "../support/team.js";

/** Having listed the tools, the SDK's client holds each reply to its output schema. */
async function inMemory(workspace, name, options) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new OlderClient({ name, version: "1" });
  await Promise.all([createServer(workspace, options).server.connect(far), client.connect(near)]);
  expect((await client.listTools()).tools.every(({ outputSchema }) => outputSchema)).toBe(true);
  return async (tool, args = {}) => (await client.callTool({ name: tool, arguments: args })).structuredContent;
}

/** A server in a process group of its own, spoken to in the oldest revision. */
async function bare({ dir, env }, ...flags) {
  const child = spawn(process.execPath, [BIN, "mcp", ...flags], { cwd: dir, env, detached: true });
  onTestFinished(() => child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = async (message) => {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    return JSON.parse((await lines.next()).value);
  };
  const params = { protocolVersion: "2024-11-05", capabilities: {}, clientInfo: { name: "old", version: "1" } };
  const { result } = await send({ jsonrpc: "2.0", id: 0, method: "initialize", params });
  expect(result.protocolVersion).toBe("2024-11-05");
  return { child, send };
}

const write = (content) => ({
  jsonrpc: "2.0",
  method: "tools/call",
  params: { name: "write_document", arguments: { path: "last.md", content } },
});
const bytesOf = (reply) => Buffer.byteLength(JSON.stringify(reply));

test("a client of the current revision discovers the server, and is named on the ledger", async () => {
  const { ana } = await cliTeam({ "a.md": "Alpha\n" });
  const client = new Client(
    { name: "new-agent", version: "1" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp"], cwd: ana.dir, env: ana.env }),
  );
  onTestFinished(() => client.close());
  expect(client.getInstructions()).toContain("call context");
  await client.listTools();
  const call = async (name, args = {}) => (await client.callTool({ name, arguments: args })).structuredContent;
  await call("context");
  await call("write_document", { path: "b.md", content: "Beta\n" });
  expect((await call("context")).text).toContain("Changed since the last briefing:\n- b.md: Beta");
  expect((await call("history")).commits[0].agent).toBe("new-agent");
  expect((await call("read_document", { path: "c.md" })).error.status).toBe(404);
});

test("a known client gets every reply small enough, and all of a text in pages", async () => {
  const big = (word) => Array.from({ length: 900 }, (_, i) => `- "${word}" 部署 ${i}\n`).join("");
  const many = Object.fromEntries(
    Array.from({ length: 150 }, (_, i) => [`n/${i}.md`, `${"alpha ".repeat(200)}${i}\n`]),
  );
  const { ana, ben } = await team({ "big.md": big("a"), "port.md": `${big("p")}Port 7000\n` });
  await ana.share({ ...many, "port.md": `${big("p")}Port 7001\n` });
  ben.write({ "port.md": `${big("p")}Port 7002\n` });
  const call = await inMemory(ben, "codex-mcp-client");
  const replies = [
    await call("sync"),
    await call("list_documents"),
    await call("list_conflicts"),
    await call("history", { patch: true, path: "big.md" }),
    await call("history", { path: "n" }),
    await call("recall", { query: "alpha", max_results: 50 }),
    await call("context", { max_tokens: 50_000 }),
  ];
  expect(replies[0].entries[0].path).toBe("port.md");
  expect(replies[2].conflicts[0].leftOut).toContain("tmem conflicts");
  let content = "";
  for (let offset = 0; offset !== undefined; offset = replies.at(-1).nextOffset) {
    if (offset > 0) expect((await call("write_document", { path: "./big.md", content })).error.status).toBe(428);
    replies.push(await call("read_document", { path: "big.md", offset }));
    content += replies.at(-1).content;
  }
  expect(content).toBe(big("a"));
  expect(replies.filter((reply) => reply.error || bytesOf(reply) > 9000).map(Object.keys)).toEqual([]);

  const other = await inMemory(ben, "a-script");
  expect((await other("read_document", { path: "big.md" })).content).toBe(big("a"));
  expect((await other("list_conflicts")).conflicts[0].ours.text).toContain("Port 7002");
});

test("a sync that failed unseen shows in the next reply, once", async () => {
  const { ben, fs: disk } = await team({ "a.md": "A\n" });
  const call = await inMemory(ben, "agent");
  disk.renameSync(REMOTE, "/away");
  await expect(ben.sync()).rejects.toThrow();
  expect((await call("read_document", { path: "a.md" })).syncWarning.code).toBe("remote-not-found");
  expect(await call("list_documents")).not.toHaveProperty("syncWarning");
});

test("a read waits for the first pull, and says so when that takes too long", async () => {
  const { ana, ben } = await team();
  await ana.share({ "a.md": "A\n" });
  const firstPull = new Promise((begin) => setTimeout(begin, 200)).then(() => ben.pull());
  const quick = await inMemory(ben, "agent", { firstPull });
  expect(await quick("read_document", { path: "a.md" })).toEqual({
    path: "a.md",
    content: "A\n",
    hash: expect.any(String),
  });
  const slow = await inMemory(ben, "agent", { firstPull: new Promise(() => {}) });
  expect((await slow("list_documents")).syncWarning.code).toBe("may-be-stale");
  expect((await slow("context")).text).toContain("still under way");
});

test("a message over 10 MiB is refused by its id, and the server goes on and ends", async () => {
  const { ana } = await cliTeam();
  const { child, send } = await bare(ana, "--sync");
  const huge = write('{"id":9}'.repeat(1_500_000));
  for (const message of [
    { id: 1, ...huge },
    { ...huge, id: "two" },
  ])
    expect(await send(message)).toMatchObject({ id: message.id, error: { data: { code: "too-large" } } });
  expect((await send({ id: 3, ...write("Small\n") })).result.structuredContent.path).toBe("last.md");
  child.stdin.end();
  expect((await once(child, "exit"))[0]).toBe(0);
  expect(ana.git("--git-dir", join(ana.dir, "../remote.git"), "show", "tmem/main:last.md")).toBe("Small");
});

test.each([["SIGKILL"], ["SIGTERM", "SIGTERM", "SIGKILL"]])(
  "the last note reaches a slow remote after %s",
  async (...signals) => {
    const { ana } = await cliTeam({ "a.md": "A\n" });
    const remote = join(ana.dir, "../remote.git");
    fs.mkdirSync(join(remote, "hooks"), { recursive: true });
    fs.writeFileSync(join(remote, "hooks/pre-receive"), "#!/bin/sh\nsleep 1\n", { mode: 0o755 });
    const { child, send } = await bare(ana, "--sync");
    await send({ id: 1, ...write("Last\n") });
    const exited = once(child, "exit");
    for (const signal of signals) {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
      await new Promise((next) => setTimeout(next, 150));
    }
    await exited;
    const patience = { timeout: 60_000, interval: 200 };
    await vi.waitFor(() => expect(ana.git("--git-dir", remote, "show", "tmem/main:last.md")).toBe("Last"), patience);
    // It also waits for the process that pushed to let go of the workspace.
    await ana.ok("sync");
  },
);

test("the core tools are few and short, take no vectors, and end no conflict", async () => {
  const { ben } = await team({ "a.md": "A\n" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new OlderClient({ name: "agent", version: "1" });
  await Promise.all([createServer(ben, { tools: "core" }).server.connect(far), client.connect(near)]);
  const tools = (await client.listTools()).tools.map(({ outputSchema: _, ...tool }) => tool);
  expect(tools).toHaveLength(9);
  expect(bytesOf(tools)).toBeLessThan(5000);
  expect(JSON.stringify(tools)).not.toMatch(/embedding|vector|resolve_conflict/);
  const refused = await client.callTool({ name: "resolve_conflict", arguments: { path: "a.md", take: "ours" } });
  expect(refused.structuredContent.error.code).toBe("bad-usage");
});

test("a write that is cancelled while it waits, for the lock or for its turn, is not made", async () => {
  const { ben, fs: disk } = await team({ "a.md": "A\n" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new OlderClient({ name: "agent", version: "1" });
  await Promise.all([createServer(ben).server.connect(far), client.connect(near)]);
  const unlock = await acquire(disk, join(ben.dir, ".tmem/locks/folder"), 1000);
  const cancel = new AbortController();
  const writeTo = (path, options) =>
    client.callTool({ name: "write_document", arguments: { path, content: `${path}\n` } }, undefined, options);
  const cancelled = Promise.allSettled(["first.md", "second.md"].map((path) => writeTo(path, cancel)));
  await vi.waitUntil(() => disk.existsSync(join(ben.dir, ".tmem/locks/folder-queue")));
  cancel.abort();
  await cancelled;
  unlock();
  await writeTo("third.md");
  expect(Object.keys(ben.files()).sort()).toEqual(["a.md", "third.md"]);
});

test("a client has one name on the ledger, and its older name still matches", async () => {
  const { ben } = await team({ "a.md": "A\n" });
  await ben.agentView("codex-mcp-client").write("old.md", "Old\n");
  await (await inMemory(ben, "codex-mcp-client"))("write_document", { path: "new.md", content: "New\n" });
  await ben.agentView("codex-reviewer").write("other.md", "Other\n");
  expect((await ben.log({ agent: "codex" })).commits.map(({ agent }) => agent)).toEqual(["codex", "codex-mcp-client"]);
  await ben.revertActor({ agent: "codex" });
  expect(Object.keys(ben.files()).sort()).toEqual(["a.md", "other.md"]);
});
