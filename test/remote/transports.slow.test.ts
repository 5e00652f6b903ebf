import { randomBytes } from "node:crypto";
import fs, { existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer, type RequestListener } from "node:http";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { gitTransport } from "../../src/remote/git-transport.js";
import { httpTransport } from "../../src/remote/http-transport.js";
import { FLUSH, pktLine } from "../../src/remote/pkt-line.js";
import type { Transport, TransportOptions } from "../../src/remote/transport.js";
import { hasSshd, listen, startHttpRemote, startSshRemote, type TestRemote } from "../support/servers.js";
import { BRANCH, ENV, failureOf, REF, Repository, temporaryFolder, writeScript } from "./repositories.js";

type Open = (options: TransportOptions) => Transport;
type Start = () => Promise<TestRemote>;

const withoutGit: Open = (options) => httpTransport({ ...options, fs, env: { ...options.env, PATH: "" } });
const TRACKING_REF = `refs/remotes/origin/${BRANCH}`;

function folderRemote(toUrl: (dir: string) => string): Start {
  return async () => {
    const { dir } = Repository.create();
    return { dir, url: toUrl(dir), env: {}, stop: async () => {} };
  };
}

async function setUp(open: Open, start: Start) {
  const server = await start();
  onTestFinished(server.stop);
  const store = Repository.create();
  const connect = ({ env, ...options }: Partial<TransportOptions> = {}) =>
    open({
      gitdir: store.dir,
      url: server.url,
      branch: BRANCH,
      env: { ...ENV, ...server.env, ...env },
      interactive: false,
      timeoutMs: 60_000,
      ...options,
    });
  return { server, remote: new Repository(server.dir), store, connect, transport: connect() };
}

function addHook({ dir }: Repository, name: string, body: string): void {
  mkdirSync(join(dir, "hooks"), { recursive: true });
  writeScript(join(dir, "hooks", name), body);
}

