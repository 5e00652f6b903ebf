import { describe, expect, test } from "vitest";
import { recallForDistill } from "../../../src/http/distill.js";
import { expectSchema } from "../../support/cli.js";
import { world } from "../../support/team.js";
import { add } from "./support.js";

const solo = async (files) => (await world()).member("Ana", { files });

async function recalled(files, query, more = {}) {
  return (await (await solo(files)).facts().recall({ query, ...more })).memories;
}

const times = (n, line) => Array.from({ length: n }, (_, i) => line(i)).join("");

describe("words", () => {
  test.each([
    ["Korean, without the particle", "배포를 하기 전에 알립니다.", "배포"],
    ["Korean, with another particle", "서버가 밤에 멈춥니다.", "서버를"],
    ["Thai", "ต้องสำรองข้อมูลก่อนย้ายระบบ", "ข้อมูล"],
    ["Chinese", "请求的超时时间是三十秒", "超时"],
    ["one Chinese character", "办公室的猫咪叫小白", "猫"],
    ["Japanese", "デプロイの前にバックアップを取ります", "バックアップ"],
    ["Hindi", "डेटाबेस का बैकअप रात में होता है", "बैकअप"],
    ["Russian, in another case", "Миграции запускаются ночью", "миграция"],
    ["without the accent", "Le déploiement est manuel", "deploiement"],
    ["a prefix", "Authentication needs a badge", "auth"],
    ["a longer form", "Auth needs a badge", "authentication"],
    ["a doubled consonant", "Running takes an hour", "run"],
    ["a part of a name", "Set `maxRetryCount` to five", "retry"],
  ])("%s", async (_, text, query) => {
    const other = "Lunch is at noon. 점심은 정오입니다. อาหารกลางวัน 午饭 Обед\n";
    expect(await recalled({ "a.md": other, "b.md": `${text}\n` }, query)).toMatchObject([{ path: "b.md" }]);
  });

  test("the word itself comes before another form, and a number matches whole", async () => {
    const files = { "a.md": "The author wrote 80801\n", "b.md": "The auth layer, on 8080\n" };
    expect((await recalled(files, "auth")).map(({ path }) => path)).toEqual(["b.md", "a.md"]);
    expect(await recalled(files, "8080")).toMatchObject([{ path: "b.md" }]);
  });
});

describe("notes", () => {
  test.each([
    ["name", { "n.md": "---\nname: Walrus plan\n---\nGo slowly.\n" }],
    ["title", { "n.md": "---\ntitle: 'Walrus plan'\n---\nGo slowly.\n" }],
    ["description that is not YAML", { "n.md": "---\ndescription: Plan: the walrus\n---\nGo slowly.\n" }],
    ["first heading", { "n.md": "# Walrus\n\n## Pace\n\nGo slowly.\n" }],
    ["path", { "walrus/plan.md": "Go slowly.\n" }],
  ])("one is found by its %s", async (_, files) => {
    const memories = await recalled({ ...files, "other.md": "Go quickly.\n" }, "walrus");
    expect(memories.map(({ text }) => text).join()).toMatch(/slowly/);
    expect(memories.map(({ path }) => path)).not.toContain("other.md");
  });

  test("one that has every word, in different passages, beats one that has a single word", async () => {
    const files = { "a.md": "Kafka.\n", "b.md": "We use Kafka here.\n\nIts retention is short.\n\nBilling owns it.\n" };
    expect((await recalled(files, "kafka retention billing"))[0].path).toBe("b.md");
  });

  test("each gives its best passage before any gives a second", async () => {
    const files = {
      "queue.md": times(200, (i) => `- The queue ${i}\n`),
      "b.md": "Some day a queue may be of use too.\n",
    };
    const ids = (await recalled(files, "queue", { max_results: 3 })).map(({ id }) => id);
    expect(ids).toEqual(["queue.md:1", "b.md:1", "queue.md:2"]);
  });

  test("the answer comes before the description and the index line that point to it", async () => {
    const files = {
      "MEMORY.md": "- [Freeze](n.md) — release freeze\n- [Lunch](lunch.md) — when to eat\n",
      "n.md": "---\ndescription: Release freeze\n---\nThe release freeze starts on 15 December.\n",
    };
    expect((await recalled(files, "release freeze"))[0].text).toMatch(/15 December/);
  });
});

