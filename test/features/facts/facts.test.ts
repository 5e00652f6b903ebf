import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { expectSchema } from "../../support/cli.js";
import { team, world } from "../../support/team.js";
import { add, at, contradictions, TOKEN } from "./support.js";

test("a fact is stored, recalled, superseded and forgotten, each in its schema's shape", async () => {
  const { ana } = await team();
  const facts = ana.facts();
  const entries = [{ text: "Timeout is 30 s", source: "ops", tags: ["api"] }, { text: "Timeout is 90 s" }];
  const stored = await facts.store({ entries });
  expectSchema("memory-store", stored);
  const [old_id, new_id] = stored.ids;
  expect(stored).toMatchObject({
    stored: 2,
    conflicts: [{ new_id, existing_id: old_id, reason: "30 s against 90 s" }],
  });
  expect((await ana.log()).commits[0]).toMatchObject({ op: "remember", entries: [{}, {}] });

  expect(await facts.supersede({ old_id, new_id })).toEqual({ superseded: true });
  await expect(facts.supersede({ old_id })).rejects.toMatchObject({ code: "already-expired" });
  await expect(facts.supersede({ old_id: "nope" })).rejects.toMatchObject({ code: "not-found" });
  const recalled = await facts.recall({ query: "what is the timeout?" });
  expectSchema("memory-recall", recalled);
  expect(recalled.memories.map(({ id }) => id)).toEqual([new_id]);
  expect(await facts.stats()).toEqual({
    total_memories: 2,
    note_count: 0,
    active_count: 1,
    expired_count: 1,
    by_source: { ops: 1, "": 1 },
  });
  expect(await facts.expire({ ids: [old_id, new_id] })).toEqual({ expired: 1 });
  expect(await facts.forget({ tags: ["api"] })).toEqual({ removed: 1, total_memories: 1 });
  expect((await facts.list({ include_expired: true })).memories).toMatchObject([{ id: new_id, expired: true }]);
});

describe("the three zones", () => {
  const OLD = { text: "The service is deployed by the pipeline", embedding: at(0) };

  test.each([
    [0, "merged"],
    [0.149, "merged"],
    [0.15, "flagged"],
    [0.35, "flagged"],
    [0.351, "stored"],
    [2, "stored"],
  ])("at distance %d a fact is %s", async (distance, outcome) => {
    const { ana } = await team();
    const first = await add(ana, OLD);
    const result = await add(ana, { text: "Our pipeline ships the service", embedding: at(distance) });
    expect(result).toMatchObject(
      outcome === "merged" ? { stored: 0, merged: 1, ids: first.ids } : { stored: 1, total_memories: 2 },
    );
    const flagged = outcome === "flagged" ? [{ distance }] : [];
    expect(result.conflicts).toMatchObject(flagged);
    expect(await contradictions(ana)).toMatchObject(flagged);
  });

  test("a duplicate raises the count, and what it said differently is kept and found", async () => {
    const { ana } = await team();
    await add(ana, { ...OLD, expires_at: "2030-01-01" });
    await add(ana, OLD);
    await add(ana, { text: "Our robot ships the service", embedding: at(0.05), tags: ["ci"], source: "ben" });
    const [fact, ...others] = (await ana.facts().list()).memories;
    expect(others).toEqual([]);
    expect(fact).toMatchObject({
      access_count: 2,
      tags: ["ci"],
      also: [{ text: "Our robot ships the service", source: "ben" }],
    });
    expect(fact.expires_at).toBeUndefined();
    expect((await ana.facts().recall({ query: "robot" })).memories).toMatchObject([{ id: fact.id }]);
  });

  test("a changed number is a conflict even in the duplicate zone", async () => {
    const { ana } = await team();
    const result = await add(
      ana,
      { text: "Timeout is 30 s", embedding: at(0) },
      { text: "Timeout is 90 s", embedding: at(0.01) },
    );
    expect(result).toMatchObject({ stored: 2, conflicts: [{ distance: 0.01, reason: "30 s against 90 s" }] });
  });

  test("every conflict is listed, nearest first, and expired facts take no part", async () => {
    const { ana } = await team();
    const around = (axis: number, distance: number) => {
      const [x, y] = at(distance);
      return { text: `Note ${"abcd"[axis]}`, embedding: [x, ...[0, 1, 2, 3].map((i) => (i === axis ? y : 0))] };
    };
    const { ids } = await add(ana, around(0, 0.3), around(1, 0.25), around(2, 0.3), {
      ...around(3, 0.3),
      expires_at: "2020-01-01",
    });
    await ana.facts().expire({ ids: [ids[2]] });
    const { conflicts } = await add(ana, { text: "The middle", embedding: [1, 0, 0, 0, 0] });
    expect(conflicts.map(({ existing_id }) => existing_id)).toEqual([ids[1], ids[0]]);
    expect(await add(ana, around(2, 0.3))).toMatchObject({ stored: 1 });
  });

  test("the thresholds can be set", async () => {
    const { ana } = await team();
    await expect(ana.setSetting("facts.duplicate", "0.4")).rejects.toMatchObject({ code: "bad-setting" });
    await ana.setSetting("facts.conflict", "0.6");
    expect((await add(ana, OLD, { text: "Something else", embedding: at(0.5) })).conflicts).toHaveLength(1);
  });

  test.each([[{}], [{ embedding: [1, 0, 0] }], [{ embedding: at(0), embedding_model: "other" }]])(
    "without comparable vectors the words decide: %j",
    async (vector) => {
      const { ana } = await team();
      await add(ana, OLD);
      expect(await add(ana, { text: "Lunch is at noon", ...vector })).toMatchObject({ stored: 1, conflicts: [] });
      expect(await add(ana, { text: OLD.text, ...vector })).toMatchObject({ merged: 1 });
    },
  );

  test.each([
    [{}, {}, null],
    [{ embedding: at(0) }, { embedding: at(0.2) }, 0.2],
  ])("the auth example: %j", async (first, second, distance) => {
    const { ana } = await team();
    await add(ana, { text: "Auth uses JWT with RS256", ...first });
    const result = await add(ana, { text: "Auth uses HMAC with HS256", ...second });
    expect(result).toMatchObject({
      stored: 1,
      conflicts: [{ distance, reason: expect.stringMatching(/RS256.*HS256/) }],
    });
  });
});