function everyRemote(open: Open, start: Start): void {
  test("a repository without the branch has no tip", async () => {
    const { remote, transport } = await setUp(open, start);
    expect(await transport.fetch()).toBeNull();
    remote.advance({ "a.md": "1" });
    await transport.fetch();
    remote.git(["branch", "-m", BRANCH, "code"]);
    expect(await transport.fetch()).toBeNull();
  });

  test("a fetch brings the branch and nothing else", async () => {
    const { remote, store, transport } = await setUp(open, start);
    const tip = remote.advance({ "a.md": "1" });
    remote.git(["tag", "-a", "-m", "One", "v1", tip]);
    remote.git(["update-ref", "refs/heads/code", remote.commit({ "main.c": "int" })]);
    expect(await transport.fetch()).toBe(tip);
    expect(store.git(["show", `${tip}:a.md`])).toBe("1");
    expect(store.git(["for-each-ref", "--format=%(refname)"])).toBe(TRACKING_REF);
    expect(store.objectCount()).toBe(3);
    expect(existsSync(join(store.dir, "FETCH_HEAD"))).toBe(false);
    store.git(["fsck", "--strict"]);
  });

  test("later fetches download only what is new, after a gc and a rewrite too", async () => {
    const { remote, store, transport } = await setUp(open, start);
    const first = remote.advance({ "a.md": "1" });
    await transport.fetch();
    store.git(["gc", "--quiet"]);
    expect(await transport.fetch()).toBe(first);
    const second = remote.advance({ "a.md": "1", "b.md": "2" });
    expect(await transport.fetch()).toBe(second);
    remote.git(["update-ref", REF, first]);
    const rewritten = remote.advance({ "a.md": "1", "c.md": "3" });
    expect(await transport.fetch()).toBe(rewritten);
    expect(store.objectCount()).toBe(9);
  });

  test.each([
    ["a stale lock", `${TRACKING_REF}.lock`, ""],
    ["an empty ref", TRACKING_REF, ""],
    ["a dangling ref", TRACKING_REF, `${"1".repeat(40)}\n`],
    ["a dangling packed ref", "packed-refs", `${"1".repeat(40)} ${TRACKING_REF}\n`],
  ])("%s does not stop a fetch", async (_, path, content) => {
    const { remote, store, transport } = await setUp(open, start);
    const tip = remote.advance({ "a.md": "1" });
    mkdirSync(dirname(join(store.dir, path)), { recursive: true });
    writeFileSync(join(store.dir, path), content);
    expect(await transport.fetch()).toBe(tip);
    expect(store.git(["show", `${tip}:a.md`])).toBe("1");
  });

  test("a push creates the branch, moves it, and can be repeated", async () => {
    const { remote, store, transport } = await setUp(open, start);
    const first = store.commit({ "a.md": "1" });
    const second = store.commit({ "a.md": "1", "large.md": randomBytes(1_500_000) }, first);
    expect(await transport.push({ commit: first, expected: null })).toBe("pushed");
    expect(await transport.push({ commit: second, expected: first })).toBe("pushed");
    expect(await transport.push({ commit: second, expected: first })).toBe("pushed");
    expect(remote.tip()).toBe(second);
    remote.git(["fsck", "--strict"]);
  });

  test("a push is stale once the branch is created, moved, rewound or deleted", async () => {
    const { remote, store, transport } = await setUp(open, start);
    const first = remote.advance({ "a.md": "1" });
    const second = remote.advance({ "a.md": "2" });
    await transport.fetch();
    const commit = store.commit({ "a.md": "ours" }, second);
    expect(await transport.push({ commit, expected: null })).toBe("stale");
    for (const elsewhere of [remote.commit({ "a.md": "theirs" }, second), first, null]) {
      remote.git(elsewhere ? ["update-ref", REF, elsewhere] : ["update-ref", "-d", REF]);
      expect(await transport.push({ commit, expected: second })).toBe("stale");
      expect(remote.tip()).toBe(elsewhere);
    }
  });

  test("a push is stale when it loses a race inside the server", async () => {
    const { remote, store, transport } = await setUp(open, start);
    const expected = remote.advance({ "a.md": "1" });
    await transport.fetch();
    const commit = store.commit({ "a.md": "ours" }, expected);
    const lock = join(remote.dir, `${REF}.lock`);
    writeFileSync(lock, "");
    // On a path, a lock this old is also cleared, without the wait that a fresh one gets.
    utimesSync(lock, 0, 0);
    expect(await transport.push({ commit, expected })).toBe("stale");
    rmSync(lock, { force: true });

    const theirs = remote.commit({ "a.md": "theirs" }, expected);
    addHook(remote, "update", `git update-ref ${REF} ${theirs}`);
    expect(await transport.push({ commit, expected })).toBe("stale");
    expect(remote.tip()).toBe(theirs);
  });

  test("a tree with an unsafe name can be fetched and built on", async () => {
    const { remote, store, connect } = await setUp(open, start);
    const HOME = temporaryFolder();
    writeFileSync(join(HOME, ".gitconfig"), "[transfer]\nfsckObjects = true\n");
    const expected = remote.advance({ "..": "up", "a.md": "1" });
    expect(await connect({ env: { HOME } }).fetch()).toBe(expected);
    expect(await connect().push({ commit: store.commit({ "a.md": "1" }, expected), expected })).toBe("pushed");
  });

  test("the remote's hooks run and ours do not, and a refusal gives its reason", async () => {
    const { remote, store, transport } = await setUp(open, start);
    addHook(store, "pre-push", "echo ours ran >&2; exit 1");
    // Git 2.54 and later also run a hook that its config names.
    store.git(["config", "hook.ours.event", "pre-push"]);
    store.git(["config", "hook.ours.command", "echo ours ran >&2; false"]);
    addHook(remote, "pre-receive", String.raw`printf '\033[31mFrozen until Monday\007\n' >&2; exit 1`);
    const error = await failureOf(transport.push({ commit: store.commit({ "a.md": "1" }), expected: null }));
    expect(error.code).toBe("remote-refused");
    // Newer gits spell the bell out before tmem sees it.
    expect(error.message).toMatch(/refused the request: Frozen until Monday(\^G)?; pre-receive hook declined\.$/);
    expect(remote.tip()).toBeNull();
  });

  test("a branch whose name is taken by another is refused, not retried", async () => {
    const { remote, store, transport } = await setUp(open, start);
    remote.git(["update-ref", "refs/heads/tmem", remote.commit({})]);
    const error = await failureOf(transport.push({ commit: store.commit({ "a.md": "1" }), expected: null }));
    expect(error).toMatchObject({
      code: "remote-refused",
      message: expect.stringContaining("'refs/heads/tmem' exists"),
    });
  });

  test("a shallow repository is refused", async () => {
    const { remote, transport } = await setUp(open, start);
    remote.advance({ "a.md": "1" });
    writeFileSync(join(remote.dir, "shallow"), `${remote.advance({ "a.md": "2" })}\n`);
    expect((await failureOf(transport.fetch())).message).toContain("shallow clone");
  });

  test("a missing repository is named", async () => {
    const { server, store, connect } = await setUp(open, start);
    const missing = connect({ url: `${server.url}-missing` });
    const error = { code: "remote-not-found", message: expect.stringContaining(`${server.url}-missing`) };
    await expect(missing.fetch()).rejects.toMatchObject(error);
    await expect(missing.push({ commit: store.commit({}), expected: null })).rejects.toMatchObject(error);
  });
}

