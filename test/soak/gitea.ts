// The crowd against a real Gitea, which listens on loopback and calls nobody.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../support/servers.js";
import { crowd } from "./crowd.js";
import { signedPurge } from "./purge.js";

/** Gitea does not run as root. */
const USER = process.getuid?.() === 0 ? { name: "nobody", uid: 65534, gid: 65534 } : { name: userInfo().username };

function findGitea(root) {
  const named = process.env.GITEA ?? "gitea";
  if (spawnSync(named, ["--version"]).status === 0) return named;
  const prefix = join(root, "conda");
  if (spawnSync("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", "gitea"]).status === 0)
    return join(prefix, "bin/gitea");
  throw new Error("This part needs gitea on the PATH or in GITEA, or micromamba to install it from conda-forge.");
}

function configuration(root, port) {
  const off = { ENABLED: false };
  const sections = {
    server: { HTTP_ADDR: "127.0.0.1", HTTP_PORT: port, DOMAIN: "127.0.0.1", DISABLE_SSH: true, OFFLINE_MODE: true },
    database: { DB_TYPE: "sqlite3", PATH: join(root, "gitea.db"), SQLITE_TIMEOUT: 60_000, SQLITE_JOURNAL_MODE: "WAL" },
    repository: { ROOT: join(root, "repositories"), DISABLE_MIGRATIONS: true },
    security: { INSTALL_LOCK: true, DISABLE_WEBHOOKS: true },
    service: { DISABLE_REGISTRATION: true },
    picture: { DISABLE_GRAVATAR: true, ENABLE_FEDERATED_AVATAR: false },
    openid: { ENABLE_OPENID_SIGNIN: false, ENABLE_OPENID_SIGNUP: false },
    log: { LEVEL: "Warn" },
    "cron.update_checker": off,
    actions: off,
    federation: off,
    mailer: off,
    mirror: off,
    packages: off,
  };
  const rows = (values) => Object.entries(values).map(([key, value]) => `${key} = ${value}`);
  const body = Object.entries(sections).flatMap(([name, values]) => [`[${name}]`, ...rows(values)]);
  return [`RUN_USER = ${USER.name}`, ...body, ""].join("\n");
}

export async function run(context) {
  const { uid, gid } = USER;
  const root = join(context.root, "gitea");
  mkdirSync(root, { mode: 0o700 });
  if (uid) {
    chownSync(root, uid, gid);
    for (const above of [context.root, dirname(context.root)]) chmodSync(above, 0o711);
  }
  const program = findGitea(root);
  const { port, close } = await listen(createServer());
  await close();
  writeFileSync(join(root, "app.ini"), configuration(root, port));
  if (uid) chownSync(join(root, "app.ini"), uid, gid);
  const place = ["--work-path", root, "--config", join(root, "app.ini")];
  const how = { uid, gid, cwd: root, env: { PATH: process.env.PATH, HOME: root, USER: USER.name } };
  const gitea = (...args) => execFileSync(program, [...place, ...args], { ...how, encoding: "utf8", stdio: "pipe" });
  gitea("migrate");
  const account = ["--username", "team", "--email", "team@example.com", "--password", randomBytes(12).toString("hex")];
  gitea("admin", "user", "create", ...account, "--must-change-password=false");
  const token = gitea("admin", "user", "generate-access-token", "-u", "team", "--scopes", "all", "--raw").trim();

  const log = openSync(join(root, "gitea.log"), "w");
  const server = spawn(program, [...place, "web"], { ...how, stdio: ["ignore", log, log] });
  const exited = once(server, "exit");
  try {
    const origin = `http://127.0.0.1:${port}`;
    const deadline = Date.now() + 180_000;
    while (!(await fetch(`${origin}/api/healthz`).catch(() => null))?.ok) {
      if (server.exitCode !== null || Date.now() > deadline) throw new Error("Gitea did not start: see gitea.log.");
      await sleep(200);
    }
    const created = await fetch(`${origin}/api/v1/user/repos`, {
      method: "POST",
      headers: { authorization: `token ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ name: "memory", private: true }),
    });
    if (!created.ok) throw new Error(`Gitea did not create the repository: ${await created.text()}`);
    const host = {
      url: `${origin}/team/memory.git`,
      gitdir: join(root, "repositories/team/memory.git"),
      env: { TMEM_TOKEN: `team:${token}`, no_proxy: "127.0.0.1" },
    };
    const summary = `${await crowd(context, host)} ${await signedPurge(context, host)}`;
    return `Gitea ${/\d+\.\d+\.\d+/.exec(gitea("--version"))?.[0]}: ${summary}`;
  } finally {
    server.kill();
    await exited;
  }
}
