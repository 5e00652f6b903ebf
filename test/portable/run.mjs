// Runs this folder's checks in namespaces of their own. No network is there, and no mount or process outlives the run.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
const isOnPath = (program) => env.PATH.split(":").some((dir) => fs.existsSync(join(dir, program)));
const missing = [
  ...(process.platform === "linux" && process.getuid() === 0 ? [] : ["root, on Linux"]),
  ...["unshare", "losetup", "wine", "mkfs.exfat", "mount.exfat-fuse"].filter((program) => !isOnPath(program)),
  ...["TMEM_WINDOWS_NODE", "TMEM_PWSH"].filter((name) => !fs.existsSync(env[name] ?? "")),
];
if (missing.length > 0) {
  console.error(`The portability suite did not run. It needs ${missing.join(", ")}: see docs/internals/systems.md.`);
  process.exit(env.CI ? 1 : 0);
}

const scratch = fs.mkdtempSync(join(tmpdir(), "tmem-portable-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
// A second user works below it.
fs.chmodSync(scratch, 0o755);

const isolate = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
// The first process of a namespace must reap the others' orphans, which sh does and Node does not.
const reaper = ["sh", "-c", '"$@"; exit $?', "sh"];
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/portable/vitest.config.ts"];
const { status, error } = spawnSync(
  "unshare",
  [...isolate, ...reaper, process.execPath, ...vitest, ...process.argv.slice(2)],
  { stdio: "inherit", env: { ...env, TMPDIR: scratch } },
);
if (error) throw error;
process.exit(status ?? 1);
