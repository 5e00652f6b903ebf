// Every reader, by every door, gives the same text and marks in each state that a file can be in.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { expect, test } from "vitest";
import { createServer } from "../../src/mcp/server.js";
import { TOKEN } from "../features/facts/support.js";
import { serving } from "../http/client.js";
import { team } from "../support/team.js";

const steps = Array.from({ length: 40 }, (_, i) => `- Step ${i} needs a ticket.\n`).join("");
const saying = (animal) => `The deploy mascot is the ${animal}.\n\n${steps}`;
const animalIn = (text) => /okapi|quokka|walrus/.exec(text ?? "")?.[0];
const seen = (text, state, conflicts) => text && { animal: animalIn(text), state, isDisputed: conflicts?.length > 0 };

async function doorsOf(workspace) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "agent", version: "1" });
  await Promise.all([createServer(workspace).server.connect(far), client.connect(near)]);
  const tool = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
  const http = await serving(workspace);
  return {
    library: {
      context: () => workspace.context(),
      recall: (query) => workspace.facts().recall({ query }),
      read: (path) =>
        workspace
          .documents()
          .read(path)
          .catch(() => ({})),
    },
    mcp: { recall: (query) => tool("recall", { query }), read: (path) => tool("read_document", { path }) },
    http: {
      context: () => http.get("/v1/context"),
      recall: (query) => http.post("/v1/memory/recall", { query }),
      read: (path) => http.get(`/v1/entries/${path}`),
      search: (query) => http.get(`/v1/search?q=${query}`),
    },
  };
}

/** What each reader makes of deploy.md, and the animal that those without marks name. */
async function readings(workspace) {
  const [marked, plain] = [{}, {}];
  for (const [name, door] of Object.entries(await doorsOf(workspace))) {
    const hit = (await door.recall("mascot")).memories.find(({ path }) => path === "deploy.md");
    marked[`${name} recall`] = seen(hit?.text, hit?.state, hit?.conflicts);
    const document = await door.read("deploy.md");
    marked[`${name} read`] = seen(document.content, document.state, document.conflicts);
    if (door.context) {
      const entry = (await door.context()).entries.find(({ path }) => path === "deploy.md");
      marked[`${name} context`] = seen(entry?.text, entry?.state, entry?.conflicts);
    }
    if (door.search) plain.search = animalIn((await door.search("mascot")).matches[0]?.excerpt);
  }
  return { marked, plain };
}

const STATES = {
  "in step": [() => {}, "okapi", undefined],
  edited: [({ ana }) => ana.write({ "deploy.md": saying("quokka") }), "quokka", "edited"],
  "at home": [
    ({ ana }) => ana.write({ "deploy.md": `---\nshare: false\n---\n${saying("quokka")}` }),
    "quokka",
    "at-home",
  ],
  "held, after a wipe": [({ ana }) => ana.write({ "deploy.md": "The mascot is the quokka.\n" }), "okapi", "held"],
  "held, on its way in": [
    async ({ ana, plain }) => {
      await plain.commit({ "deploy.md": "The mascot is the quokka.\n" });
      await ana.pull();
    },
    "okapi",
    "held",
  ],
  disputed: [
    async ({ ana, ben }) => {
      await ben.share({ "deploy.md": saying("walrus") });
      await ana.share({ "deploy.md": saying("quokka") });
    },
    "quokka",
    "disputed",
  ],
  behind: [
    async ({ ana, ben, fs }) => {
      await ben.share({ "deploy.md": saying("walrus") });
      const rename = fs.renameSync;
      fs.renameSync = (from, to) => {
        if (from === "/ana/deploy.md") throw Object.assign(new Error("closed"), { code: "EROFS" });
        return rename(from, to);
      };
      await (await ana.constructor.open("/ana", ana.options)).pull();
    },
    "okapi",
    "behind",
  ],
  rejected: [({ ana }) => ana.write({ "deploy.md": `${saying("quokka")}${TOKEN}\n` })],
  "with conflict markers": [
    ({ ana }) => ana.write({ "deploy.md": `<<<<<<< a\n${saying("quokka")}=======\n>>>>>>> b\n` }),
  ],
  deleted: [({ ana }) => ana.write({ "deploy.md": null })],
};

test.each(Object.entries(STATES))("a note that is %s", async (_, [arrange, animal, state]) => {
  const context = await team({ "deploy.md": saying("okapi"), "lunch.md": "Lunch is at noon.\n" });
  // So that the index holds the text from before.
  await context.ana.facts().recall({ query: "mascot" });
  await arrange(context);
  const { marked, plain } = await readings(context.ana);
  const wanted = animal && { animal, state, isDisputed: state === "disputed" };
  expect(marked).toEqual(Object.fromEntries(Object.keys(marked).map((reader) => [reader, wanted])));
  expect(plain).toEqual({ search: animal });
  if (state !== "disputed") expect(animalIn((await context.ana.briefing({ query: "mascot" })).text)).toBe(animal);
  const { related = [] } = await context.ana.documents().write("new.md", "The deploy mascot is the heron.\n");
  expect(animalIn(related[0]?.text)).toBe(state === "at-home" ? undefined : animal);
});

test("a reader of a held wipe is shown both texts, and may write the note back", async () => {
  const { ana } = await team({ "deploy.md": saying("okapi") });
  ana.write({ "deploy.md": "Deploy any time.\n" });
  const documents = ana.documents();
  const { content, heldText } = await documents.read("deploy.md");
  expect([content, heldText]).toEqual([saying("okapi"), "Deploy any time.\n"]);
  await documents.write("deploy.md", content + heldText);
  expect(ana.read("deploy.md")).toBe(`${saying("okapi")}Deploy any time.\n`);
});
