import { readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/cli.js";

test("show gives hidden text to a pipe with a warning, and never to a hosted agent", async () => {
  const ana = sandbox().person("Ana");
  ana.write({ "n.md": "Go\u{e0041}\n" });
  await ana.ok("init");
  await ana.ok("commit");
  const stderr = expect.stringContaining("invisible");
  expect(await ana.run("show", "HEAD:n.md")).toMatchObject({ stdout: "Go\u{e0041}\n", stderr });
  expect((await ana.run("show", "HEAD:n.md", "--hosted")).stdout).toBe("Go<U+E0041>\n");
});

test("merge-file names the encodings that it cannot join, and keeps both sides' bytes", async () => {
  const ana = sandbox().person("Ana");
  const ours = Buffer.from("Top\n\nEnd\n\n\xa31\n", "latin1");
  ana.write({ base: "Top\n\nEnd\n", ours, theirs: "→\n\nTop\n\nEnd\n" });
  expect(await ana.run("merge-file", "ours", "base", "theirs")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("UTF-8"),
  });
  const marked = readFileSync(`${ana.dir}/ours`);
  expect([marked.includes(ours), marked.includes("→\n\nTop")]).toEqual([true, true]);
});

test("a huge file is refused unread", async () => {
  const ana = sandbox().person("Ana");
  ana.write({ base: "A\n", huge: "" });
  await ana.ok("init");
  truncateSync(`${ana.dir}/huge`, 3 * 2 ** 30);
  const refusal = (mib) => ({
    code: 2,
    stderr: expect.stringContaining(`huge is larger than the limit of ${mib} MiB`),
  });
  expect(await ana.run("merge-file", "base", "base", "huge")).toMatchObject(refusal(64));
  expect(await ana.run("add", "--batch", "huge")).toMatchObject(refusal(256));
});
