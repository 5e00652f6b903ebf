import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, cliTeam, expectSchema, sandbox } from "../support/cli.js";
import { states } from "../support/team.js";
import { fakeToken } from "../support/tokens.js";

test("a clean pull, remote only, local only and both changed, with a store that git accepts throughout", async () => {
  const { ana, ben, fsck } = await cliTeam({ "port.md": "7000\n", "theirs.md": "a\n", "ours.md": "b\n" });
  expect((await ben.ok("pull")).entries).toEqual([]);
  await ana.share({ "port.md": "7001\n", "theirs.md": "c\n" });
  const report = await ben.share({ "port.md": "7002\n", "ours.md": "d\n" });
  expect([report.exit, states(report)]).toEqual([
    1,
    { "port.md": "both-changed", "theirs.md": "remote-only", "ours.md": "local-only" },
  ]);
  expect((await ana.ok("sync")).warnings).toMatchObject([{ code: "open-conflict" }]);
  fsck(ana, ben);

  const [{ id }] = (await ben.ok("conflicts")).conflicts;
  const store = (...args) => ben.git("--git-dir=.tmem", ...args);
  store("gc", "--quiet", "--prune=now");
  expect(["base", "ours", "theirs"].map((side) => store("show", `refs/tmem/conflicts/${id}/${side}`))).toEqual([
    "7000",
    "7002",
    "7001",
  ]);
  expectSchema("record", JSON.parse(store("show", `HEAD:.tmem-meta/conflicts/${id}/record.json`)));
  expect([(await ana.json("check")).exit, (await ben.ok("status")).attention]).toEqual([1, true]);
  expect(await ana.run("context", "--hosted")).toMatchObject({ code: 1, stdout: "" });
  expect((await ana.run("check", "--format", "github")).stdout).toMatch(
    /^::error file=port.md,title=tmem both-changed::/,
  );
  expect((await ben.run("conflicts", id)).stdout).toContain("[-7000-]{+7002+}");

  expect((await ben.run("resolve", "port.md")).stderr).toMatch(/no terminal .* --ours or --theirs/);
  await ben.ok("resolve", "port.md", "--ours");
  expect(store("for-each-ref", "refs/tmem/conflicts")).toBe("");
  for (const person of [ben, ana]) await person.ok("sync");
  expect((await ana.ok("context", "--hosted")).entries).toContainEqual({ path: "port.md", text: "7002\n" });
  expect(store("log", "-1", "--format=%(trailers:key=Tmem-Op,valueonly)")).toBe("resolve");
  for (const args of [
    ["log", "-p"],
    ["show", "HEAD"],
    ["show", "HEAD:port.md"],
    ["blame", "port.md"],
    ["diff"],
    ["config"],
    ["check"],
  ])
    await ana.ok(...args);
  fsck(ana, ben);
});

test("a teammate with only git works with the others, and what is unsafe goes neither way", async () => {
  const { ana, remote, person, fsck } = await cliTeam({ "a.md": "First rule.\n\nSecond rule.\n" });
  const [gil, token] = [person("Gil"), fakeToken()];
  gil.git("clone", "--quiet", "--branch", "tmem/main", remote, ".");
  gil.write({ "a.md": "First rule, by Gil.\n\nSecond rule.\n", "in.md": `${token}\n`, "aux.md": "x\n" });
  fs.symlinkSync("a.md", join(gil.dir, "link.md"));
  for (const args of [
    ["add", "."],
    ["commit", "-qm", "Edit"],
    ["push", "-q"],
  ])
    gil.git(...args);

  const report = await ana.share({
    "a.md": "First rule.\n\nSecond rule, by Ana.\n",
    "out.md": `${token}\n`,
    "a:b.md": "x\n",
  });
  expect(states(report)).toEqual({
    "a.md": "clean-apply",
    "in.md": "rejected-secret",
    "out.md": "rejected-secret",
    "aux.md": "rejected-unsafe-path",
    "link.md": "rejected-unsafe-path",
    "a:b.md": "rejected-unsafe-path",
  });
  expect(fs.readdirSync(ana.dir).sort()).toEqual([".tmem", "a.md", "a:b.md", "out.md"]);
  gil.git("pull", "--quiet", "--ff-only");
  expect([gil.read("a.md"), gil.read("out.md")]).toEqual(["First rule, by Gil.\n\nSecond rule, by Ana.\n", null]);
  for (const args of [["status"], ["diff"], ["log", "-p"], ["conflicts"], ["context"], ["check"], [token]]) {
    expect(JSON.stringify(await ana.run(...args))).not.toContain(token);
  }
  fsck(ana);
});

test("history that git has packed into deltas reads back exactly", async () => {
  const { ana, remote, person, fsck } = await cliTeam();
  const gil = person("Gil");
  gil.git("clone", "--quiet", "--branch", "tmem/main", remote, ".");
  const version = (n) =>
    Array.from({ length: 5000 }, (_, i) => `Line ${i} says ${i % 100 === n ? n : i * 7919}\n`).join("");
  for (let n = 0; n < 40; n++) {
    gil.write({ "big.md": version(n) });
    gil.git("add", ".");
    gil.git("commit", "-qm", `Version ${n}`);
  }
  gil.git("push", "-q");
  await ana.share(Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`many/${i}.md`, `Note ${i}\n`])));
  fsck(ana);
  for (const byOffset of [true, false]) {
    ana.git("--git-dir=.tmem", "-c", `repack.useDeltaBaseOffset=${byOffset}`, "repack", "-adfq");
    for (const back of [0, 17, 39])
      expect((await ana.run("show", `HEAD^2~${back}:big.md`)).stdout).toBe(version(39 - back));
  }
});

