import { expect, test } from "vitest";
import { formatCheck } from "../../../src/cli/print/check.js";
import { world } from "../../support/team.js";

const solo = async (files) => (await world()).member("Ana", { files });

async function found(code, files) {
  const { problems } = await (await solo(files)).check({ scan: true });
  return problems.filter((problem) => problem.code === code).map(({ message }) => message.replace(/[.,] .*/, ""));
}

test("a dead link is one to a file that is not there, outside code and templates", async () => {
  const links = [
    "[a](b.md#top) [b](<two words.md>) [c](two%20words.md) [d](../top.md) [e](top.md) [f](.) [g](logo.png)",
    "[h](https://example.com/x.md) [i](url) [j]({name}.md) `[k](code.md)`",
    "[l](lost.md) [m](../img/lost.png)",
    "",
    "[n]: old.md",
  ];
  const files = { "top.md": "A\n", "d/b.md": "B\n", "d/two words.md": "C\n", "d/logo.png": "x" };
  expect(await found("dead-link", { ...files, "d/a.md": links.join("\n") })).toEqual([
    "d/a.md:3 links to d/lost.md",
    "d/a.md:3 links to img/lost.png",
    "d/a.md:5 links to d/old.md",
  ]);
});

test("a wiki link is dead only in a memory that uses them", async () => {
  const note = "See [[lost|this]], `[[ -f x ]]` and [[Other#top]].\n";
  expect(await found("dead-link", { "a.md": note, "d/other.md": "B\n" })).toEqual(["a.md:1 links to [[lost]]"]);
  expect(await found("dead-link", { "a.md": note })).toEqual([]);
});

test("a day, a tag or a page of Logseq's needs no note", async () => {
  const note =
    "tags:: [[db]]\n- [[other]] on [[Dec 30th, 2026]] and [[2026_12_30]] #[[on call]] if [[ -f x ]]\n- [[lost]]\n";
  const files = { "a.md": note, "other.md": "B\n" };
  expect(await found("dead-link", files)).toEqual(["a.md:3 links to [[lost]]"]);
  expect(await found("dead-link", { ...files, "logseq/config.edn": "{}" })).toEqual([]);
});

test("an orphan is reached by no chain of links or names from an index", async () => {
  const files = {
    "MEMORY.md": "- [A](a.md)\n- See `named.md`, [[Wiki Name]] and [the runbooks](runbooks/)\n",
    "a.md": "On to [deep](sub/deep.md).\n",
    "sub/deep.md": "Deep\n",
    "named.md": "Named\n",
    "w.md": "---\nname: wiki name\n---\nWiki\n",
    "runbooks/restart.md": "Restart\n",
    "facts/one.md": "A fact\n",
    "ring-1.md": "[2](ring-2.md)\n",
    "ring-2.md": "[1](ring-1.md)\n",
    "agent/MEMORY.md": "[Back](../a.md)\n",
    "agent/named.md": "Another\n",
  };
  expect(await found("orphan", files)).toEqual([
    "agent/named.md is not reached from agent/MEMORY.md",
    "ring-1.md is not reached from MEMORY.md",
    "ring-2.md is not reached from MEMORY.md",
  ]);
  expect(await found("orphan", { "MEMORY.md": "Tea is at four.\n", "a.md": "A\n" })).toEqual([]);
  expect(await found("orphan", { "README.md": "[A](a.md)\n", "a.md": "A\n", "b.md": "B\n" })).toEqual([]);
});

test("a copy has the same body however it is saved, or nearly the same lines", async () => {
  const steps = Array.from({ length: 30 }, (_, i) => `- Step ${i} of the restart\n`);
  const files = {
    "cache.md": "The cache is flushed\nby the nightly job.\n",
    "cache copy.md": "---\nname: other\n---\r\n\r\nThe cache is  flushed by the Nightly job.\r\n",
    "other.md": "The cache is flushed by the weekly job.\n",
    "steps.md": steps.join(""),
    "steps-2.md": `${steps.join("")}- Go home\n`,
    "half-of-the-steps.md": steps.slice(15).join(""),
    "stub-1.md": "TODO\n",
    "stub-2.md": "TODO\n",
    "facts/old.md": "---\nexpired_at: 2020-01-01\n---\nThe cache is flushed by the weekly job.\n",
  };
  expect(await found("duplicate", files)).toEqual([
    "steps-2.md is nearly a copy of steps.md",
    "cache copy.md is a copy of cache.md",
  ]);
});

test("rot is a warning that only a scan gives, and many are grouped and counted", async () => {
  const notes = Array.from({ length: 25 }, (_, i) => [`n${i}.md`, `N${i}\n`]);
  const ana = await solo({ "MEMORY.md": "[Gone](gone.md)\n", ...Object.fromEntries(notes) });
  expect((await ana.check()).problems).toEqual([]);
  const result = await ana.check({ scan: true });
  const style = { red: String, yellow: String };
  const lines = formatCheck(result, style, { scan: true });
  expect(lines.filter((line) => !line.includes("warning:"))).toEqual([
    "dead-link (1)",
    "orphan (25)",
    "  15 more: tmem check --scan --all",
    "To repair what is certain, and rank the rest: tmem tidy",
    "Passed: 0 errors, 26 warnings.",
  ]);
  expect(formatCheck(result, style, { scan: true, all: true })).toHaveLength(30);
});
