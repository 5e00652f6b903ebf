import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { team } from "../../../support/team.js";

/** Ana, with an endpoint on loopback that is busy, with each of these Retry-After values, before it answers. */
async function withBusyEndpoint(waits: string[], { status = 429, mostTexts = 100, notes = {} } = {}) {
  const asked: number[] = [];
  const server = createServer(async (request, response) => {
    const { input } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const wait = waits[asked.push(performance.now()) - 1];
    if (wait) response.writeHead(status, { "retry-after": wait }).end();
    else if (input.length > mostTexts) response.writeHead(400).end();
    else response.end(JSON.stringify({ data: input.map((_, index) => ({ index, embedding: [1, 0] })) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { ana } = await team({ "n.md": "We ship on demand\n", ...notes });
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const settings = { embeddings: "endpoint", "embeddings.url": url, "embeddings.model": "one" };
  for (const [key, value] of Object.entries(settings)) await ana.setSetting(key, value);
  return { recall: (query) => ana.facts().recall({ query }), asked, server };
}

test("a busy endpoint is asked again when it says", async () => {
  const { recall, asked } = await withBusyEndpoint(["1", "Thu, 04 Mar 2021 07:28:00 GMT"]);
  const { memories, warnings } = await recall("cadence");
  expect([memories.length, warnings]).toEqual([1, undefined]);
  expect(asked[1] - asked[0]).toBeGreaterThan(990);
});

const BY_WORDS = { memories: [{ path: "n.md" }], warnings: [{ code: "embedding-failed" }] };

test("a gateway's failure is asked again", async () => {
  const { recall } = await withBusyEndpoint(["0"], { status: 502 });
  expect(await recall("cadence")).toMatchObject({ memories: [{ path: "n.md" }] });
});

test("an endpoint that takes ten texts at a time gets them all, and one that takes none is given up", async () => {
  const notes = Object.fromEntries(Array.from({ length: 63 }, (_, i) => [`${i}.md`, `Note number ${i}\n`]));
  const { recall, asked } = await withBusyEndpoint([], { mostTexts: 10, notes });
  expect((await recall("cadence")).stats.candidates).toBe(64);
  expect(asked).toHaveLength(2 + 64 / 8 + 1);
  expect(await (await withBusyEndpoint([], { mostTexts: 0, notes })).recall("ship")).toMatchObject(BY_WORDS);
});

test.each([
  ["stays busy", Array(9).fill("0"), 4],
  ["asks for an hour", ["3600"], 1],
])("when it %s, recall answers by words", async (_, waits, requests) => {
  const { recall, asked } = await withBusyEndpoint(waits);
  expect(await recall("ship")).toMatchObject(BY_WORDS);
  expect(asked).toHaveLength(requests);
});

test("when it is down, recall answers by words", async () => {
  const { recall, server } = await withBusyEndpoint([]);
  await once(server.close(), "close");
  expect(await recall("ship")).toMatchObject(BY_WORDS);
});
