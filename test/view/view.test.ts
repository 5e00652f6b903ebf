import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { team } from "../support/team.js";

const INDEX = "/ana/.tmem/cache/index";
const notes = (n, from = 0) =>
  Object.fromEntries(
    Array.from({ length: n }, (_, i) => [`n/${from + i}.md`, `Service ${from + i} keeps logs for ${i % 7} days.\n`]),
  );

/** As in a new process. */
async function recall(member, query) {
  const { memories } = await (await Workspace.open(member.dir, member.options)).facts().recall({ query });
  return memories.map(({ id, relevance }) => `${id} ${relevance}`);
}
const segmentsOf = (fs) => fs.readdirSync(INDEX).map((name) => `${INDEX}/${name}`);
const indexText = (fs) =>
  segmentsOf(fs)
    .map((file) => fs.readFileSync(file, "latin1"))
    .join();

describe("the index", () => {
  test("an edit adds a small part, and many edits leave few", async () => {
    const { ana, fs } = await team(notes(60));
    await recall(ana, "logs");
    const [first] = segmentsOf(fs);
    for (let i = 0; i < 25; i++) {
      ana.write({ [`n/${i}.md`]: `Service ${i} keeps zebra${i} for ever.\n` });
      await ana.commit();
      expect((await recall(ana, `zebra${i}`))[0]).toContain(`n/${i}.md:1`);
    }
    expect(segmentsOf(fs)).toContain(first);
    expect(segmentsOf(fs).length).toBeLessThan(15);
    const grown = await recall(ana, "service logs 3 ever");
    fs.rmSync(INDEX, { recursive: true });
    expect(await recall(ana, "service logs 3 ever")).toEqual(grown);
  });

  test("no damage to it changes an answer", async () => {
    const { ana, fs } = await team({ ...notes(5), "old.md": "---\nexpires_at: 2001-01-01\n---\nService logs go.\n" });
    const wanted = await recall(ana, "service 3 logs");
    const whole = fs.readFileSync(segmentsOf(fs)[0]);
    const flipped = (at) => Buffer.from(whole).fill(whole[at] ^ 1, at, at + 1);
    const places = Array.from({ length: 60 }, (_, i) => Math.floor((i * whole.length) / 60));
    for (const bytes of [Buffer.alloc(0), whole.subarray(0, 700), ...places.map(flipped)]) {
      for (const file of segmentsOf(fs)) fs.rmSync(file);
      fs.writeFileSync(`${INDEX}/a.segment`, bytes);
      expect(await recall(ana, "service 3 logs")).toEqual(wanted);
    }
  });

  test("a damaged part that cannot be deleted is passed over", async () => {
    const { ana, fs } = await team({ "a.md": "Quokka.\n" });
    const wanted = await recall(ana, "quokka");
    const [file] = segmentsOf(fs);
    fs.writeFileSync(file, fs.readFileSync(file, "latin1").replace(/quokka(?!.*quokka)/s, "wombat"), "latin1");
    let tries = 0;
    const unlinkSync = (path) => {
      // The limit ends what would otherwise be an endless loop.
      if (path !== file || ++tries === 20) return fs.unlinkSync(path);
      throw Object.assign(new Error("read-only"), { code: "EROFS" });
    };
    const options = { ...ana.options, fs: { ...fs, unlinkSync } };
    expect(await recall({ dir: ana.dir, options }, "quokka")).toEqual(wanted);
    expect(tries).toBe(1);
  });

  test("a program that goes on outlives its loss, and a file in its place", async () => {
    const { ana, fs } = await team(notes(5));
    const wanted = await (await Workspace.open(ana.dir, ana.options)).facts().recall({ query: "service 3" });
    // It opens the index, and reads no word of it yet.
    const started = async () => {
      const facts = (await Workspace.open(ana.dir, ana.options)).facts();
      await facts.recall({ query: "" });
      return facts;
    };
    const first = await started();
    fs.rmSync("/ana/.tmem/cache", { recursive: true });
    expect(await first.recall({ query: "service 3" })).toEqual(wanted);
    const second = await started();
    fs.rmSync(INDEX, { recursive: true });
    fs.writeFileSync(INDEX, "");
    for (const facts of [first, second]) expect(await facts.recall({ query: "service 3" })).toEqual(wanted);
  });

  test("it holds nothing that stays home or was redacted", async () => {
    const { ana, fs } = await team({ "gone.md": "The aardvark left.\n", "lunch.md": "Lunch is at noon.\n" });
    ana.write({
      "me.md": "---\ntype: user\n---\nMy quokka.\n",
      "MEMORY.md": "- [Me](me.md) - wombat\n",
      "late.md": "A walrus.\n",
    });
    await ana.commit();
    expect(await recall(ana, "quokka wombat walrus")).toHaveLength(3);
    expect(indexText(fs)).toMatch(/walru/);
    ana.write({ "late.md": "---\nshare: false\n---\nA walrus.\n" });
    await recall(ana, "lunch");
    expect(indexText(fs)).not.toMatch(/quokka|wombat|walru/);
    await ana.redact("gone.md", { reason: "Customer data" });
    expect(await recall(ana, "lunch aardvark")).toHaveLength(1);
    expect(indexText(fs)).not.toMatch(/aardvark/);
  });
});

