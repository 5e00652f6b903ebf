import { expect, test } from "vitest";
import { team } from "../../support/team.js";

const toldOf = async (who) => (await who.sync()).warnings.filter(({ code }) => code === "overruled");

test.each([
  ["ben", { take: "ours" }, "ana", true],
  ["ben", { take: "theirs" }, "ana", false],
  ["ben", { take: "both" }, "ana", false],
  ["ben", { content: "Port 7003\n" }, "ana", true],
  ["ben", { content: "Port 7001\nOr else 7002\n" }, "ana", false],
  ["ana", { take: "theirs" }, "ben", true],
  ["ana", { take: "ours" }, "ben", false],
])("when %s resolves with %j, is %s told that their side lost: %s", async (resolver, resolution, other, hasLost) => {
  const people = await team({ "port.md": "Port 7000\n" });
  await people.ana.share({ "port.md": "Port 7001\n" });
  await people.ben.share({ "port.md": "Port 7002\n" });
  await people.ana.sync();
  await people[resolver].as("codex").resolve("port.md", resolution);
  expect(await toldOf(people[resolver])).toEqual([]);
  const told = { path: "port.md", message: expect.stringMatching(/via codex resolved .* your side lost/) };
  expect(await toldOf(people[other])).toMatchObject(hasLost ? [told] : []);
  expect(await toldOf(people[other])).toEqual([]);
});