const withPort = (url: string, port: number) => url.replace(/:\d+\//, `:${port}/`);

function everyServer(open: Open, start: Start): void {
  test("a closed port is unreachable", async () => {
    const { server, store, connect } = await setUp(open, start);
    const { port, close } = await listen(createServer());
    await close();
    const transport = connect({ url: withPort(server.url, port) });
    const error = { code: "remote-unreachable", message: expect.stringMatching(/refused|connect to/i) };
    await expect(transport.fetch()).rejects.toMatchObject(error);
    await expect(transport.push({ commit: store.commit({}), expected: null })).rejects.toMatchObject(error);
  });

  test.each([false, true])("a silent server is hung up on (interactive: %s)", async (interactive) => {
    const { server, connect } = await setUp(open, start);
    const silent = createServer((socket) => socket.resume());
    const { port, close } = await listen(silent);
    onTestFinished(close);
    const url = withPort(server.url, port);
    const error = await failureOf(connect({ url, interactive, timeoutMs: 500 }).fetch());
    expect(error).toMatchObject({ code: "remote-unreachable", message: expect.stringContaining("sent nothing") });
    const connections = () => new Promise((resolve) => silent.getConnections((_, count) => resolve(count)));
    await expect.poll(connections, { timeout: 20_000 }).toBe(0);
  });
}

async function serve(listener: RequestListener): Promise<string> {
  const { port, close } = await listen(createHttpServer(listener));
  onTestFinished(close);
  return `http://127.0.0.1:${port}/memory.git`;
}

function overHttp(open: Open): void {
  everyRemote(open, startHttpRemote);
  everyServer(open, startHttpRemote);

  test("the password may be in the URL, or in TMEM_TOKEN with the user in the URL", async () => {
    const { server, remote, connect } = await setUp(open, startHttpRemote);
    const tip = remote.advance({ "a.md": "1" });
    const [user, password] = String(server.env.TMEM_TOKEN).split(":");
    const as = (login: string) => server.url.replace("//", `//${login}@`);
    expect(await connect({ url: as(`${user}:${password}`), env: { TMEM_TOKEN: "other" } }).fetch()).toBe(tip);
    expect(await connect({ url: as(`${user}`), env: { TMEM_TOKEN: `${password}\n` } }).fetch()).toBe(tip);
  });

  test("a wrong or missing password is named and never repeated", async () => {
    const { server, store, connect } = await setUp(open, startHttpRemote);
    const wrong = randomBytes(8).toString("hex");
    for (const transport of [
      connect({ env: { TMEM_TOKEN: wrong } }),
      connect({ url: server.url.replace("//", `//ana:${wrong}@`) }),
      connect({ url: server.url.replace("//", `//${wrong}@`), env: { TMEM_TOKEN: undefined } }),
      connect({ env: { TMEM_TOKEN: undefined } }),
    ]) {
      for (const work of [transport.fetch, () => transport.push({ commit: store.commit({}), expected: null })]) {
        const error = await failureOf(work());
        expect(error).toMatchObject({ code: "remote-auth", hint: expect.stringContaining("TMEM_TOKEN") });
        expect(inspect(error)).not.toContain(wrong);
      }
    }
  });

  test("a server that echoes the token does not get it printed", async () => {
    const { connect } = await setUp(open, startHttpRemote);
    const token = randomBytes(8).toString("hex");
    const url = await serve((_, response) => {
      response.writeHead(403, { "content-type": "text/plain" }).end(`${token} may only read`);
    });
    const error = await failureOf(connect({ url, env: { TMEM_TOKEN: token } }).fetch());
    expect(error).toMatchObject({ code: "remote-refused", message: expect.stringContaining("*** may only read") });
  });

  test("the token does not follow a redirect to another origin", async () => {
    const { server, connect } = await setUp(open, startHttpRemote);
    const url = await serve((request, response) => {
      response.writeHead(302, { location: new URL(String(request.url), server.url).href }).end();
    });
    await expect(connect({ url }).fetch()).rejects.toMatchObject({ code: "remote-auth" });
  });

  test("a download that is cut leaves nothing that stops the next", async () => {
    const { remote, store, connect, transport } = await setUp(open, startHttpRemote);
    const tip = remote.advance({ "a.md": "1" });
    const url = await serve((request, response) => {
      const kind = request.method === "GET" ? "advertisement" : "result";
      response.writeHead(200, { "content-type": `application/x-git-upload-pack-${kind}` });
      const refs = pktLine(`${tip} ${REF}\0multi_ack_detailed side-band-64k\n`);
      if (kind === "advertisement") response.end(pktLine("# service=git-upload-pack\n") + FLUSH + refs + FLUSH);
      else response.end(pktLine("NAK\n") + pktLine("\x01PACK\0\0\0\x02\0\0\0\x03") + FLUSH);
    });
    await expect(connect({ url }).fetch()).rejects.toMatchObject({ code: "remote-unreachable" });
    expect(await transport.fetch()).toBe(tip);
    store.git(["fsck", "--strict"]);
  });
}

describe("git, to a path", () => {
  const start = folderRemote((dir) => dir);
  everyRemote(gitTransport, start);

  test("a repository with a working tree takes a push, unless it has the branch checked out", async () => {
    const { store, connect } = await setUp(gitTransport, start);
    const url = temporaryFolder();
    const code = new Repository(join(url, ".git"));
    code.git([`--work-tree=${url}`, "init", "--quiet"]);
    const first = store.commit({ "a.md": "1" });
    expect(await connect({ url }).push({ commit: first, expected: null })).toBe("pushed");
    code.git(["symbolic-ref", "HEAD", REF]);
    const error = await failureOf(connect({ url }).push({ commit: store.commit({}, first), expected: first }));
    expect(error).toMatchObject({ code: "remote-refused", hint: expect.stringContaining("another branch") });
  });

  test("the repository of a calling hook is left alone", async () => {
    const { remote, store, connect } = await setUp(gitTransport, start);
    const caller = Repository.create();
    remote.advance({ "a.md": "1" });
    await connect({ env: { GIT_DIR: caller.dir, GIT_OBJECT_DIRECTORY: join(caller.dir, "objects") } }).fetch();
    expect([store.objectCount(), caller.objectCount()]).toEqual([3, 0]);
  });

  test("a large fetch reports progress and stays packed", async () => {
    const { remote, store, connect } = await setUp(gitTransport, start);
    remote.advance(Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`${n}.md`, `${n}`])));
    const progress: string[] = [];
    await connect({ onProgress: (text) => progress.push(text) }).fetch();
    expect(progress).toContainEqual(expect.stringMatching(/^\w+ objects: /));
    expect(store.git(["count-objects", "-v"])).toMatch(/^count: 0$/m);
  });
});