describe("bad input stores nothing", () => {
  test.each([
    [{ text: " " }, "bad-usage"],
    [{ text: "A b", embedding: [0, 0] }, "bad-usage"],
    [{ text: "A b", embedding: [Number.NaN, 1] }, "bad-usage"],
    [{ text: "A b", expires_at: "2027-02-30" }, "bad-usage"],
    [{ text: "A b", tag: "x" }, "bad-usage"],
    [{ text: `Use ${TOKEN}` }, "secret"],
    [{ text: "A b", tags: [TOKEN] }, "secret"],
    [{ text: "A b", source: TOKEN }, "secret"],
    [{ text: "A b", metadata: { deep: [{ note: `line\n${TOKEN}` }] } }, "secret"],
    [{ text: "<<<<<<< a\nx\n=======\ny\n>>>>>>> b" }, "unresolved-markers"],
  ])("case %#", async (entry, code) => {
    const { ana } = await team();
    await expect(add(ana, "A good one", entry)).rejects.toMatchObject({ code });
    expect(ana.files()).toEqual({});
  });

  test("forget needs a filter, and an empty one matches nothing", async () => {
    const { ana } = await team();
    await add(ana, "Lunch is at noon");
    await expect(ana.facts().forget({})).rejects.toMatchObject({ code: "bad-usage" });
    expect(await ana.facts().forget({ ids: [] })).toMatchObject({ removed: 0 });
    expect(await ana.facts().forget({ older_than: "1 day" })).toMatchObject({ removed: 0 });
    expect(await ana.facts().forget({ older_than: "2030-01-01T00:00:00Z" })).toMatchObject({ removed: 1 });
  });
});

test("fields stay text inside frontmatter", async () => {
  const { ana, ben } = await team();
  const fields = { source: "x\n---\nshare: false", tags: ["a: b\u2028"], metadata: { by: { type: "user" } } };
  const text = "---\naccess_count: 9\n---\nBody";
  await add(ana, { text, ...fields });
  await ana.sync();
  await ben.sync();
  const [fact] = (await ben.facts().list()).memories;
  expect(fact).toMatchObject({ text, ...fields, access_count: 0 });
  expect(parse(ben.read(fact.path).split("\n---\n")[0])).toMatchObject(fields);
});

test("a personal fact is recalled here, and nothing of it is shared", async () => {
  const { ana, plain } = await team();
  await add(ana, "Timeout is 30 s");
  const mine = ["Timeout is 77 s", "The timeout is 30 s"].map((text) => ({ text, metadata: { type: "user" } }));
  expect(await add(ana, ...mine)).toMatchObject({ stored: 2 });
  await ana.sync();
  expect((await ana.facts().recall({ query: "timeout" })).memories).toHaveLength(3);
  expect(Object.keys(await plain.files())).toHaveLength(2);
});

