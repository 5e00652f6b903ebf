// Where a project's memory is: .tmem.json, forks, public remotes, and a clone's remote that changes. Every server is on loopback.
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { expectSchema } from "../support/cli.js";
import { startHttpRemote } from "../support/servers.js";
import { codeTeam } from "./code.js";

const fileOf = (who) => JSON.parse(who.read(".tmem.json"));

async function server(options?) {
  const started = await startHttpRemote(options);
  onTestFinished(started.stop);
  return started;
}

describe(".tmem.json", () => {
  test("leads a teammate to the private remote, also from a branch that is older than the file", async () => {
    const { coder, bare, contents, remote } = codeTeam();
    const [ana, ben, vault] = [coder("Ana"), coder("Ben"), bare("vault.git")];
    ana.publish();
    await ana.ok("setup", "--remote", vault);
    expectSchema("project", fileOf(ana));
    expect(fileOf(ana)).toEqual({ id: (await ana.ok("status")).scope.id, scope: "main", remote: vault });
    ana.publish();

    ben.pullCode();
    ben.git("remote", "set-head", "origin", "main");
    ben.git("checkout", "--quiet", "HEAD~");
    expect((await ben.ok("setup")).remote).toBe(vault);
    await ben.learn("Initech pays late");
    expect([contents(vault).includes("Initech"), contents(remote).includes("Initech")]).toEqual([true, false]);
    expect(ben.git("status", "--porcelain")).toBe("");
  });

  test("finds a fork's memory upstream, starts no second one, and asks when there is a copy", async () => {
    const { coder, bare, remote } = codeTeam();
    const [ana, ben, fork] = [coder("Ana"), coder("Ben"), bare("fork.git")];
    await ana.ok("setup");
    ana.publish();
    ben.pullCode();
    ben.git("remote", "set-url", "origin", fork);
    expect((await ben.json("setup")).error.hint).toContain("git remote add upstream");
    expect(ben.git("ls-remote", fork)).toBe("");
    ben.git("remote", "add", "upstream", remote);
    expect((await ben.ok("setup", "--dry-run")).remote).toBe(remote);

    ana.git("--git-dir", remote, "push", "--quiet", fork, "tmem/main");
    expect((await ben.json("setup")).error).toMatchObject({
      code: "ambiguous",
      hint: expect.stringContaining("--remote upstream"),
    });
    expect((await ben.ok("setup", "--remote", "upstream")).remote).toBe(remote);
    expect(ben.git("status", "--porcelain")).toBe("");
  });

  test("redirects nobody by itself, and joins two memories only when told to", async () => {
    const { coder, bare, contents } = codeTeam();
    const [ana, ben, vault] = [coder("Ana"), coder("Ben"), bare("vault.git")];
    await ana.ok("setup", "--remote", vault);
    await ben.ok("setup");
    ben.write({ ".tmem.json": ana.read(".tmem.json") });
    await ben.learn("Initech pays late");
    const { error } = await ben.json("setup");
    expect([error.code, contents(vault).includes("Initech")]).toEqual(["wrong-scope", false]);
    await ben.follow(error.hint);
    expect(contents(vault)).toContain("Initech");
  });

  test("is read as editors save it, keeps other keys, and is named when it is damaged", async () => {
    const ana = codeTeam().coder("Ana");
    await ana.ok("setup");
    const edited = { ...fileOf(ana), later: [1] };
    ana.write({ ".tmem.json": `\uFEFF${JSON.stringify(edited, null, 4).replaceAll("\n", "\r\n")}` });
    await ana.ok("setup", "--public");
    expect(fileOf(ana)).toEqual({ ...edited, public: true });
    ana.write({ ".tmem.json": "<<<<<<< HEAD\n" });
    expect((await ana.json("setup")).error.message).toContain(".tmem.json is not valid");
  });

  test("holds no password, and its host gets no token until a person names it", async () => {
    const vault = await server();
    const { coder } = codeTeam();
    const [ana, ben] = [coder("Ana"), coder("Ben")];
    await ana.ok("setup", "--remote", vault.url.replace("//", `//${vault.user}:${vault.password}@`));
    expect(fileOf(ana).remote).toBe(vault.url);
    ben.write({ ".tmem.json": ana.read(".tmem.json") });
    Object.assign(ben.env, vault.env);
    vault.logins.length = 0;
    const { error } = await ben.json("setup");
    expect([error.code, vault.logins]).toEqual(["remote-auth", []]);
    await ben.follow(error.hint);
    expect((await ben.learn("Initech pays late")).pushed).toBe(true);
  });
});

