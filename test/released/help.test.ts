// The snapshots of this folder are what users and their scripts rely on. Read the diff of `vitest -u`: whatever it takes away belongs in CHANGELOG.md.
import { expect, test } from "vitest";
import { sandbox } from "../support/cli.js";

test("the help of tmem", async () => {
  await expect((await sandbox().person("Ana").run("--help")).stdout).toMatchFileSnapshot("snapshots/help.txt");
});