describe("git, to a file:// URL", () => {
  everyRemote(
    gitTransport,
    folderRemote((dir) => pathToFileURL(dir).href),
  );
});

describe("git, over HTTP", () => overHttp(gitTransport));

describe("without git, over HTTP", () => overHttp(withoutGit));

describe.skipIf(!hasSshd && !process.env.CI)("git, over ssh", () => {
  everyRemote(gitTransport, startSshRemote);
  everyServer(gitTransport, startSshRemote);

  test("a key that the server does not know is named", async () => {
    const { server, transport } = await setUp(gitTransport, startSshRemote);
    writeFileSync(join(dirname(server.dir), "client.pub"), "");
    await expect(transport.fetch()).rejects.toMatchObject({
      code: "remote-auth",
      hint: expect.stringContaining("ssh key"),
    });
  });

  test("an unknown host fails without a prompt", async () => {
    const { server, connect } = await setUp(gitTransport, startSshRemote);
    writeFileSync(join(dirname(server.dir), "known_hosts"), "");
    const SSH_ASKPASS = writeScript(join(temporaryFolder(), "agree"), "echo yes");
    const error = await failureOf(connect({ env: { SSH_ASKPASS, SSH_ASKPASS_REQUIRE: "force" } }).fetch());
    expect(error).toMatchObject({ code: "remote-auth", hint: expect.stringContaining("host key") });
  });

  test("the user's core.sshCommand is used", async () => {
    const { server, remote, connect } = await setUp(gitTransport, startSshRemote);
    const HOME = temporaryFolder();
    writeFileSync(join(HOME, ".gitconfig"), `[core]\nsshCommand = ${server.env.GIT_SSH_COMMAND}\n`);
    const tip = remote.advance({ "a.md": "1" });
    expect(await connect({ env: { HOME, GIT_SSH_COMMAND: undefined } }).fetch()).toBe(tip);
  });
});