test("a tree that names billions of files is refused at once", async () => {
  const { ana, remote, person } = await cliTeam({ "a.md": "1\n" });
  const gil = person("Gil");
  const git = (args, input) =>
    execFileSync("git", ["--git-dir", remote, ...args], { input, env: gil.env, encoding: "utf8" }).trim();
  let item = `100644 blob ${git(["hash-object", "-w", "--stdin"], "x")}`;
  for (let depth = 0; depth < 10; depth++)
    item = `040000 tree ${git(["mktree"], Array.from({ length: 10 }, (_, i) => `${item}\t${i}.md\n`).join(""))}`;
  const tree = git(["mktree"], `${git(["ls-tree", "tmem/main"])}\n${item}\tbomb\n`);
  git(["update-ref", "refs/heads/tmem/main", git(["commit-tree", tree, "-p", "tmem/main", "-m", "Bomb"])]);
  expect(await ana.json("pull")).toMatchObject({ exit: 3, error: { code: "remote-too-large" } });
  await ana.ok("status");
});

test("people who start and sync at the same moment all get through", async () => {
  const { remote, person, fsck } = sandbox();
  const people = ["Ana", "Ben", "Cara", "Dev"].map((name) => person(name));
  await Promise.all(people.map((one) => one.ok("init", "--remote", remote)));
  const reports = await Promise.all(people.map((one, i) => one.share({ [`${i}.md`]: `Note ${i}\n` })));
  expect(reports.map(({ exit }) => exit)).toEqual([0, 0, 0, 0]);
  await Promise.all([people[0].ok("sync"), people[0].ok("sync"), people[0].ok("commit")]);
  expect(Object.keys(people[0].files())).toEqual(["0.md", "1.md", "2.md", "3.md"]);
  fsck(...people);
});

test("resolve takes a file or an editor, and markers never reach the folder", async () => {
  const { ana, ben, root } = await cliTeam({ "a.md": "7000\n", "b.md": "7000\n" });
  await ana.share({ "a.md": "7001\n", "b.md": "7001\n" });
  await ben.share({ "a.md": "7002\n", "b.md": "7002\n" });
  const edit = (EDITOR) => ben.spawn(["resolve", "a.md", "--edit"], { env: { EDITOR, TMPDIR: root } });
  expect(await edit("true")).toMatchObject({ code: 2, stderr: expect.stringContaining("markers") });
  expect(ben.read("a.md")).toBe("7002\n");
  await edit("sed -i -n /7001/p");
  expect((await ben.spawn(["resolve", "b.md", "--file", "-"], { input: "7003\n" })).code).toBe(0);
  expect(ben.files()).toEqual({ "a.md": "7001\n", "b.md": "7003\n" });
});

test("other people's text cannot steer the terminal", async () => {
  const { ana } = await cliTeam();
  ana.write({ "a.md": "\x1b]0;title\x07text\n", "\x1b[2J.md": "x\n" });
  const outputs = [
    await ana.run("diff"),
    await ana.spawn(["commit", "-m", "- \x1b[31mred"], { env: { TMEM_AGENT: "\x9b1m" } }),
  ];
  for (const args of [["log", "-p"], ["blame", "a.md"], ["context"], ["status"], ["check"]])
    outputs.push(await ana.run(...args));
  expect(outputs[2].stdout).toContain("- \\x1b[31mred");
  for (const { stdout, stderr } of outputs) expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
  expect((await ana.spawn(["log"], { env: { FORCE_COLOR: "1" } })).stdout).toContain("\x1b[33m");
  expect((await ana.spawn(["log"], { env: { FORCE_COLOR: "1", NO_COLOR: "1" } })).stdout).not.toContain("\x1b");
});

test("the workspace and its entries are found from a subfolder, -C or TMEM_DIR", async () => {
  const { ana, root } = await cliTeam({ "docs/a.md": "1\n", "-b.md": "2\n" });
  const blamed = async (args, options) => JSON.parse((await ana.spawn(["--json", ...args], options)).stdout).path;
  expect(await blamed(["blame", "a.md"], { cwd: join(ana.dir, "docs") })).toBe("docs/a.md");
  expect(await blamed(["-C", "ana", "blame", "docs/a.md"], { cwd: root })).toBe("docs/a.md");
  expect(await blamed(["blame", "--", "-b.md"], { cwd: root, env: { TMEM_DIR: ana.dir } })).toBe("-b.md");
  expect((await ana.run("--get-yargs-completions", "tmem", "re")).stdout).toContain("resolve");
});

test.skipIf(process.platform !== "linux")("on a terminal, resolve shows each conflict and asks", async () => {
  const { ana, ben } = await cliTeam({ "a.md": "7000\n", "b.md": "7000\n" });
  await ana.share({ "a.md": "7001\n", "b.md": "7001\n" });
  await ben.share({ "a.md": "7002\n", "b.md": "7002\n" });
  // util-linux's script gives the command a real terminal.
  const child = spawn("script", ["-qec", '"$NODE" "$BIN" resolve', "/dev/null"], {
    cwd: ben.dir,
    env: { ...ben.env, NODE: process.execPath, BIN },
  });
  let screen = "";
  child.stdout.on("data", (text) => (screen += text));
  for (const [i, keys] of ["what?\n", "t\n", "\x03"].entries()) {
    await expect
      .poll(() => screen.split("[o]urs (Ben), [t]heirs (Ana)").length, { timeout: 60_000 })
      .toBeGreaterThan(i + 1);
    child.stdin.write(keys);
  }
  expect(await once(child, "close")).toEqual([1, null]);
  expect(ben.files()).toEqual({ "a.md": "7001\n", "b.md": "7002\n" });
});
