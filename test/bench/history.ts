// What must not grow faster than the history or the proposals that it reads. The purge's peer needs git-filter-repo.
import { mkdirSync, writeFileSync } from "node:fs";
import { at, bench, compare, importCommits, remove } from "./compare.js";
import { note, pathOf, sentence } from "./corpus.js";

const { root, git, tmem } = bench;

/** A workspace that has pulled so many recent commits. */
function pulled(name, commits, fileOf) {
  git(root, "init", "-q", "--bare", `${name}.git`);
  mkdirSync(at(name));
  tmem(root, "init", name, "--remote", `${name}.git`);
  tmem(at(name), "sync");
  importCommits(`${name}.git`, commits, fileOf);
  tmem(at(name), "sync");
  return at(name);
}

async function since() {
  const [few, many] = [500, 2500].map((n) => pulled(`since-${n}`, n, (i) => [pathOf(i), note(i)]));
  await compare("`diff --since` over 2,500 changes, against 500", 5, {
    ours: () => tmem(many, "diff", "--since", "7 days"),
    peer: () => tmem(few, "diff", "--since", "7 days"),
  });
}

async function proposals() {
  const edit = (i) => [pathOf(i % 200), `${note(i % 200)}- ${sentence(i)}\n`];
  const [none, many] = ["none", "many"].map((name) => pulled(name, 3000, edit));
  const stream = Array.from({ length: 150 }, (_, i) =>
    [
      `commit refs/heads/tmem-proposal/main/${10_000_000 + i}`,
      "committer Ben <ben@example.com> 1700000000 +0000",
      "data 4\nIdea",
      `from refs/heads/tmem/main~${1500 + i * 9}`,
      `M 100644 inline idea-${i}.md\ndata <<END\n${sentence(i)}\nEND\n\n`,
    ].join("\n"),
  );
  bench.run("git", ["fast-import", "--quiet"], at("many.git"), stream.join(""));
  tmem(many, "sync");
  const waiting = JSON.parse(tmem(many, "status", "--json")).proposals.length;
  if (waiting !== 150) throw new Error(`${waiting} proposals wait, not 150.`);
  for (const command of [["hook", "session-stop"], ["status"]]) {
    await compare(`An idle \`${command.join(" ")}\` with 150 proposals, against none`, 11, {
      ours: () => tmem(many, ...command),
      peer: () => tmem(none, ...command),
    });
  }
}

/** A tenth of the commits name the customer, from the first on, so that all are made again. */
async function purge() {
  const edit = (i) => [pathOf(i % 1000), `${note(i % 1000)}- ${sentence(i)}${i % 10 === 0 ? " Ask Zorblatt." : ""}\n`];
  for (const commits of [1000, 10_000]) {
    const [name, size] = [`purge-${commits}`, commits.toLocaleString("en-US")];
    const dir = pulled(name, commits, edit);
    tmem(root, "clone", `${name}.git`, `${name}-ben`);
    git(root, "clone", "-q", "--bare", "--no-local", `${name}.git`, `${name}-peer.git`);
    writeFileSync(at("replacements"), "regex:(?i)zorblatt==>[redacted]\n");
    await compare(`A purge of ${size} commits, against git filter-repo and its push`, 1, {
      ours: () => tmem(dir, "redact", "--text", "zorblatt", "--reason", "Customer data", "--purge"),
      peer() {
        git(at(`${name}-peer.git`), "filter-repo", "--force", "--replace-text", at("replacements"));
        git(at(`${name}-peer.git`), "push", "-q", at(`${name}.git`), "tmem/main:refs/heads/peer");
      },
    });
    await compare(`A teammate's sync that follows it, against a new clone`, 1, {
      ours: () => tmem(at(`${name}-ben`), "sync", "--accept-rewrite"),
      peer: () => tmem(root, "clone", `${name}.git`, `${name}-cy`),
    });
  }
}

const ROWS = { since, proposals, purge };

export async function run(...names) {
  console.log("| Work | ms | Peer, ms | Ratio | Peak, MB |\n| --- | --- | --- | --- | --- |");
  try {
    for (const name of names.length > 0 ? names : Object.keys(ROWS)) await ROWS[name]();
  } finally {
    remove("");
  }
}