describe("a reader waits for no writer", () => {
  test("while the lock is held", async () => {
    const { ana } = await team(notes(3));
    await ana.setSetting("lock.timeout", 1);
    const unlock = await ana.ctx.lock("folder", {});
    expect(await recall(ana, "service")).toHaveLength(3);
    expect((await ana.context()).entries).toHaveLength(3);
    expect((await ana.documents().read("n/1.md")).content).toContain("Service 1");
    unlock();
  });

  test("and sees whole notes at every step of a pull that was cut short", async () => {
    for (let step = 0; ; step++) {
      const { ana, ben, fs } = await team({ "a.md": "Port 1\n", "b.md": "Host 1\n" });
      await ben.share({ "a.md": "Port 2\n", "b.md": "Host 2\n" });
      await ana.fetch();
      let left = step;
      const failing =
        (act) =>
        (...args) => {
          if (left-- <= 0) throw new Error("killed");
          return act(...args);
        };
      const dying = { ...fs, renameSync: failing(fs.renameSync), linkSync: failing(fs.linkSync) };
      const merged = await (await Workspace.open("/ana", { ...ana.options, fs: dying })).merge().catch(() => null);
      const { entries } = await ana.context();
      expect(entries.map(({ text, disputed }) => [text.slice(0, 4), disputed])).toEqual([
        ["Port", undefined],
        ["Host", undefined],
      ]);
      if (merged) return expect(step).toBeGreaterThan(4);
    }
  });
});

test("a server on a large folder sees new, removed and held files, and reads an edit in place", async () => {
  const { ana, fs } = await team({});
  ana.write(notes(2600));
  await ana.commit();
  const [facts, documents] = [ana.facts(), ana.documents()];
  const found = async (query) => (await facts.recall({ query })).memories.map(({ path }) => path);
  for (let i = 0; i < 5; i++) await found("service");
  ana.write({ "new.md": "A quokka.\n", "n/7.md": null, "n/8.md": "A walrus.\n" });
  expect(await found("quokka")).toEqual(["new.md"]);
  expect(await found("7")).not.toContain("n/7.md");
  expect((await documents.read("n/8.md")).content).toBe("A walrus.\n");
  expect(await found("walrus")).toEqual(["n/8.md"]);

  // A writer takes a step, and the look that had found an edit fails.
  ana.write({ "n/9.md": "A wombat.\n" });
  await sleep(100);
  const { openSync } = fs;
  fs.openSync = (path, ...rest) => {
    if (path !== "/ana/n/9.md") return openSync(path, ...rest);
    fs.openSync = openSync;
    fs.appendFileSync("/ana/.tmem/state.json", "\n");
    throw new Error("moved");
  };
  expect((await documents.read("n/9.md")).content).toBe("A wombat.\n");
  expect(fs.openSync).toBe(openSync);
});

test("a server on a large folder keeps home a copy from any note that was only just marked in place", async () => {
  const { ana } = await team({});
  ana.write(notes(2600));
  await ana.commit();
  await sleep(100);
  const [facts, documents] = [ana.facts(), ana.documents()];
  for (let i = 0; i < 5; i++) await facts.recall({ query: "service" });
  const secrets = {
    "n/1.md": "Ben told me that he is looking for another job in Lisbon.",
    "n/2599.md": "My physiotherapy moved to Thursday mornings until the knee has healed.",
    "n/500.md": "The landlord wants two hundred more each month from next April on.",
  };
  for (const [i, [path, secret]] of Object.entries(secrets).entries()) {
    ana.write({ [path]: `---\ntype: user\n---\n${secret}\n` });
    expect((await documents.write(`copy-${i}.md`, `# Plans\n\n${secret}\n`)).commit).toBeNull();
  }
  expect((await documents.write("plain.md", "Lunch is at noon.\n")).commit).not.toBeNull();
});

test.each([
  ["C++", "engine.md"],
  ["c#", "launcher.md"],
  ["C", "driver.md"],
])("%s is a name of its own", async (query, path) => {
  const built = (language) => `It is written in ${language}, see [how](build.md#night).\n`;
  const { ana } = await team({ "driver.md": built("C"), "engine.md": built("C++17"), "launcher.md": built("C#") });
  expect((await recall(ana, query)).map((hit) => hit.split(":")[0])).toEqual([path]);
});

test.each([
  "---\nThe quokka restarts nightly.\n---\nMore.\n",
  "---\r\n# Quokka\r\n---\r\n",
  "---\nNote: the quokka restarts nightly.\n---\nMore.\n",
  "---\ntype: project\nsymptoms:\n  - the quokka restarts nightly\n---\nMore.\n",
])("text between two opening rules is found: %j", async (text) => {
  const { ana } = await team({ "n.md": text });
  expect((await ana.facts().recall({ query: "quokka" })).memories[0].text).toMatch(/quokka/i);
});
