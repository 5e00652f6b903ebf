import { expect, test } from "vitest";
import { formatRecalled } from "../../src/cli/print/facts.js";
import { formatReport } from "../../src/cli/print/report.js";
import { team } from "../support/team.js";

const PLAIN = new Proxy({}, { get: () => (text) => text });

test("a conflict's row says whose version differs", async () => {
  const { ana, ben } = await team({ "port.md": "7000\n" });
  await ana.share({ "port.md": "7001\n" });
  await ben.share({ "port.md": "7002\n" });
  await ana.sync();
  const row = async (who) => formatReport(await who.status(), "status", PLAIN)[0];
  expect(await row(ana)).toContain("Ana changed it, and Ben's version differs");
  expect(await row(ben)).toContain("Ana changed it, and your version differs");
});

test("recall shows the lines of a long hit that hold the query's words, and sets hits apart", () => {
  const text = `${"Lunch is at noon.\n".repeat(12)}We deployed on Tuesday.\n`;
  const memories = [
    { id: "a.md", text, tags: ["a", "b", "c", "d"] },
    { id: "b.md", text: "Deploy often.", tags: [] },
  ];
  expect(formatRecalled({ memories, stats: { candidates: 2 } }, "when is the deploy", PLAIN)).toEqual([
    "a.md  We deployed on Tuesday.  #a  #b  #c",
    "    (and 12 other lines)",
    "",
    "b.md  Deploy often.",
  ]);
});
