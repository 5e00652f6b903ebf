import { describe, test } from "vitest";
import { expectConflict, expectMerge, md } from "./expect-merge.js";

const base = md("# Notes", "", "## Build", "", "- Install with pnpm");
const [ana, vpn, node] = ["- Ana owns billing\n", "- Staging needs the VPN\n", "- Node 20 is the floor\n"];

describe("both sides append", () => {
  test.each([
    ["items", ana, vpn, ana + vpn],
    ["a shared item, once", ana + node, node + vpn, ana + node + vpn],
    ["the same items in another order, once", ana + vpn, vpn + ana, ana + vpn],
    ["an insert that contains the other", node, ana + node + vpn, ana + node + vpn],
    [
      "an item that carries on the other",
      vpn,
      "- Staging needs the VPN; ask Ben\n",
      "- Staging needs the VPN; ask Ben\n",
    ],
    [
      "paragraphs",
      "\nAna owns billing.\n",
      "\nStaging needs the VPN.\n",
      "\nAna owns billing.\n\nStaging needs the VPN.\n",
    ],
    ["sections", `\n## People\n\n${ana}`, `\n## Access\n\n${vpn}`, `\n## Access\n\n${vpn}\n## People\n\n${ana}`],
    ["one heading, with the items of both", `\n## Team\n\n${ana}`, `\n## Team\n\n${vpn}`, `\n## Team\n\n${ana}${vpn}`],
    ["content before a new heading", `\n## Access\n\n${ana}`, vpn, `${vpn}\n## Access\n\n${ana}`],
    [
      "content of both before headings of both",
      `${vpn}\n## A\n\nOne.\n`,
      `${ana}\n## B\n\nTwo.\n`,
      `${ana}${vpn}\n## B\n\nTwo.\n\n## A\n\nOne.\n`,
    ],
    ["a subsection before a section", `\n## A\n${ana}`, `\n### Z\n${vpn}`, `\n### Z\n${vpn}\n## A\n${ana}`],
    ["a child before a sibling", ana, "  - version 9\n", `  - version 9\n${ana}`],
    ["an item before a paragraph", "\nA closing word.\n", vpn, `${vpn}\nA closing word.\n`],
    [
      "index lines for different entries",
      "- [Auth](auth.md) — how it works\n",
      "- [Deploy](deploy.md) — how it works\n",
      "- [Auth](auth.md) — how it works\n- [Deploy](deploy.md) — how it works\n",
    ],
    [
      "items that only start alike",
      "- Use Biome for linting\n",
      "- Use vitest for tests\n",
      "- Use Biome for linting\n- Use vitest for tests\n",
    ],
    [
      "remarks under one label",
      "- Note: billing is frozen\n",
      "- Note: staging needs a key\n",
      "- Note: billing is frozen\n- Note: staging needs a key\n",
    ],
    [
      "log entries of one day",
      "- 2026-03-01: fixed login\n",
      "- 2026-03-01: moved the database\n",
      "- 2026-03-01: fixed login\n- 2026-03-01: moved the database\n",
    ],
  ])("merge: %s", (_, ours, theirs, expected) => expectMerge(base, base + ours, base + theirs, base + expected));

  test.each([
    ["numbers", "- Timeout is 30 s\n", "- Timeout is 90 s\n"],
    [
      "numbers, with a reason",
      "- The timeout is 30 s\n",
      "- The timeout is 90 s because the upstream gateway retries twice\n",
    ],
    ["names", "- The database is Postgres\n", "- The database is MySQL\n"],
    ["longer names", "- The database is Postgres\n", "- The database is Amazon Aurora\n"],
    ["owners", ana, "- Ben owns billing\n"],
    ["a negation", "- Deploy on Fridays\n", "- Never deploy on Fridays\n"],
    ["an exception", "- Deploy every single day\n", "- Deploy every single day except Friday\n"],
    ["values of one label", "- **Owner**: Ana\n", "- **Owner**: the platform team\n"],
    ["descriptions of one entry", "- [Auth](auth.md) — tokens\n", "- [Login](auth.md) — how sessions expire\n"],
    ["rivals among other items", `${ana}- Timeout is 30 s\n`, `- Timeout is 90 s\n${vpn}`],
    ["rivals under one new heading", "\n## API\n\nTimeout is 30 s.\n", "\n## API\n\nTimeout is 90 s.\n"],
    ["dates for one release", `\n## 1.2.0 (2026-01-01)\n${ana}`, `\n## 1.2.0 (2026-01-09)\n${vpn}`],
    ["Chinese", "- 超时时间是30秒\n", "- 超时时间是90秒\n"],
  ])("conflict: %s", (_, ours, theirs) => expectConflict(base, base + ours, base + theirs));

  test("a rival is found when it took the place of a deleted item", () => {
    const mysql = `${base}${ana}- The database is MySQL\n`;
    expectConflict(base + ana, `${base}- The database is Postgres\n`, mysql);
    expectConflict(base + ana, `${base}- The database is Amazon Aurora\n`, mysql);
    expectMerge(base + ana, base + vpn, mysql, `${base}${vpn}- The database is MySQL\n`);
  });

  test("rows are told apart by their first cell", () => {
    const table = md("| Service | Port |", "| --- | --- |", "| api | 80 |");
    expectMerge(table, `${table}| db | 90 |\n`, `${table}| web | 90 |\n`, `${table}| db | 90 |\n| web | 90 |\n`);
    expectConflict(table, `${table}| db | 90 |\n`, `${table}| db | a socket |\n`);
  });

  test("items that follow the list's pattern are not rivals", () => {
    const ports = md("- The api listens on port 80", "- The queue listens on port 81");
    const [db, web] = ["- The db listens on port 82\n", "- The web listens on port 83\n"];
    expectMerge(ports, ports + db, ports + web, ports + db + web);
    expectConflict(ports, ports + db, ports + db.replace("82", "83"));
  });

  test("a sentence takes one ending", () => {
    expectConflict("- Use mocks\n", "- Use mocks\n  when offline.\n", "- Use mocks\n  for payments.\n");
  });
});

