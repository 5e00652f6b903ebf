import { expect, test } from "vitest";
import { codes, rejections } from "../../support/signing.js";
import { readFiles, states, team } from "../../support/team.js";

const TEXT = "# Customer\n\nZebediah lives at 12 Quince Lane.\nHe pays late.\n";
const REASON = { reason: "Personal data" };

async function expectUnprinted(workspace, path, commit) {
  const printed = [
    await workspace.log({ patch: true }),
    await workspace.context(),
    await workspace.diff(),
    await workspace.conflicts(),
    await workspace.facts().recall({ query: "Quince Lane" }),
  ];
  expect(JSON.stringify(printed)).not.toContain("Zebediah");
  await expect(workspace.showEntry(commit, path)).rejects.toMatchObject({ code: "redacted" });
  await expect(workspace.restore(path, { from: commit })).rejects.toMatchObject({ exitCode: 2 });
  await expect(workspace.blame(path)).rejects.toMatchObject({ exitCode: 2 });
}

test("a redacted entry leaves every folder, and is printed no more, under its earlier name either", async () => {
  const { ana, ben, member, plain, fs } = await team({ "draft.md": TEXT, "keep.md": "Keep\n" });
  const first = await plain.tip();
  await ana.share({ "draft.md": null, "customer.md": `${TEXT}He has a dog.\n` });
  const second = await plain.tip();
  await ana.share({ "draft.md": "Another draft\n" });
  await ben.sync();
  const facts = ben.facts();
  expect(JSON.stringify(await facts.recall({ query: "Quince Lane" }))).toContain("Zebediah");

  expect(codes(await ana.redact("customer.md", REASON))).toEqual(["still-in-history"]);
  await ana.sync();
  expect(await ben.sync()).toMatchObject({ attention: false, entries: [{ path: "customer.md", change: "deleted" }] });
  expect(JSON.stringify(await facts.recall({ query: "Quince Lane" }))).not.toContain("Zebediah");
  for (const one of [ana, ben, await member("Carl", { files: { "customer.md": TEXT } })]) {
    expect(one.files()).toEqual({ "draft.md": "Another draft\n", "keep.md": "Keep\n" });
    await expectUnprinted(one, "customer.md", second);
    await expect(one.showEntry(first, "draft.md")).rejects.toMatchObject({ code: "redacted" });
  }
  expect(JSON.stringify(readFiles(fs, "/ben/.tmem/aside"))).not.toContain("Zebediah");
});

test.each(["uncommitted", "committed"])(
  "a teammate's %s edit stays on their disk, and out of what they push",
  async (how) => {
    const { ana, ben, plain } = await team({ "customer.md": TEXT });
    const old = await plain.tip();
    ben.write({ "customer.md": `${TEXT}He has a parrot.\n`, "other.md": "Other\n" });
    if (how === "committed") await ben.commit();
    await ana.redact("customer.md", REASON);
    await ana.sync();

    const report = await ben.sync();
    expect([report.attention, states(report)]).toEqual([
      true,
      { "customer.md": "rejected-redacted", "other.md": "local-only" },
    ]);
    expect(ben.read("customer.md")).toContain("parrot");
    await expectUnprinted(ben, "customer.md", old);
    for (const { id } of (await ben.log()).commits)
      expect(JSON.stringify(await plain.files(id))).not.toContain("parrot");
    ben.write({ "customer.md": null });
    expect((await ben.sync()).attention).toBe(false);
    await ana.sync();
    expect([ana.files(), (await ben.sync()).head]).toEqual([{ "other.md": "Other\n" }, await plain.tip()]);
  },
);

test("neither a stale clone's rename, nor a concurrent edit, nor plain git brings it back", async () => {
  const { ana, ben, member, plain } = await team({ "customer.md": TEXT });
  const carl = await member("Carl");
  ben.write({ "customer.md": null, "moved.md": TEXT });
  await ana.redact("customer.md", REASON);
  await carl.share({ "customer.md": `${TEXT}More.\n` });
  await ana.sync();
  await plain.commit({ "customer.md": TEXT, "copy.md": TEXT });
  for (const one of [ben, carl, ana]) await one.sync();
  expect([ana.files(), ben.files(), carl.files()]).toEqual([{}, {}, {}]);
  expect(await rejections(ana)).toEqual(["rejected-redacted copy.md", "rejected-redacted customer.md"]);
});

test("an entry that a stale clone renamed and edited stays home under its new name", async () => {
  const { ana, ben, plain } = await team({ "customer.md": TEXT });
  await ana.redact("customer.md", REASON);
  await ana.sync();
  const moved = { "moved.md": `${TEXT}More.\n` };
  await ben.share({ "customer.md": null, ...moved });
  expect([states(await ben.sync()), ben.files()]).toEqual([{ "moved.md": "rejected-redacted" }, moved]);
  expect(JSON.stringify(await plain.files())).not.toContain("Zebediah");
});

test("an open conflict on the entry goes with it", async () => {
  const { ana, ben, plain } = await team({ "customer.md": TEXT });
  await ana.share({ "customer.md": TEXT.replace("12", "13") });
  await ben.share({ "customer.md": TEXT.replace("12", "14") });
  await ana.sync();
  await ana.redact("customer.md", REASON);
  for (const one of [ana, ben]) await one.sync();
  expect([ben.files(), await rejections(ben)]).toEqual([{}, []]);
  expect(JSON.stringify([await plain.files(), await ben.log({ patch: true })])).not.toContain("Zebediah");
});

test("a note redacted before it was shared never leaves, and its name can be freed", async () => {
  const { ana, plain } = await team({ "keep.md": "Keep\n" });
  ana.write({ "customer.md": TEXT });
  await expect(ana.redact("customer.md", { reason: " " })).rejects.toMatchObject({ code: "bad-usage" });
  await expect(ana.redact("nothing.md", REASON)).rejects.toMatchObject({ code: "not-found" });
  await ana.redact("customer.md", REASON);
  await ana.sync();
  for (const { id } of (await ana.log()).commits)
    expect(JSON.stringify(await plain.files(id))).not.toContain("Zebediah");
  await ana.liftRedaction("customer.md");
  expect(states(await ana.share({ "customer.md": TEXT }))).toEqual({ "customer.md": "rejected-redacted" });
  expect(states(await ana.share({ "customer.md": "See the CRM.\n" }))).toEqual({ "customer.md": "local-only" });
});

test("a tombstone survives a rewrite that lacks it", async () => {
  const { ana, plain } = await team({ "customer.md": TEXT, "keep.md": "Keep\n" });
  const before = await plain.tip();
  await ana.redact("customer.md", REASON);
  await ana.sync();
  await plain.reset(before);
  await ana.sync({ acceptRewrite: true });
  expect(ana.files()).toEqual({ "keep.md": "Keep\n" });
  expect(await plain.files()).not.toHaveProperty(["customer.md"]);
});

test("a note that was never shared is erased from the home history, and the team hears nothing of it", async () => {
  const { ana, fs, plain } = await team({ "keep.md": "Keep\n" });
  await ana.share({ "diary.md": "---\ntype: user\n---\nZebediah annoys me.\n" });
  await ana.share({ "diary.md": null });
  const tip = await plain.tip();
  expect(codes(await ana.redact("diary.md", { reason: "Private" }))).toEqual(["never-shared"]);
  await ana.sync();
  expect([await plain.tip(), JSON.stringify(readFiles(fs, "/ana/.tmem")).includes("Zebediah")]).toEqual([tip, false]);
});
