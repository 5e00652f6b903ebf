import { expect, test } from "vitest";
import { BRANCH, codes, rejections, signingTeam } from "../../support/signing.js";

const PURGE = ["redact", "--text", "Zorblatt", "--reason", "Customer data", "--purge"];
const allObjects = ({ cli }) => cli.git("--git-dir=.tmem", "cat-file", "--batch-all-objects", "--batch");

test.each([
  ["before", { "deploy.md": "Zorblatt deploys on Tuesdays.\n" }],
  ["after", undefined],
])(
  "a trusted key purges a text from %s the rule, past the server's hook, and teammates follow by themselves",
  async (_, files) => {
    const { ana, ben, member, person, remote, keyOf, fsck } = await signingTeam(files);
    await person("Admin").ok("hooks", "install", "--server", remote);
    await ana.share({ "customer.md": "Zorblatt is leaving.\n" });
    const bot = await member("Bot", { signs: false });
    bot.write({ "idea.md": "Call Zorblatt.\n" });
    const { branch } = (await bot.sync({ unattended: true })).proposal;
    await ben.sync();
    ben.write({ "late.md": "Zorblatt called.\n" });
    await ben.commit();
    expect(await bot.cli.json(...PURGE)).toMatchObject({ error: { code: "forbidden" } });

    expect((await ana.cli.ok(...PURGE)).outcome).toBe("purged");
    await ben.fetch();
    expect((await ben.status()).attention).toBe(false);
    expect(codes(await ben.sync())).toContain("purged");
    await bot.sync({ unattended: true });
    await ana.sync();
    const fresh = await member("Fresh", { expectSigner: keyOf("Ana").fingerprint });
    expect([fresh.read("late.md"), await rejections(fresh), (await fresh.verify()).problems]).toEqual([
      "[redacted] called.\n",
      [],
      [],
    ]);
    expect((await fresh.trust().list()).required).toBe(true);
    await ana.mergeProposal(branch);
    await ana.sync();
    expect(ana.read("idea.md")).toBe("Call [redacted].\n");
    for (const one of [ana, ben, bot, fresh]) expect(allObjects(one)).not.toMatch(/zorblatt/i);
    fsck(ana, ben);
  },
);

test("a purge that no trusted key signed, or that changes more than it says, gets past neither teammates nor the hook", async () => {
  const { ana, ben, plain, person, remote, tip } = await signingTeam({ "customer.md": "Zorblatt is leaving.\n" });
  const [admin, before] = [person("Admin"), tip()];
  await ana.cli.ok(...PURGE);
  const git = plain();
  const [purge, message] = [git.git("rev-parse", "HEAD"), git.git("log", "-1", "--format=%B")];
  git.graft(purge, [`${purge}^`], { as: "Mallory", message });
  git.push("--force");
  await expect(ben.sync()).rejects.toThrow("No key that you trust signed that");

  admin.git("--git-dir", remote, "update-ref", `refs/heads/${BRANCH}`, before);
  await admin.ok("hooks", "install", "--server", remote);
  expect(() => git.push("--force")).toThrow("only a trusted key");
  git.graft(purge, [`${purge}~2`], { as: "Ana", message });
  expect(() => git.push("--force")).toThrow("more of its history");
  expect([tip(), ben.read("customer.md")]).toEqual([before, "Zorblatt is leaving.\n"]);
});