describe("both sides insert", () => {
  test("releases go newest first, each with its own subheadings", () => {
    const release = (version: string, item: string) => `## ${version}\n\n### Added\n\n${item}\n`;
    const log = (...releases: string[]) => `# Changelog\n\n${releases.join("")}${release("1.8.0", node)}`;
    const [older, newer] = [release("1.9.0", ana), release("1.10.0", vpn)];
    expectMerge(log(), log(older), log(newer), log(newer, older));
  });
  test("items at the head of a list keep it tight", () => {
    expectMerge(`# N\n\n${node}`, `# N\n\n${ana}${node}`, `# N\n\n${vpn}${node}`, `# N\n\n${ana}${vpn}${node}`);
  });
  test("two headings for the same text conflict", () => {
    expectConflict(ana, `## People\n${ana}`, `## Money\n${ana}`);
  });
  test("one item at two places in a list stands once", () => {
    expectMerge(node + vpn, ana + node + vpn, node + vpn + ana, ana + node + vpn);
  });
  test("rivals at two places conflict in one section, but not in two", () => {
    const [short, long] = ["- Timeout is 30 s\n", "- Timeout is 90 s\n"];
    expectConflict(node + vpn, short + node + vpn, node + vpn + long);
    const doc = (api: string, db: string) => `## API\n${node}${api}\n## DB\n${vpn}${db}`;
    expectMerge(doc("", ""), doc(short, ""), doc("", long), doc(short, long));
  });
});

describe("an empty base", () => {
  test.each([
    ["lists", ana, vpn, ana + vpn],
    ["common lines once", `# Team\n\n${node}${ana}`, `# Team\n\n${node}${vpn}`, `# Team\n\n${node}${ana}${vpn}`],
    [
      "one side contains the other",
      "# Auth\n\nWe use JWT.\n",
      "# Auth\n\nWe use JWT.\n\nKeys rotate.\n",
      "# Auth\n\nWe use JWT.\n\nKeys rotate.\n",
    ],
    ["sections", `## People\n\n${ana}`, `## Access\n\n${vpn}`, `## Access\n\n${vpn}\n## People\n\n${ana}`],
  ])("merge: %s", (_, ours, theirs, expected) => expectMerge("", ours, theirs, expected));

  test.each([
    ["values", "7001\n", "7002\n"],
    ["different prose", "We use JWT.\n", "Sessions live in cookies.\n"],
    ["prose against a list", "We use JWT.\n", ana],
    ["different prose under one title", "# Auth\n\nWe use JWT.\n", "# Auth\n\nSessions live in cookies.\n"],
    ["different titles", `# People\n\n${ana}`, `# Access\n\n${vpn}`],
    ["look-alike items", `${ana}- Timeout is 30 s\n`, `${ana}- Timeout is 90 s\n`],
  ])("conflict: %s", (_, ours, theirs) => expectConflict("", ours, theirs));
});
