// What must not grow faster than the history or the proposals that it reads.
import { mkdirSync } from "node:fs";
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

const ROWS = { since, proposals };

export async function run(...names) {
  console.log("| Work | ms | Peer, ms | Ratio | Peak, MB |\n| --- | --- | --- | --- | --- |");
  try {
    for (const name of names.length > 0 ? names : Object.keys(ROWS)) await ROWS[name]();
  } finally {
    remove("");
  }
}