describe("recall", () => {
  test("honours every field, and never commits", async () => {
    const { ana } = await team({ "deploy.md": "# Deploying\n\n- Use the blue cluster\n- Tell support\n" });
    const { ids } = await add(
      ana,
      { text: "The cluster is large", tags: ["infra"], embedding: at(0) },
      { text: "Billing has a cluster to itself, in the second region", tags: ["billing"] },
      { text: "Gone cluster", expires_at: "2020-01-01" },
    );
    const later = await add(ana, "Some day somebody really ought to repaint the door of the cluster room");
    ana.write({ "draft.md": "An uncommitted zebra\n", "key.md": `A zebra ${TOKEN}\n` });
    const { head } = await ana.status();
    const found = async (request) =>
      (await ana.facts().recall({ query: "cluster", ...request })).memories.map(({ id }) => id);

    expect(await found({ query: "deploy blue" })).toEqual(["deploy.md:3", "deploy.md:4"]);
    expect(await found({ query: "zebra" })).toEqual(["draft.md:1"]);
    expect(await found({})).toHaveLength(4);
    expect(await found({ include_expired: true })).toContain(ids[2]);
    expect(await found({ tags: ["billing", "none"] })).toEqual([ids[1]]);
    expect(await found({ boost_tags: ["billing"], max_results: 1 })).toEqual([ids[1]]);
    expect(await found({ query: "cluster large", max_tokens: 100 })).toEqual([ids[0]]);
    expect((await found({ tags: [], recency_weight: 1 })).filter((id) => !id.includes(":"))[0]).toBe(later.ids[0]);
    expect(await found({ query: "cluster large", min_relevance: 0.8 })).toEqual([ids[0]]);
    expect(await found({ query: undefined, query_embedding: at(0.1) })).toEqual([ids[0]]);
    expect((await ana.status()).head).toBe(head);
  });

  test("a kept index follows edits, pulls and ignore rules", async () => {
    const { ana, ben } = await team();
    const facts = ana.facts();
    const texts = async () => (await facts.recall({ query: "pet" })).memories.map(({ text }) => text);
    ana.write({ "facts/pet.md": "---\ntags:\n  - home\n---\nThe pet is a cat\n" });
    expect((await facts.list({ tags: ["home"] })).memories).toMatchObject([{ id: "pet" }]);
    ana.write({ "facts/pet.md": "The pet is a dog\n" });
    expect(await texts()).toEqual(["The pet is a dog"]);
    await facts.expire({ ids: ["pet"] });
    await ben.share({ "notes/deep/pet.md": "A pet fish\n" });
    await ana.sync();
    expect(await texts()).toEqual(["A pet fish"]);
    ana.write({ ".tmemignore": "notes/\n" });
    expect(await texts()).toEqual([]);
  });

  test("finds the best few among many", async () => {
    const files = Object.fromEntries(
      Array.from({ length: 300 }, (_, i) => [`facts/n${i}.md`, `Apple ${"pad ".repeat((i * 7) % 300)}`]),
    );
    const ana = await (await world()).member("Ana", { files });
    const { memories, stats } = await ana.facts().recall({ query: "apples", max_results: 3 });
    expect(memories.map(({ text }) => text)).toEqual(["Apple", "Apple pad", "Apple pad pad"]);
    expect(stats.candidates).toBe(300);
  });

  test("obeys the hosted gate", async () => {
    const { ana, ben, member } = await team({ "port.md": "Port 7000\n", "ok.md": "A port of call\n" });
    await ana.share({ "port.md": "Port 7001\n" });
    await ben.share({ "port.md": "Port 7002\n" });
    expect((await ben.facts().recall({ query: "7002" })).memories).toMatchObject([{ disputed: true }]);
    const ci = await member("Ci", { hosted: true });
    for (const ask of [() => ci.facts().recall({ query: "port" }), () => ci.facts().list(), () => add(ci, "A b")])
      await expect(ask()).rejects.toMatchObject({ code: "unavailable" });
    await ci.setSetting("hosted.block", "affected");
    expect((await ci.facts().recall({ query: "port" })).memories).toMatchObject([{ path: "ok.md" }]);
  });
});

describe.each(["text", "entry"])("merging a fact under the %s strategy", (strategy) => {
  async function shared() {
    const { ana, ben } = await team();
    for (const one of [ana, ben]) await one.setSetting("merge.strategy", strategy);
    await add(ana, "Lunch is at noon");
    await ana.sync();
    await ben.sync();
    return { ana, ben, ...(await ana.facts().list()).memories[0] };
  }

  test("the higher count wins, and both sides' tags, wordings and retirements are kept", async () => {
    const { ana, ben, id } = await shared();
    await add(ana, { text: "Lunch is at noon.", tags: ["a"] });
    await add(ben, "Lunch is at noon", "Lunch is at noon", { text: "lunch is at noon", tags: ["b"] });
    for (const one of [ana, ben]) await one.facts().expire({ ids: [id] });
    await ben.sync();
    expect((await ana.sync()).attention).toBe(false);
    const [fact] = (await ana.facts().list({ include_expired: true })).memories;
    expect(fact).toMatchObject({ access_count: 3, tags: ["b", "a"], also: [{}, {}], expired: true });
  });

  test("two edits of its text still conflict, and resolving keeps the higher count", async () => {
    const { ana, ben, path } = await shared();
    await add(ana, "Lunch is at noon", "Lunch is at noon");
    await add(ben, "Lunch is at noon");
    await ana.share({ [path]: ana.read(path).replace("noon", "one") });
    expect((await ben.share({ [path]: ben.read(path).replace("noon", "two") })).attention).toBe(true);
    await ben.resolve(path, { take: "ours" });
    expect((await ben.facts().list()).memories).toMatchObject([{ text: "Lunch is at two", access_count: 2 }]);
  });
});