describe("a remote that anyone can read", () => {
  test("is refused until the team agrees, and then not for a teammate", async () => {
    const open = await server({ isPublic: true });
    const { coder, contents } = codeTeam();
    const [ana, ben] = [coder("Ana"), coder("Ben")];
    for (const who of [ana, ben]) {
      who.git("remote", "set-url", "origin", open.url);
      Object.assign(who.env, open.env);
    }
    const { error } = await ana.json("setup");
    expect([error.code, contents(open.dir), open.logins]).toEqual(["remote-public", "", []]);
    await ana.follow(error.hint);
    ben.write({ ".tmem.json": ana.read(".tmem.json") });
    expect((await ben.run("setup")).stdout).toMatch(/^Joined.*\nAnyone can read /);
  });

  test("is found by doctor, if it has become so since", async () => {
    const open = await server({ isPublic: true });
    const ana = codeTeam().coder("Ana");
    await ana.ok("setup");
    await ana.ok("config", "remote", open.url);
    expect((await ana.json("doctor")).checks.filter(({ name }) => /public|project-file/.test(name))).toMatchObject([
      { name: "project-file", status: "warning" },
      { name: "public", status: "broken" },
    ]);
  });

  test.each(["git@code.invalid:memory.git", "ssh://git@ssh.code.invalid:443/memory.git"])(
    "is tried over HTTPS for %s",
    async (url) => {
      const open = await server({ isPublic: true });
      const ana = codeTeam().coder("Ana");
      // Git is told that this server stands for the host, so nothing else is asked.
      ana.git("config", "--global", `url.${new URL(open.url).origin}/.insteadOf`, "https://code.invalid/");
      ana.git("remote", "set-url", "origin", url);
      expect((await ana.json("setup", "--dry-run")).error.code).toBe("remote-public");
    },
  );

  test("is not one that the user's saved logins open", async () => {
    const { url, user, password } = await server();
    const { coder, root } = codeTeam();
    const ana = coder("Ana");
    const header = `Authorization: Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
    fs.writeFileSync(join(root, ".netrc"), `machine 127.0.0.1 login ${user} password ${password}\n`);
    ana.git("config", "--global", `http.${url}.extraHeader`, header);
    ana.git("config", "--global", "credential.helper", `!echo username=${user}; echo password=${password}; :`);
    expect((await ana.run("setup", "--remote", url)).stdout).toMatch(/^Started.*\nAnyone who can read /);
  });
});

describe("the clone's remote", () => {
  test("is followed to a new address only if that is private and has this memory", async () => {
    const open = await server({ isPublic: true });
    const { coder, bare, contents, remote } = codeTeam();
    const [ana, next] = [coder("Ana"), bare("next.git")];
    await ana.ok("setup");
    ana.git("--git-dir", remote, "push", "--quiet", open.dir, "tmem/main");
    ana.git("remote", "set-url", "origin", open.url);
    expect((await ana.learn("Initech pays late")).error.code).toBe("remote-public");
    ana.git("remote", "set-url", "origin", next);
    expect((await ana.json("sync")).error).toMatchObject({
      code: "remote-moved",
      message: expect.stringContaining("does not hold"),
    });
    expect((await ana.json("doctor")).checks).toContainEqual(
      expect.objectContaining({ name: "remote", status: "broken" }),
    );
    expect(contents(next)).toBe("");

    ana.git("--git-dir", remote, "push", "--quiet", next, "tmem/main");
    await ana.ok("sync");
    expect([next, remote, open.dir].map((dir) => contents(dir).includes("Initech"))).toEqual([true, false, false]);
  });

  test("is read, and not written, with a pushurl that leads nowhere", async () => {
    const { coder, contents, remote } = codeTeam();
    const [ana, ben] = [coder("Ana"), coder("Ben")];
    await ana.ok("setup");
    await ben.ok("setup");
    ben.git("remote", "set-url", "--push", "origin", "no_push");
    await ana.learn("We deploy on Tuesdays");
    expect((await ben.learn("Initech pays late")).error.message).toContain("no_push");
    expect((await ben.run("context")).stdout).toContain("Tuesdays");
    expect(contents(remote)).not.toContain("Initech");
  });

  test("is rewritten by insteadOf once, and reached through its proxy", async () => {
    const proxy = await server();
    const { coder, contents } = codeTeam();
    const [ana, { origin }] = [coder("Ana"), new URL(proxy.url)];
    ana.env.TMEM_TOKEN = proxy.env.TMEM_TOKEN;
    // The address is that of another server, which has no memory and must get none.
    const other = await server();
    const direct = new URL(other.url).origin;
    ana.git("config", "--global", `url.${direct}/memory.git.insteadOf`, `${direct}/mem`);
    ana.git("remote", "set-url", "origin", `${direct}/mem`);
    ana.git("config", "remote.origin.proxy", origin);
    await ana.ok("setup");
    await ana.learn("Initech pays late");
    expect([contents(proxy.dir).includes("Initech"), other.logins]).toEqual([true, []]);
  });
});
