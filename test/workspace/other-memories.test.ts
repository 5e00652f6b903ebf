import * as git from "isomorphic-git";
import { expect, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { startAutoSync } from "../../src/workspace/auto-sync.js";
import { add, TOKEN } from "../features/facts/support.js";
import { serving } from "../http/client.js";
import { expectSchema } from "../support/cli.js";
import { readFiles, team, writeFiles } from "../support/team.js";

const VPN = "Every staging host needs the VPN.\n";
const PRIVATE = "I am interviewing at Globex on the third of March, so my mornings are taken.";

/** Ana's project reads an organisation's memory, to which Oli writes from elsewhere. */
async function withOrg(files = {}, options = {}) {
  const context = await team({ "deploy.md": "We deploy on Tuesdays.\n", ...files }, options);
  const { ana, fs } = context;
  await git.init({ fs, gitdir: "/org.git", bare: true });
  const copy = async (dir, name) =>
    (
      await Workspace.clone("/org.git", dir, {
        ...ana.options,
        hosted: false,
        author: { name, email: "x@example.com" },
      })
    ).workspace;
  const oli = await copy("/oli", "Oli");
  const shareAsOli = (changes) => {
    writeFiles(fs, "/oli", changes);
    return oli.sync();
  };
  await shareAsOli({ "vpn.md": VPN });
  const org = await copy("/org", "Ana");
  await ana.linkMemories({ org: { dir: "/org" } });
  const olisFiles = async () => (await oli.sync()) && readFiles(fs, "/oli");
  return { ...context, org, shareAsOli, olisFiles };
}

const recalled = async (member, query) => (await member.facts().recall({ query })).memories.map(({ path }) => path);

test("every reader covers both, and the project's note wins a tie", async () => {
  const { ana } = await withOrg({ "vpn.md": VPN });
  expect(await recalled(ana, "staging VPN")).toEqual(["vpn.md", "@org/vpn.md"]);
  expect((await ana.context()).entries.map(({ path }) => path)).toEqual(["@org/vpn.md", "deploy.md", "vpn.md"]);
  expect((await ana.briefing({ query: "VPN" })).text).toMatch(/^@org\/ is .* in \/org[\s\S]*- @org\/vpn\.md/m);
  expect((await ana.documents().list({ prefix: "@org/" })).documents).toMatchObject([{ path: "@org/vpn.md" }]);
  expect(await ana.documents().read("@org/vpn.md")).toMatchObject({ path: "@org/vpn.md", content: VPN });
  const { related } = await add(ana, "Every staging host needs the bastion.");
  expect(related.map(({ id }) => id).sort()).toEqual(["@org/vpn.md:1", "vpn.md:1"]);
});

test("to erase a text names each other memory that still has it", async () => {
  const { ana } = await withOrg({ "vpn.md": VPN });
  const told = async (text, options) =>
    (await ana.redactText(text, { reason: "Asked", ...options })).warnings.filter(
      ({ code }) => code === "other-memory",
    );
  for (const options of [{ dryRun: true }, {}, { purge: true }])
    expect(await told("staging host", options)).toMatchObject([
      { message: expect.stringMatching(/^@org holds .* tmem -C @org redact --text/) },
    ]);
  expect(await told("Tuesdays", { dryRun: true })).toEqual([]);
});

test("doctor says when its last sync failed, and when it is gone", async () => {
  const { ana, fs } = await withOrg();
  const check = async () => (await ana.checkHealth()).find(({ name }) => name === "@org");
  expect(await check()).toMatchObject({ status: "ok" });
  fs.rmSync("/org.git", { recursive: true });
  await ana.sync();
  expect(await check()).toMatchObject({ status: "warning", message: expect.stringContaining("last sync failed") });
  fs.rmSync("/org", { recursive: true });
  expect(await check()).toMatchObject({ status: "warning", fix: "Run: tmem setup" });
});

test("a sync keeps it current, and the briefing tells its news", async () => {
  const { ana, shareAsOli } = await withOrg();
  await ana.briefing();
  await shareAsOli({ "oncall.md": "Page the rota.\n" });
  const report = await ana.sync();
  expectSchema("report", report);
  expect(report.also).toMatchObject([{ name: "@org", received: 1 }]);
  expect((await ana.briefing()).text).toMatch(/Changed since the last briefing:\n- @org\/oncall\.md/);
});

test("a write goes there only when its path says so, under that memory's guards", async () => {
  const { ana, plain, olisFiles } = await withOrg();
  const agent = ana.agentView("codex");
  expect(await agent.write("@org/oncall.md", "Page the rota.\n")).toMatchObject({ path: "@org/oncall.md" });
  await agent.write("cart.md", "The cart is in cart/\n");
  await expect(agent.write("@org/key.md", TOKEN)).rejects.toMatchObject({ code: "secret", message: /^In @org/ });
  await expect(agent.write("@org/../ana/x.md", "x")).rejects.toMatchObject({ code: "unsafe-path" });
  await expect(agent.rename("cart.md", "@org/cart.md")).rejects.toMatchObject({ code: "bad-usage" });
  await agent.rename("@org/oncall.md", "@org/rota.md");
  await agent.facts.expire({ ids: ["@org/vpn.md"], reason: "The VPN is gone" });
  expect((await agent.sync()).also).toMatchObject([{ shared: 2, unshared: 0 }]);
  expect(await olisFiles()).toEqual({ "rota.md": "Page the rota.\n", "vpn.md": expect.stringContaining("is gone") });
  expect(Object.keys(await plain.files()).filter((path) => path.endsWith(".md"))).toEqual(["cart.md", "deploy.md"]);
});

test("the project's home text stays out of it, by a tool or as a file, until a person shares it", async () => {
  const { ana, org, fs, olisFiles } = await withOrg();
  ana.write({ "me.md": `---\ntype: user\n---\n${PRIVATE}\n` });
  const { warnings } = await ana.agentView("codex").write("@org/hours.md", `# Hours\n\n${PRIVATE}\n`);
  expect(warnings).toMatchObject([{ code: "kept-home", path: "@org/hours.md", message: /tmem -C @org/ }]);
  writeFiles(fs, "/org", { "MEMORY.md": `- Use the rota\n- ${PRIVATE.replace("third", "fourth")}\n` });
  await org.sync();
  await ana.sync();
  expect(await olisFiles()).toEqual({ "MEMORY.md": "- Use the rota\n", "vpn.md": VPN });
  await org.share(["hours.md"]);
  await ana.sync();
  expect((await olisFiles())["hours.md"]).toContain("Globex");
});

test("its being offline or gone never stops the project's, and loses no text", async () => {
  const { ana, ben, fs, olisFiles } = await withOrg();
  await ana.documents().write("@org/oncall.md", "Page the rota.\n");
  fs.renameSync("/org.git", "/away.git");
  const report = await ana.share({ "cart.md": "The cart is in cart/\n" });
  expect(report).toMatchObject({
    attention: false,
    warnings: [{ code: "other-memory", message: /oncall\.md, stayed in \/org/ }],
  });
  await ben.sync();
  expect(ben.read("cart.md")).not.toBeNull();
  fs.renameSync("/away.git", "/org.git");
  await ana.sync();
  expect(await olisFiles()).toHaveProperty(["oncall.md"]);
  fs.rmSync("/org", { recursive: true });
  expect(await recalled(ana, "deploy VPN")).toEqual(["deploy.md"]);
  expect((await ana.sync()).warnings).toMatchObject([{ message: /tmem setup/ }]);
});

test("a note that is missing from its store does not stop a search of the project's", async () => {
  const { ana, fs } = await withOrg();
  const { hash } = await ana.documents().write("@org/sign.md", "Staging\n");
  fs.rmSync(`/org/.tmem/objects/${hash.slice(0, 2)}/${hash.slice(2)}`);
  expect(await recalled(ana, "deploy staging")).toEqual(["deploy.md"]);
  expect((await ana.briefing()).text).toContain("deploy.md");
});

test("while it is disputed a person's agent is told so, and a hosted one gets only the project's", async () => {
  const { ana, fs, shareAsOli } = await withOrg();
  await shareAsOli({ "vpn.md": "Every staging host needs the bastion.\n", "oncall.md": "Page the staging rota.\n" });
  writeFiles(fs, "/org", { "vpn.md": "Every staging host needs a ticket.\n" });
  expect(await ana.sync()).toMatchObject({ attention: false, warnings: [{ message: /tmem -C @org status/ }] });
  expect((await ana.facts().recall({ query: "host" })).memories).toMatchObject([{ disputed: true }]);
  await ana.setSetting("hosted", true);
  await ana.setSetting("hosted.block", "affected");
  expect(await recalled(ana, "staging deploy")).toEqual(["deploy.md"]);
  expect((await ana.briefing()).text).toMatch(/@org is unavailable/);
  await expect(ana.documents().read("@org/oncall.md")).rejects.toMatchObject({ code: "unavailable" });
});

test("the page lists, finds, reads, saves and renames its notes", async () => {
  const { ana, fs } = await withOrg();
  const api = await serving(ana);
  expect((await api.get("/v1/entries")).entries.map(({ path }) => path)).toContain("@org/vpn.md");
  expect((await api.get("/v1/search?q=staging")).matches).toMatchObject([{ path: "@org/vpn.md" }]);
  const { hash } = await api.get("/v1/entries/@org/vpn.md");
  expect(await api.put("/v1/entries/@org/vpn.md", { content: "Use the VPN.\n", base: hash })).toMatchObject({
    path: "@org/vpn.md",
  });
  expect((await api.get("/v1/log?path=@org/vpn.md")).commits).toHaveLength(2);
  expect((await api.post("/v1/move", { from: "@org/vpn.md", to: "vpn.md" })).status).toBe(400);
  expect((await api.post("/v1/move", { from: "@org/vpn.md", to: "@org/net.md" })).path).toBe("@org/net.md");
  expect(readFiles(fs, "/org")).toEqual({ "net.md": "Use the VPN.\n" });
});

test("a server that stops shares a last write to the other memory", async () => {
  const { ana, olisFiles } = await withOrg();
  const sync = startAutoSync(ana, {});
  await sync.first;
  await ana.documents().write("@org/badge.md", "Visitors need a badge.\n");
  sync.nudge();
  await sync.stop();
  expect(await olisFiles()).toMatchObject({ "badge.md": "Visitors need a badge.\n" });
});
