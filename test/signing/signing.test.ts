import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { expectSchema } from "../support/cli.js";
import { codes, office, rejections, signingTeam } from "../support/signing.js";

function nativeSigner({ root, keyOf }, person, name) {
  fs.writeFileSync(join(root, "signers"), `${name} ${keyOf(name).pub}`);
  const git = ["--git-dir=.tmem", "-c", `gpg.ssh.allowedSignersFile=${join(root, "signers")}`];
  person.git(...git, "verify-commit", "HEAD");
  return person.git(...git, "log", "-1", "--format=%GS");
}

/** The same workspace, with every call to ssh-keygen counted. */
async function counting({ root }, { cli }) {
  const [bin, calls] = [join(root, "bin"), join(root, "calls")];
  fs.mkdirSync(bin, { recursive: true });
  const real = execFileSync("sh", ["-c", "command -v ssh-keygen"], { encoding: "utf8" }).trim();
  fs.writeFileSync(join(bin, "ssh-keygen"), `#!/bin/sh\necho "$2" >>${calls}\nexec ${real} "$@"\n`, { mode: 0o755 });
  const workspace = await Workspace.open(cli.dir, { env: { ...cli.env, PATH: `${bin}:${cli.env.PATH}` } });
  return async (work) => {
    fs.writeFileSync(calls, "");
    await work(workspace);
    return fs.readFileSync(calls, "utf8").split("\n").filter(Boolean);
  };
}

test("a new user sets up signing at the command line, and native git agrees", async () => {
  const box = office();
  const [ana, { file, fingerprint }] = [box.person("Ana"), box.keyOf("Ana")];
  await ana.ok("init", "--remote", box.remote);
  expect((await ana.json("trust", "require")).error.hint).toContain("signing.key");
  expect((await ana.json("config", "signing.key", "no-such-file")).exit).toBe(2);
  await ana.ok("config", "signing.key", "../ana.key");
  const refused = await ana.json("trust", "add", "ana@example.com", file);
  expect(refused.error.message).toBe("That is a private key, which must never be shared.");
  await ana.ok("trust", "add", "ana@example.com", `${file}.pub`);
  expect(await ana.ok("trust", "require")).toMatchObject({
    required: true,
    keys: [{ email: "ana@example.com", fingerprint }],
  });
  expect((await ana.json("trust", "remove", "ana@example.com")).error.message).toContain("cannot remove itself");
  expect((await ana.share({ "port.md": "7000\n" })).exit).toBe(0);
  expect(nativeSigner(box, ana, "Ana")).toBe("Ana");
  expect((await ana.run("log", "-n", "1")).stdout).toContain("signed by ana@example.com");
  expect(await ana.ok("verify")).toMatchObject({ ok: true, problems: [] });

  const lines = (await ana.run("log", "--format", "jsonl")).stdout.trimEnd().split("\n");
  const commits = lines.map((line) => JSON.parse(line));
  expectSchema("log", { commits });
  expect(commits).toEqual((await ana.ok("log")).commits);
  expect(commits[0].signer).toEqual({ email: "ana@example.com", fingerprint });
  await box.person("Ci").ok("clone", box.remote, ".", "--expect-signer", fingerprint);
  expect(
    (await box.person("Cd").json("clone", box.remote, ".", "--expect-signer", box.keyOf("Eve").fingerprint)).exit,
  ).toBe(3);
  box.fsck(ana);
});

test.each(["file", "text", "program"])("git's own settings sign with a key in ssh-agent, named by %s", async (how) => {
  const box = office();
  const socket = join(box.root, "agent");
  const agent = spawn("ssh-agent", ["-D", "-a", socket], { stdio: "ignore" });
  onTestFinished(() => void agent.kill());
  await expect.poll(() => fs.existsSync(socket), { timeout: 20_000 }).toBe(true);
  const [ana, { file, pub }] = [box.person("Ana", { SSH_AUTH_SOCK: socket }), box.keyOf("Ana")];
  execFileSync("ssh-add", ["-q", file], { env: ana.env });
  fs.writeFileSync(file, "");
  ana.git("config", "--global", "gpg.format", "ssh");
  ana.git("config", "--global", "user.signingkey", how === "text" ? `key::${pub.trim()}` : "~/ana.key.pub");
  if (how === "program") ana.git("config", "--global", "gpg.ssh.program", "ssh-keygen");
  const { workspace } = await Workspace.init(ana.dir, { env: ana.env });
  ana.write({ "port.md": "7000\n" });
  await workspace.commit();
  expect(nativeSigner(box, ana, "Ana")).toBe("Ana");
});

