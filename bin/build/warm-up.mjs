// Runs the everyday commands once, then saves the code that V8 compiled for them.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "../load.js";

const root = mkdtempSync(join(tmpdir(), "tmem-build-"));
const { main, saveCache } = load();
try {
  process.chdir(root);
  mkdirSync("remote/objects", { recursive: true });
  for (const name of ["ana", "ben"]) await main(["clone", "remote", name]);
  for (const [i, name] of ["ana", "ben", "ana", "ben"].entries()) {
    writeFileSync(join(name, `${name}.md`), `- Note ${i} is by ${name}.\n`, { flag: "a" });
    for (const command of ["status", "sync", "log"]) await main(["-C", name, command]);
    for (const reader of [
      ["recall", "note"],
      ["context", "--query", "note"],
    ])
      await main(["-C", name, ...reader]);
  }
  // A hook ends the process, and when it runs out of time it starts this script again.
  const { exit } = process;
  process.exit = () => {};
  process.env.TMEM_HOOK_TIMEOUT = "3600";
  await main(["-C", "ana", "hook", "prompt", "--client", "codex"]);
  process.exit = exit;
  saveCache();
} finally {
  process.chdir(tmpdir());
  rmSync(root, { recursive: true });
}
// The hook's timer is still running.
process.exit();
