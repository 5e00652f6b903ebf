import { describe, expect, test } from "vitest";
import { formerFindings } from "../../src/guards/secrets/index.js";
import { states, team } from "../support/team.js";
import { noise } from "../support/tokens.js";

const password = (seed) => `DB_PASSWORD=${noise(20, seed)}\n`;
const OLD = `# Database\n\n${password(1)}\nPort 5432\n`;
const warnings = (report) => (report.warnings ?? report.problems).map(({ code, path }) => [code, path]);

test("a new memory asks for no more than the first rules, which every version has", async () => {
  const { plain } = await team({ "a.md": "A\n" });
  expect(JSON.parse((await plain.files())[".tmem-meta/manifest.json"]).policy.secretRules).toBe(1);
});

test("a pasted credential is refused by every writer, until it is allowed", async () => {
  const { ana, ben, plain } = await team({ "a.md": "A\n" });
  await expect(ana.documents().write("b.md", password(1))).rejects.toMatchObject({ code: "secret" });
  await expect(ana.facts().store({ entries: [{ text: password(1) }] })).rejects.toMatchObject({ code: "secret" });
  await expect(ana.commit({ message: password(1) })).rejects.toMatchObject({ code: "secret" });
  expect((await ana.share({ "db.md": OLD })).entries).toMatchObject([
    { state: "rejected-secret", rule: "named-credential", line: 3 },
  ]);
  expect(JSON.stringify(await plain.files())).not.toContain(noise(20, 1));

  await ana.allow("db.md");
  await ana.sync();
  expect(warnings(await ben.sync())).toEqual([]);
  expect(ben.read("db.md")).toBe(OLD);
});

describe("a credential that a tmem without the rule has shared", () => {
  async function shared() {
    const context = await team({ "a.md": "A\n" });
    await context.plain.commit({ "db.md": OLD });
    const arrival = await context.ana.sync();
    await context.ben.sync();
    return { ...context, arrival };
  }

  test("arrives with a warning, and is not rejected", async () => {
    const { ana, arrival, plain, member } = await shared();
    expect([states(arrival), arrival.attention]).toEqual([{ "db.md": "remote-only" }, false]);
    for (const report of [arrival, await ana.check(), (await member("Cy")).joined]) {
      expect(warnings(report)).toEqual([["shared-secret", "db.md"]]);
      expect(JSON.stringify(report)).not.toContain(noise(20, 1));
    }
    expect((await plain.files())["db.md"]).toBe(OLD);
    await ana.allow("db.md");
    expect(warnings(await ana.check())).toEqual([]);
  });

  test("leaves its entry open to reading, editing, merging and renaming", async () => {
    const { ana, ben } = await shared();
    const documents = ana.documents();
    expect((await documents.read("db.md")).content).toBe(OLD);
    await documents.write("db.md", OLD.replace("5432", "5433"));
    await ana.sync();
    expect(states(await ben.share({ "db.md": OLD.replace("\n\n", "\n\nAsk Ana.\n\n") }))).toEqual({
      "db.md": "clean-apply",
    });
    const moved = `${ben.read("db.md")}\nMoved.\n`;
    expect((await ben.share({ "db.md": null, "ops/db.md": moved })).attention).toBe(false);
    await ana.sync();
    expect(ana.read("ops/db.md")).toBe(moved);
  });

  test("does not stop a conflict from being resolved", async () => {
    const { ana, ben } = await shared();
    await ana.share({ "db.md": "# Database\n\nSee the vault.\n\nPort 1\n" });
    await ben.share({ "db.md": OLD.replace("5432", "2") });
    await ben.resolve("db.md", { content: OLD.replace("5432", "3") });
    expect(ben.read("db.md")).toContain("Port 3");
  });

  test("covers no other credential, and no copy in another entry", async () => {
    const { ana } = await shared();
    expect(states(await ana.share({ "db.md": OLD + password(2), "copy.md": OLD }))).toEqual({
      "copy.md": "rejected-secret",
      "db.md": "rejected-secret",
    });
  });
});

describe("a text that the first secret rules took for a password", () => {
  const text = `Image: docker://alpine:3.20@sha256:${noise(64, 1, "0123456789abcdef")}\nCI: ${["postgres://ci", "ci@db/app"].join(":")}\n`;

  const rulesOf = async (plain) => JSON.parse((await plain.files())[".tmem-meta/manifest.json"]).policy.secretRules;

  test("is shared without an allowance, and raises the team's rules once", async () => {
    const { ana, ben, plain } = await team({ "a.md": "A\n" });
    const report = await ana.share({ "ci.md": text });
    expect([states(report), warnings(report)]).toEqual([
      { "ci.md": "local-only" },
      [["secret-rules-raised", undefined]],
    ]);
    expect(await rulesOf(plain)).toBe(2);
    expect(Object.keys(await plain.files()).filter((path) => path.startsWith(".tmem-meta/allow/"))).toEqual([]);
    expect(states(await ben.sync())).toEqual({ "ci.md": "remote-only" });
    expect(warnings(await ben.share({ "cd.md": text }))).toEqual([]);
  });

  test("raises them when it travels as one side of a conflict", async () => {
    const { ana, ben, plain } = await team({ "ci.md": "Image: none\n" });
    await ana.share({ "ci.md": "Image: debian\n" });
    expect(states(await ben.share({ "ci.md": text }))).toEqual({ "ci.md": "both-changed" });
    expect(await rulesOf(plain)).toBe(2);
  });

  test("raises nothing where the team has allowed it", async () => {
    const { ana, plain } = await team({ "a.md": "A\n" });
    const allowances = formerFindings(Buffer.from(text)).map(({ rule, fingerprint }, i) => [
      `.tmem-meta/allow/${i}.json`,
      JSON.stringify({ path: "ci.md", rule, fingerprint }),
    ]);
    await plain.commit({ "ci.md": text, ...Object.fromEntries(allowances) });
    await ana.sync();
    expect(states(await ana.share({ "ci.md": `${text}\nMore.\n` }))).toEqual({ "ci.md": "local-only" });
    expect(await rulesOf(plain)).toBe(1);
  });
});

test("a team with later secret rules stops this tmem", async () => {
  const { ana, plain } = await team({ "a.md": "A\n" });
  const manifest = JSON.parse((await plain.files())[".tmem-meta/manifest.json"]);
  manifest.policy.secretRules = 3;
  await plain.commit({ ".tmem-meta/manifest.json": JSON.stringify(manifest) });
  await expect(ana.sync()).rejects.toMatchObject({ code: "newer-format" });
});