describe("a passage stands alone", () => {
  test.each([
    [
      "a sentence has its heading",
      "# Hosts\n\n## Staging\n\nIt is wiped nightly.\n",
      "## Staging\nIt is wiped nightly.",
    ],
    [
      "a lead-in has its list",
      "Wiped nightly:\n\n1. cache\n\n2. queue\n\nOther text.\n",
      "Wiped nightly:\n1. cache\n2. queue",
    ],
    ["a bold line has its list", "**Wiped**\n* cache\n* queue\n", "**Wiped**\n* cache\n* queue"],
    ["an item has its lead-in", "Never on Friday:\r\n- wiped disks\r\n", "Never on Friday:\n- wiped disks"],
    [
      "a paragraph has its code",
      "It is wiped thus.\n\n```\nrm a\n\nrm b\n```\n",
      "It is wiped thus.\n```\nrm a\n\nrm b\n```",
    ],
    ["a bullet has what is nested", "- Wiped\n\n  at night\n  - cache\n- Kept\n", "- Wiped\n  at night\n  - cache"],
    ["a heading alone is a statement", "# Staging is wiped\n", "# Staging is wiped"],
  ])("%s", async (_, note, text) => {
    expect((await recalled({ "n.md": note }, "wiped"))[0].text).toBe(text);
  });

  test("a part of a long table has the lead-in and the header", async () => {
    const note = `Ports:\n\n| Name | Port |\n| - | - |\n${times(400, (i) => `| host${i} | ${7000 + i} |\n`)}`;
    const [{ text, line }] = await recalled({ "n.md": note }, "7399");
    expect(text).toMatch(/^Ports:\n\| Name \| Port \|\n[\s\S]{1,2000}host399/);
    expect(text.split("\n")[3]).toBe(note.split("\n")[line - 1]);
  });
});

test.each([
  ["English", "Tell the pager before a migration. "],
  ["Chinese", "迁移之前请通知值班的同事。"],
  ["Russian", "Предупредите дежурного заранее. "],
])("max_tokens bounds the whole reply in %s", async (_, sentence) => {
  const facts = (await solo({ "n.md": times(40, (i) => `${sentence.repeat(1 + (i % 4))}${i}\n\n`) })).facts();
  for (const max_tokens of [250, 700, 2000]) {
    for (const dialect of [undefined, recallForDistill]) {
      const reply = await facts.recallAs({ query: sentence, max_tokens, max_results: 40 }, dialect);
      expect(reply.memories.length).toBeGreaterThan(0);
      expect(Buffer.byteLength(JSON.stringify(reply))).toBeLessThanOrEqual(3 * max_tokens);
    }
  }
});

describe("times", () => {
  test("an expiry is read as people write it, and one that cannot be is named by check and recall", async () => {
    const fact = (time) => `---\nexpires_at: ${time}\n---\nThe embargo of ${time}\n`;
    const times = { past: "14 March 2021", either: "03/04/2021", number: "20210314", none: "null" };
    const ana = await solo(
      Object.fromEntries(Object.entries(times).map(([id, time]) => [`facts/${id}.md`, fact(time)])),
    );
    const reply = await ana.facts().recall({ query: "embargo" });
    expectSchema("memory-recall", reply);
    expect(reply.memories.map(({ id }) => id).sort()).toEqual(["either", "none", "number"]);
    for (const warnings of [reply.warnings, (await ana.check()).problems]) {
      const named = warnings.filter(({ code }) => code === "unread-field").map(({ path }) => path);
      expect(named.sort()).toEqual(["facts/either.md", "facts/number.md"]);
    }
  });

  test("a request's expiry is stored with its zone", async () => {
    const ana = await solo({});
    await add(ana, { text: "The embargo holds", expires_at: "1 May 2131 12:00" });
    expect((await ana.facts().list()).memories).toMatchObject([{ expires_at: "1 May 2131 12:00" }]);
  });
});
