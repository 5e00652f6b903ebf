// Real git servers on loopback. They run in the test's event loop, so a client must be spawned asynchronously.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

export interface TestRemote {
  url: string;
  /** The bare repository. */
  dir: string;
  /** What a client must add to its environment. */
  env: Record<string, string>;
  stop(): Promise<void>;
}

const SSHD = "/usr/sbin/sshd";
export const hasSshd = existsSync(SSHD);

const SERVER_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };

function bareRepository(): { root: string; dir: string } {
  const root = mkdtempSync(join(tmpdir(), "tmem-server-"));
  const dir = join(root, "memory.git");
  execFileSync("git", ["init", "--quiet", "--bare", dir], { env: SERVER_ENV });
  return { root, dir };
}

/** Listens on a free loopback port. Closing drops open connections. */
export async function listen(server: Server): Promise<{ port: number; close(): Promise<void> }> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}

interface HttpRemote extends TestRemote {
  user: string;
  password: string;
  /** The Authorization header of each request that had one. */
  logins: string[];
}

/**
 * `git http-backend` behind Basic authentication, which with `isPublic` only a push needs. The URL has no credentials;
 * `env` has them in `TMEM_TOKEN`.
 */
export async function startHttpRemote({ isPublic = false } = {}): Promise<HttpRemote> {
  const logins: string[] = [];
  const { root, dir } = bareRepository();
  const user = "ana";
  const password = randomBytes(12).toString("hex");
  const expected = `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
  const { port, close } = await listen(
    createHttpServer((request, response) => {
      const { authorization } = request.headers;
      if (authorization) logins.push(authorization);
      if (authorization === expected || (isPublic && !request.url?.includes("receive-pack")))
        return runBackend(root, user, request, response);
      request.resume();
      response.writeHead(401, { "www-authenticate": 'Basic realm="memory"' }).end();
    }),
  );
  return {
    url: `http://127.0.0.1:${port}/memory.git`,
    dir,
    user,
    password,
    logins,
    env: { TMEM_TOKEN: `${user}:${password}`, no_proxy: "127.0.0.1" },
    async stop() {
      await close();
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function runBackend(root: string, user: string, request: IncomingMessage, response: ServerResponse): void {
  // As a proxy, it gets whole URLs.
  const [path = "", query = ""] = (request.url ?? "").replace(/^http:\/\/[^/]+/, "").split("?");
  const backend = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...SERVER_ENV,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"] as string | undefined,
      REMOTE_USER: user,
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    },
  });
  request.pipe(backend.stdin).on("error", () => {});
  response.on("close", () => backend.stdin.destroy());

  let head = Buffer.alloc(0);
  backend.stdout.on("end", () => response.end());
  backend.stdout.on("data", (chunk: Buffer) => {
    if (response.headersSent) return void response.write(chunk);
    head = Buffer.concat([head, chunk]);
    const end = head.indexOf("\r\n\r\n");
    if (end < 0) return;
    const lines = head.toString("latin1", 0, end).split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status, 10), headers).write(head.subarray(end + 4));
  });
}

/** OpenSSH for the current user, with keys of its own. `env` has the `GIT_SSH_COMMAND` that uses them. */
export async function startSshRemote(): Promise<TestRemote> {
  const { root, dir } = bareRepository();
  const file = (name: string) => join(root, name);
  for (const key of ["host", "client"]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file(key)]);
  // As root, sshd wants the empty folder that its service would have made at boot.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });

  const writeConfig = (name: string, lines: string[]) => writeFileSync(file(name), `${lines.join("\n")}\n`);
  writeConfig("sshd_config", [
    `HostKey "${file("host")}"`,
    `AuthorizedKeysFile "${file("client.pub")}"`,
    "StrictModes no",
    "UsePAM no",
    "PasswordAuthentication no",
    "KbdInteractiveAuthentication no",
    "DisableForwarding yes",
    "PermitUserRC no",
    "AcceptEnv GIT_PROTOCOL",
    `SetEnv "PATH=${process.env.PATH}" "HOME=${root}" GIT_CONFIG_NOSYSTEM=1`,
  ]);
  writeConfig("known_hosts", [`memory ${readFileSync(file("host.pub"), "utf8").trim()}`]);
  writeConfig("ssh_config", [
    `IdentityFile "${file("client")}"`,
    "IdentitiesOnly yes",
    "IdentityAgent none",
    "HostKeyAlias memory",
    `UserKnownHostsFile "${file("known_hosts")}"`,
    "GlobalKnownHostsFile /dev/null",
  ]);

  // One sshd for each connection, as under inetd: there is no port to race for, and no daemon to outlive the test.
  const daemons = new Set<ChildProcess>();
  const { port, close } = await listen(
    createServer({ noDelay: true }, (socket) => {
      const sshd = spawn(SSHD, ["-i", "-e", "-f", file("sshd_config")], { stdio: ["pipe", "pipe", "ignore"] });
      daemons.add(sshd);
      sshd.on("error", () => socket.destroy()).on("close", () => daemons.delete(sshd));
      socket.pipe(sshd.stdin).on("error", () => {});
      socket.on("close", () => sshd.stdin.destroy());
      sshd.stdout.pipe(socket);
    }),
  );
  return {
    url: `ssh://${userInfo().username}@127.0.0.1:${port}${dir}`,
    dir,
    env: { GIT_SSH_COMMAND: `ssh -F '${file("ssh_config")}'` },
    async stop() {
      await close();
      for (const sshd of daemons) sshd.kill();
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
