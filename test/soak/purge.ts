// A signed purge on a real host, with a teammate who has unshared work and a bot that has proposed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fsck, person } from "./people.js";

const SCOPE = ["--scope", "purged"];

export async function signedPurge(context, { url, gitdir, env }) {
  const [ana, ben, bot, cy] = ["ana", "ben", "bot", "cy"].map((name) => person(context, name, env));
  const keyOf = (name) => join(context.root, `${name}.key`);
  await ana.tmem("init", "--remote", url, ...SCOPE);
  await ana.tmem("config", "signing.key", makeKey(keyOf("ana")));
  await ana.tmem("trust", "add", "ana@example.com", `${keyOf("ana")}.pub`);
  await ana.tmem("trust", "add", "ben@example.com", `${makeKey(keyOf("ben"))}.pub`);
  await ana.tmem("trust", "require");
  ana.write({ "customer-zorblatt.md": "Zorblatt is leaving.\n" });
  await ana.tmem("sync", "-m", "About Zorblatt");
  for (const member of [ben, bot]) await member.tmem("clone", url, ".", ...SCOPE);
  await ben.tmem("config", "signing.key", keyOf("ben"));
  ben.write({ "late.md": "Zorblatt called.\n" });
  await ben.tmem("commit");
  await bot.tmem("config", "share.mode", "propose");
  bot.write({ "idea.md": "Call Zorblatt.\n" });
  await bot.tmem("sync");

  await ana.tmem("redact", "--text", "zorblatt", "--reason", "Customer data", "--purge");
  for (const member of [ben, bot, ana]) await member.tmem("sync");
  const [{ branch }] = JSON.parse(await ana.tmem("proposals", "--json")).proposals;
  await ana.tmem("merge", branch);
  await ana.tmem("sync");

  const signer = execFileSync("ssh-keygen", ["-l", "-f", keyOf("ana")], { encoding: "utf8" }).split(" ")[1];
  await cy.tmem("clone", url, ".", ...SCOPE, "--expect-signer", signer);
  await cy.tmem("verify");
  assert.deepEqual(cy.files(), {
    "customer-[redacted].md": "[redacted] is leaving.\n",
    "idea.md": "Call [redacted].\n",
    "late.md": "[redacted] called.\n",
  });
  assert.doesNotMatch(ana.git("--git-dir", gitdir, "log", "--all", "-p", "-m"), /zorblatt/i);
  for (const member of [ana, ben, bot, cy]) {
    assert.doesNotMatch(member.git("--git-dir=.tmem", "cat-file", "--batch-all-objects", "--batch"), /zorblatt/i);
    fsck(member);
  }
  fsck(ana, gitdir);
  return "A signed purge reached every store.";
}

/** Returns the file. */
function makeKey(file) {
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file]);
  return file;
}
