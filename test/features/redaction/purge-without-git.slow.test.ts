import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "../../support/cli.js";
import { startHttpRemote } from "../../support/servers.js";

test("machines without git purge over HTTP and follow, and a host that forbids force pushes changes nothing", async () => {
  const [{ person }, host] = [sandbox(), await startHttpRemote()];
  onTestFinished(() => host.stop());
  const [ana, ben] = ["Ana", "Ben"].map((name) => person(name, { ...host.env, PATH: "" }));
  const { git } = person("Admin");
  await ana.ok("init", "--remote", host.url);
  await ana.share({ "zorblatt.md": "Zorblatt is leaving.\n" });
  await ben.ok("clone", host.url, ".");
  ben.write({ "late.md": "Zorblatt called.\n" });
  const purge = ["redact", "--text", "Zorblatt", "--reason", "Customer data", "--purge"];

  git("--git-dir", host.dir, "config", "receive.denyNonFastForwards", "true");
  expect((await ana.json(...purge)).error).toMatchObject({
    code: "remote-refused",
    hint: expect.stringContaining("force push"),
  });
  expect([(await ana.ok("sync")).entries, ana.read("zorblatt.md")]).toEqual([[], "Zorblatt is leaving.\n"]);

  git("--git-dir", host.dir, "config", "receive.denyNonFastForwards", "false");
  await ana.ok(...purge);
  await ben.ok("sync", "--accept-rewrite");
  await ana.ok("sync");
  expect(ana.files()).toEqual({ "[redacted].md": "[redacted] is leaving.\n", "late.md": "[redacted] called.\n" });
  for (const { dir } of [ana, ben]) {
    git("--git-dir", `${dir}/.tmem`, "fsck", "--strict");
    expect(git("--git-dir", `${dir}/.tmem`, "cat-file", "--batch-all-objects", "--batch")).not.toMatch(/zorblatt/i);
  }
});