test("nothing is signed in a dry run, and no commit is verified twice", async () => {
  const team = await signingTeam();
  const { ana, ben } = team;
  const callsOf = await counting(team, ben);
  ben.write({ "port.md": "7000\n" });
  expect(await callsOf((workspace) => workspace.status())).toEqual([]);
  await ana.share({ "deploy.md": "Deploy on Fridays.\n" });
  expect((await callsOf((workspace) => workspace.sync())).sort()).toEqual(["check-novalidate", "sign", "sign"]);
  expect(await callsOf((workspace) => workspace.sync())).toEqual([]);
  await ben.log();
  expect(await callsOf((workspace) => workspace.log())).toEqual([]);

  const [cache, log] = [join(ben.dir, ".tmem/cache/verdicts"), await ben.log()];
  fs.writeFileSync(cache, fs.readFileSync(cache, "utf8").replaceAll("SHA256:", "SHA256:x"));
  expect(await ben.log()).toEqual(log);
});

test("a team without keys never starts ssh-keygen, and keeps no verdicts", async () => {
  const box = office();
  const ana = await box.member("Ana", { signs: false });
  await ana.share({ "a.md": "A\n" });
  const ben = await box.member("Ben", { signs: false });
  await ana.share({ "a.md": "AA\n" });
  ben.write({ "b.md": "B\n" });
  expect(
    await (await counting(box, ben))(async (workspace) => [await workspace.sync(), await workspace.log()]),
  ).toEqual([]);
  expect(fs.existsSync(join(ben.dir, ".tmem/cache/verdicts"))).toBe(false);
});

test("without ssh-keygen a merge stops, instead of rejecting the team's work", async () => {
  const { ana, ben } = await signingTeam();
  await ana.share({ "port.md": "7000\n" });
  await ben.pull();
  await ana.share({ "port.md": "7001\n" });
  const bare = await Workspace.open(ben.dir, { env: {} });
  await expect(bare.pull()).rejects.toMatchObject({ code: "signing-failed" });
  await ben.pull();
  expect([ben.read("port.md"), await rejections(ben)]).toEqual(["7001\n", []]);
});

test("edits made with a locked key, no key or a key not yet trusted are kept, and go out once it is", async () => {
  const { ana, member, keyOf, tip } = await signingTeam();
  const carl = await member("Carl", { signs: false });
  const before = tip();
  await expect(carl.share({ "a.md": "A\n" })).rejects.toMatchObject({
    code: "untrusted-key",
    hint: expect.stringContaining("--propose"),
  });
  await carl.setSetting("signing.key", keyOf("Locked", "a passphrase").file);
  carl.write({ "b.md": "B\n" });
  expect(codes(await carl.commit())).toEqual(["unsigned"]);
  await carl.setSetting("signing.key", keyOf("Carl").file);
  await expect(carl.share({ "c.md": "C\n" })).rejects.toMatchObject({ code: "untrusted-key" });
  await expect(carl.trust().add("carl@example.com", keyOf("Carl").pub)).rejects.toMatchObject({ code: "forbidden" });
  expect(tip()).toBe(before);

  await ana.trust().add("carl@example.com", keyOf("Carl").pub);
  await ana.sync();
  await carl.sync();
  await carl.setSetting("signing.key", null);
  carl.write({ "d.md": "D\n" });
  await carl.commit();
  await carl.setSetting("signing.key", keyOf("Carl").file);
  await carl.push();
  await ana.pull();
  expect([ana.files(), await rejections(ana)]).toEqual([carl.files(), []]);
  expect(Object.keys(ana.files())).toHaveLength(5);
});

test("two people change the keys at once, and a trusted key can switch the rule off", async () => {
  const { ana, ben, keyOf, member } = await signingTeam();
  await ana.trust().add("carl@example.com", keyOf("Carl").pub);
  await ben.trust().add("dora@example.com", keyOf("Dora").pub);
  for (const one of [ana, ben, ana]) await one.sync();
  await (await member("Dora")).share({ "d.md": "D\n" });
  await ana.trust().require(false);
  await ana.sync();
  await (await member("Bot", { signs: false })).share({ "e.md": "E\n" });
  await ben.pull();
  expect([ben.read("d.md"), ben.read("e.md"), (await ben.trust().list()).keys.length]).toEqual(["D\n", "E\n", 4]);
});
