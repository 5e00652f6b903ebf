import { expect, test } from "vitest";
import { team } from "../../support/team.js";

const SECRET = ["ghp", "R8kq2LmZx7Tn4Vb9Yc3Hd6Wf1Js5Ga0PeUoI"].join("_");

test("an agent's rename is one commit, and the team's links follow it", async () => {
  const { ana, ben } = await team({
    "MEMORY.md": "- [Auth](auth.md) - tokens\n",
    "auth.md": "See [the index](MEMORY.md), [code](../src/auth.ts), [more](src/a.ts) and [a title](url).\n",
    "old.md": "---\nsuperseded_by: auth.md\n---\nSee [[auth]].\n",
  });
  await ana.documents().rename("auth.md", "api/login.md");
  expect((await ana.status()).ahead).toBe(1);
  await ana.sync();
  await ben.sync();
  expect(ben.files()).toEqual({
    "MEMORY.md": "- [Auth](api/login.md) - tokens\n",
    "api/login.md": "See [the index](../MEMORY.md), [code](../../src/auth.ts), [more](src/a.ts) and [a title](url).\n",
    "old.md": '---\nsuperseded_by: "api/login.md"\n---\nSee [[login]].\n',
  });
});

test("a wiki link keeps its target when no wiki link can spell the new name, or when it would find it", async () => {
  const { ana } = await team({ "a.md": "[[tips#Async Code]] [[ops]]\n", "tips.md": "T\n", "x/ops.md": "O\n" });
  await ana.documents().rename("tips.md", "C# tips.md");
  expect(ana.read("a.md")).toBe("[C# tips](C%23%20tips.md#async-code) [[ops]]\n");
  await ana.documents().rename("C# tips.md", "ops.md");
  expect(ana.read("a.md")).toBe("[C# tips](ops.md#async-code) [[x/ops]]\n");
});

test("a note that cannot be shared as it stands neither stops a rename nor is changed by it", async () => {
  const { ana } = await team({ "a.md": "A\n", "b.md": "[A](a.md)\n" });
  ana.write({ "c.md": `[A](a.md) ${SECRET}\n` });
  const { warnings } = await ana.documents().rename("a.md", "z.md");
  expect(warnings).toContainEqual(expect.objectContaining({ code: "link-not-updated", path: "c.md" }));
  expect([ana.read("b.md"), ana.read("c.md")]).toEqual(["[A](z.md)\n", `[A](a.md) ${SECRET}\n`]);
});

test("the new name of a note that stays home gets into nothing that the team has", async () => {
  const { ana, plain } = await team({ "a.md": "Each of us keeps [a profile](me.md) of their own.\n" });
  await ana.share({ "me.md": "---\ntype: user\n---\nMine\n", "MEMORY.md": "- [A](a.md)\n- [Me](me.md)\n" });
  const tip = await plain.tip();
  await ana.documents().rename("me.md", "therapy.md");
  await ana.sync();
  expect([ana.read("MEMORY.md"), await plain.tip()]).toEqual(["- [A](a.md)\n- [Me](therapy.md)\n", tip]);
});
