import { log } from "isomorphic-git";
import { expect, test } from "vitest";
import { office } from "../../support/signing.js";
import { BRANCH, REMOTE, states, team } from "../../support/team.js";

const TEXT = "# Customer\n\nZebediah lives at 4 Elm Road.\n";
const EDITED = `${TEXT}\nHe pays late.\n`;

test("a note redacted before the very first push never leaves", async () => {
  const box = office();
  const ana = box.person("Ana");
  await ana.ok("init", "--remote", box.remote);
  ana.write({ "customer.md": TEXT, "port.md": "7000\n" });
  await ana.ok("commit");
  await ana.ok("redact", "customer.md", "--reason", "Personal data");
  await ana.ok("sync");
  const history = ana.git("--git-dir", box.remote, "log", "--all", "-p");
  expect(history).toContain("7000");
  expect(history).not.toContain("Zebediah");
});

test.each(["unshared", "pushed"])("freeing the name does not let a stale clone's %s edit back in", async (how) => {
  const { ana, ben, plain } = await team({ "customer.md": TEXT });
  ben.write({ "customer.md": EDITED });
  if (how === "pushed") await ben.sync();
  await ana.redact("customer.md", { reason: "Personal data" });
  await ana.liftRedaction("customer.md");
  await ana.sync();
  const report = await ben.sync();
  for (const one of [ben, ana]) await one.sync();
  expect(JSON.stringify([await plain.files(), ana.files(), await ana.log({ patch: true })])).not.toContain("Zebediah");
  expect(ben.read("customer.md")).toBe(how === "pushed" ? null : EDITED);
  if (how === "unshared") expect(states(report)).toEqual({ "customer.md": "rejected-redacted" });
});

test("each redaction empties the cache of vectors, once", async () => {
  const { ana, ben, fs: disk } = await team({ "customer.md": TEXT });
  const cache = (name) => {
    disk.mkdirSync(`/${name}/.tmem/cache/vectors`, { recursive: true });
    disk.writeFileSync(`/${name}/.tmem/cache/vectors/model`, "rows");
    return () => disk.existsSync(`/${name}/.tmem/cache/vectors/model`);
  };
  const caches = ["ana", "ben"].map(cache);
  await ana.redact("customer.md", { reason: "Personal data" });
  for (const one of [ana, ben]) await one.sync();
  expect(caches.map((exists) => exists())).toEqual([false, false]);
  const later = cache("ben");
  await ben.share({ "port.md": "7000\n" });
  expect(later()).toBe(true);
});

test.each(["here", "by a teammate"])(
  "other unpushed edits keep their agent and time when a note is redacted %s",
  async (where) => {
    const { ana, ben, member, fs, plain } = await team({ "zoe.md": "Zoe lives on Elm Road.\n" });
    ben.write({ "lint.md": "Lint first.\n" });
    await ben.as("codex").commit({ message: "On linting" });
    ben.write({ "zoe.md": "Zoe lives on Oak Lane.\n", "vpn.md": "Use the VPN.\n" });
    await ben.as("cursor").commit({ message: "She moved to Oak Lane" });
    const credit = async (who, path) =>
      (await who.log({ path })).commits.map(({ author, agent, time }) => ({ author, agent, time }));
    const before = [await credit(ben, "lint.md"), await credit(ben, "vpn.md")];
    await (where === "here" ? ben : ana).redact("zoe.md", { reason: "Personal data" });
    for (const one of [ana, ben]) await one.sync();
    const cy = await member("Cy");
    expect([await credit(cy, "lint.md"), await credit(cy, "vpn.md")]).toEqual(before);
    const commits = await log({ fs, gitdir: REMOTE, ref: BRANCH });
    const history = JSON.stringify([commits, await Promise.all(commits.map(({ oid }) => plain.files(oid)))]);
    expect(history).toContain("On linting");
    expect(history).not.toContain("Oak Lane");
  },
);
