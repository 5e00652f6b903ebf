// `tmem setup` as the whole start, and leaving. test/clients has what the real clients then do.
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLIENT_NAMES } from "../../src/setup/clients/names.js";
import { BIN } from "../support/cli.js";
import { writeFiles } from "../support/team.js";
import { codeTeam, snapshot } from "./code.js";

const FEEDBACK = "---\ntype: feedback\n---\nReply in Finnish.\n";

const notesOf = (home, dir) => join(home, ".claude/projects", dir.replace(/[^a-zA-Z0-9]/g, "-"), "memory");
const everything = (who, remote) => who.git("--git-dir", remote, "cat-file", "--batch-all-objects", "--batch");
const projectFiles = ({ dir }) => snapshot(dir, /^(\.git\/(config|hooks\/.*)|(?!\.git\/).*)$/);

test("one command each, and plain tmem then works in any folder or worktree", async () => {
  const { coder, root, remote } = codeTeam();
  const [ana, ben] = [coder("Ana"), coder("Ben")];
  fs.mkdirSync(join(root, ".codex"));
  const { stdout } = await ana.run("setup");
  expect(stdout).toMatch(/^Started the team's memory/);
  expect(stdout).toContain(`Anyone who can read ${remote} can read the memory`);
  expect(ana.read(".codex/hooks.json")).toContain("session-start");
  await ana.ok("add", "We deploy on Tuesdays");
  await ana.ok("sync");

  ben.commit({ "src/a.js": "" });
  expect((await ben.run("setup", "cursor", "--yes")).stdout).toMatch(/^Joined .* received 1 note/);
  ben.git("worktree", "add", join(root, "topic"));
  for (const cwd of [join(ben.dir, "src"), join(root, "topic")])
    expect((await ben.spawn(["context"], { cwd })).stdout).toContain("Tuesdays");
  expect((await ben.ok("config")).settings["code.repository"]).toBe(ben.dir);
  expect(ben.git("status", "--porcelain")).toBe("?? .cursor/\n?? .tmem.json");
  expect((await ben.ok("setup", "cursor", "--yes")).changes.filter(({ action }) => action !== "unchanged")).toEqual([]);
});

test("earlier notes, the index's own text and later feedback stay home until shared", async () => {
  const { coder, root, remote } = codeTeam();
  const ana = coder("Ana");
  const notes = notesOf(root, ana.dir);
  const index = "My manager is slow.\n\n- [Deploy](deploy.md) - on Tuesdays\n";
  writeFiles(fs, notes, { "MEMORY.md": index, "deploy.md": "We deploy on Tuesdays.\n" });
  const { workspace, keptHome } = await ana.ok("setup", "--yes");
  expect([workspace, keptHome]).toEqual([notes, ["MEMORY.md", "deploy.md"]]);

  writeFiles(fs, notes, { "reply.md": FEEDBACK, "new.md": "Use the VPN.\n" });
  await ana.ok("sync");
  expect(everything(ana, remote)).toContain("Use the VPN");
  expect(everything(ana, remote)).not.toMatch(/Tuesdays|Finnish|manager/);
  await ana.run("share", "deploy.md");
  await ana.ok("sync");
  expect(everything(ana, remote)).toContain("We deploy on Tuesdays");
  expect(everything(ana, remote)).not.toMatch(/Finnish|manager/);
});

test.each([
  ["\ny\n", true],
  ["\n\n", false],
])("on a terminal, the answers %j share earlier notes: %s", (answers, isShared) => {
  const { coder, root, remote } = codeTeam();
  const ana = coder("Ana");
  writeFiles(fs, notesOf(root, ana.dir), { "deploy.md": "We deploy on Tuesdays.\n", "reply.md": FEEDBACK });
  // Each answer waits for its question, as a person's would.
  const [first, second] = answers.split("\n");
  const answer = (question, text) => `until grep -qs '${question}' ../screen; do sleep 0.1; done; echo '${text}'`;
  const typed = `${answer("Keep the", first)}; ${answer("Share these", second)}`;
  const terminal = `script -qefc "'${process.execPath}' '${BIN}' setup" ../screen`;
  const { status, stdout } = ana.start("sh", ["-c", `(${typed}) | ${terminal}`], { timeout: 60_000 });
  expect([status, stdout.includes("deploy.md")]).toEqual([0, true]);
  expect(everything(ana, remote).match(/Tuesdays|Finnish/g)).toEqual(isShared ? ["Tuesdays"] : null);
});

test("a teammate's own index takes in the team's, and a note that hides one of the team's is named", async () => {
  const { coder, root, remote } = codeTeam();
  const [ana, ben] = [coder("Ana"), coder("Ben")];
  const { workspace } = await ana.ok("setup", "codex", "--yes");
  const index = "# Memory\n\n- [Port](port.md) - of the API\n";
  writeFiles(fs, workspace, { "MEMORY.md": index, "port.md": "7000\n", "vpn.md": "Use the VPN.\n" });
  await ana.ok("sync");
  const notes = notesOf(root, ben.dir);
  writeFiles(fs, notes, { "MEMORY.md": "# Shop\n\nA Go backend.\n", "port.md": "7001\n", "vpn.md": "Use the VPN.\n" });
  const { keptHome, warnings } = await ben.ok("setup", "--yes");
  expect([keptHome, warnings]).toMatchObject([["MEMORY.md", "port.md"], [{ code: "hides-shared", path: "port.md" }]]);
  expect(fs.readFileSync(join(notes, "MEMORY.md"), "utf8")).toBe(`# Shop\n\nA Go backend.\n\n${index}`);
  expect((await ben.ok("status")).entries).toEqual([]);
  expect(everything(ben, remote)).not.toMatch(/Go backend|7001\n/);
  await ben.ok("share", "MEMORY.md");
  await ben.ok("sync");
  expect(everything(ben, remote)).toContain("A Go backend");
});

test("a remote that is away, or a file that is refused, leaves nothing behind", async () => {
  const { coder, root } = codeTeam();
  const ana = coder("Ana");
  const before = projectFiles(ana);
  expect((await ana.json("setup", "codex", "--remote", join(root, "gone.git"))).exit).toBe(3);
  expect((await ana.json("setup", "codex", "--import", "nowhere")).exit).toBe(2);
  expect((await ana.ok("setup", "codex", "--yes", "--dry-run")).changes).not.toEqual([]);
  expect(projectFiles(ana)).toEqual(before);
  ana.write({ ".codex/hooks.json": "{" });
  expect((await ana.json("setup", "codex", "--yes")).exit).toBe(2);
  expect(fs.readdirSync(join(root, ".local/share/tmem"))).toEqual([]);
  ana.git("remote", "remove", "origin");
  expect((await ana.json("setup")).error.hint).toContain("--remote <url>");
});

test("a folder that belongs to another project is refused by name", async () => {
  const { coder, root, remote } = codeTeam();
  const [first, twin] = [coder("my_app"), coder("my-app")];
  fs.writeFileSync(join(root, ".claude.json"), JSON.stringify({ projects: { [twin.dir]: {} } }));
  expect((await first.json("setup", "claude-code", "--yes")).error.message).toContain(twin.dir);
  fs.rmSync(join(root, ".claude.json"));
  await first.ok("setup", "claude-code", "--yes");
  for (const flags of [[], ["--yes"], ["--remote", remote]])
    expect((await twin.json("setup", "claude-code", ...flags)).error.message).toContain(first.dir);

  first.write({ ".git": null, ".tmem.json": null });
  first.git("init");
  first.git("remote", "add", "origin", join(root, "another.git"));
  expect((await first.json("setup", "--yes")).error.message).toContain(`holds the memory of ${remote}`);
});

test("a workspace that only happens to be around the repository is not given its remote", async () => {
  const { coder, root } = codeTeam();
  const ana = coder("Ana");
  await ana.ok("init", root);
  expect((await ana.json("setup", "--yes")).error.message).toContain(`${root} is a workspace around this repository`);
  expect((await ana.ok("setup", "-C", "../notes")).workspace).toBe(join(root, "notes"));
});

test("a folder that takes Claude's notes on every project is not shared with one", async () => {
  const { coder, root } = codeTeam();
  writeFiles(fs, root, { ".claude/settings.json": '{"autoMemoryDirectory": "~/notes"}' });
  const { workspace, warnings } = await coder("Ana").ok("setup", "--yes");
  expect(workspace).toContain(".local/share/tmem/ana-");
  expect(warnings).toMatchObject([{ code: "auto-memory-elsewhere" }]);
});

test("the address that a clone sets for itself signs its notes", async () => {
  const ana = codeTeam().coder("Ana");
  delete ana.env.GIT_AUTHOR_EMAIL;
  ana.git("config", "--global", "user.email", "ana@home.example");
  ana.git("config", "user.email", "ana@work.example");
  await ana.ok("setup", "codex", "--yes");
  await ana.ok("add", "We deploy on Tuesdays");
  expect((await ana.ok("log")).commits.map(({ author }) => author.email)).toEqual(Array(2).fill("ana@work.example"));
});

test("leaving puts the clone back as it was, and keeps the notes", async () => {
  const ana = codeTeam().coder("Ana");
  ana.commit({ ".claude/settings.json": '{\n  "model": "opus"\n}\n', ".github/CODEOWNERS": "* @ana\n" });
  const before = projectFiles(ana);
  const { workspace } = await ana.ok("setup", ...CLIENT_NAMES);
  await ana.ok("hooks", "install");
  await ana.ok("setup", "merge-driver");
  writeFiles(fs, workspace, { "vpn.md": "Use the VPN.\n" });
  expect((await ana.ok("setup", "--remove")).warnings).toMatchObject([{ code: "unshared" }]);
  expect(projectFiles(ana)).toEqual(before);
  expect((await ana.json("status")).error.code).toBe("no-workspace");
  expect(await ana.ok("setup", "--yes")).toMatchObject({ workspace, keptHome: ["vpn.md"] });
});

test("leaving changes no committed file, until the clients are named", async () => {
  const ana = codeTeam().coder("Ana");
  await ana.ok("setup", ...CLIENT_NAMES);
  await ana.ok("setup", "merge-driver");
  ana.git("add", ".");
  ana.commit();
  expect((await ana.run("setup", "--remove")).stdout).toContain(`tmem setup ${CLIENT_NAMES.join(" ")} --remove`);
  expect([ana.git("status", "--porcelain"), ana.attempt("config", "--get-regexp", "tmem").stdout]).toEqual(["", ""]);
  await ana.ok("setup", ...CLIENT_NAMES, "--remove");
  expect(fs.readdirSync(ana.dir).sort()).toEqual([".git", ".gitattributes", ".tmem.json"]);
});
