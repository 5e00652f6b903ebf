import { describe, expect, test } from "vitest";
import { mergeText } from "../../../src/merge/text/index.js";
import { expectConflict, expectMerge, md } from "./expect-merge.js";

/** `«base|ours|theirs»` marks where the versions differ; `¦` stands for a bar inside the marks. */
function versions(template: string): [string, string, string] {
  const version = (i) => `${template.replace(/«([^»]*)»/g, (_, parts) => parts.split("|")[i]).replaceAll("¦", "|")}\n`;
  return [version(0), version(1), version(2)];
}
const conflicts = (template) => expectConflict(...versions(template));
const fence = (code) => `\`\`\`sh\n${code}\n\`\`\``;
const head = (yaml) => `---\n${yaml}\n---\nText`;

test.each([
  "Run `git «fetch|push --force|fetch» origin «topic|topic|main»` first.",
  "$ terraform «plan|destroy|plan» -var env=«dev|dev|prod»",
  "Run `rm -r «build|build *|build»` in «the sandbox|the sandbox|your home».",
  "Use `cp «a|b|a» . && Start-App -Env «dev|dev|prod»`",
  "ls «tmp|src|tmp» ¦ sort ¦ uniq ¦ head ¦ xargs «echo|echo|rm»",
  "Get-Item «tmp|src|tmp» ¦ «Write-Host|Write-Host|Remove-Item»",
  "| Clean up | `docker «ps|rm|ps» --filter env=«dev|dev|prod»` |",
  fence("helm «status|uninstall|status» api \\\n  --wait \\\n  --debug \\\n  -n «dev|dev|prod»"),
  fence("«SELECT *|DELETE|SELECT *»\nFROM users\nWHERE env = '«dev|dev|prod»'"),
  fence("find «tmp|src|tmp» |\n  sort |\n  xargs «echo|echo|rm»"),
  fence("aws s3 «ls|rm|ls» \\\n  --quiet \\\n«||  --recursive \\\n»  s3://logs"),
  "    rsync «-n|--delete|-n» \\\n      src \\\n      «stage|stage|prod»:/srv",
  head("run: kubectl «get|delete|get» pods -n «dev|dev|prod»"),
  head("run: |\n  gh «view|delete|view» \\\n    --yes \\\n    «draft|draft|v1»"),
])("two changes to one command conflict: %j", conflicts);

test.each([
  fence("cd /srv/app/«cache|data|cache»\n«ls|ls|rm -rf ./*»"),
  fence("cd «cache|data|cache»\n\npwd\ndate\n\nls«||\nrm -rf ./*»"),
  fence("«cd cache\n||cd cache\n»pwd\n«set -e\n|set -e\n|»rm -r *"),
  "```«sh|powershell|sh»\npwd\n«ls|ls|ls -l»\n```",
  "- Clean up:\n  ~~~\n  cd «cache|data|cache»\n  pwd\n  «ls|ls|rm *»\n  ~~~",
])("two changes within one fence conflict: %j", conflicts);

test.each([
  "Use the «staging|production|staging» database. It «is read-only|is read-only|can be wiped at any time».",
  "Use the «staging|production|staging» database.\nIt «is read-only|is read-only|can be wiped».",
  "Use the «staging|production|staging» database\nIt «is read-only|is read-only|can be wiped»",
  "Use the «staging|production|staging» database.«|| It can be wiped.»",
  "Use the «staging|production|staging» database.«||\nIt can be wiped.»",
  "Use staging.\n«|Or use production.\n|»It «is slow|is slow|can be wiped».",
  "Use production.\n«Or use staging.\n||Or use staging.\n»It «is slow|is slow|can be wiped».",
  "Wipe it.\n«Ask first.\n||Ask first.\n»«Only on staging.\n|Only on staging.\n|»Then restart.",
  "Use the «staging|production|staging» database. It is a copy that\nis made every night, for the whole team,\nand for the\nnightly jobs, and\nit «is read-only|is read-only|can be wiped».",
  "- Use the «staging|production|staging» database.\n\n  It «is slow|is slow|can be wiped».",
  "> Use «staging|production|staging».\n> It «is slow|is slow|can be wiped».",
  "«検証|本番|検証»環境を使います。«読み取り専用です|読み取り専用です|いつでも消せます»。",
  head("description: Use «staging|production|staging». It «is slow|is slow|can be wiped»."),
])("changes to neighbouring sentences conflict: %j", conflicts);

test.each([
  "- [« |x| »] Rotate the «old|old|staging» keys",
  "1. [« |x| »] Rotate the keys. Tell the team. Close the «ticket|ticket|epic».",
  "- [« |x| »] Rotate the keys.\n  Tell the team.\n  Wait a day.\n  Close the «ticket|ticket|epic».",
  "- [« |x| »] Rotate the keys: `a`«||, `b`»",
])("a task's box and its words conflict: %j", conflicts);

describe("a series", () => {
  test.each([
    ["Owners: Ana«|, Ben|, Cy»", "Owners: Ana, Ben, Cy"],
    ["Ask Ana«|, Ben|, Ben, Cy» first.", "Ask Ana, Ben, Cy first."],
    ["- We run «||docs, »lint, unit, types«|, load|» in CI.", "- We run docs, lint, unit, types, load in CI."],
    ["We support go, rust«|, java|, zig» and c.", "We support go, rust, java, zig and c."],
    ["| api | `a`«|, `b`|, `c`» |", "| api | `a`, `b`, `c` |"],
    ["See #1«| / #2| / #3».", "See #1 / #2 / #3."],
    [
      "Suites:\n`unit` (fast)«|,\n`load` (slow)|,\n`web` (flaky)».",
      "Suites:\n`unit` (fast),\n`load` (slow),\n`web` (flaky).",
    ],
  ])("takes both sides' members: %j", (template, expected) => expectMerge(...versions(template), `${expected}\n`));

  test.each([
    "If it fails, retry«|, twice|, once».",
    "Deploy on Monday«|, never|, Friday».",
    "Ask Ana, Ben«|, Cy|, unless it is late».",
    "«Allowed|Blocked|Allowed»: read, list«||, drop»",
    "Owners: Ana«, Ben||, Ben, Cy»",
    "From Ana«|, Ben|» to Cy«||, Di».",
    fence("run(a, b, c«|, d|, e»)"),
  ])("is not guessed at: %j", conflicts);
});

test.each([
  "Keep «30|90|30» of the newest backups per «host|host|day».",
  "Budget: «EUR|USD|EUR» at most «400|400|900»",
  "Max. «100|500|100» Anfr. pro «Minute|Minute|Sekunde».",
  "Limite : «100|500|100» requêtes par «minute|minute|seconde».",
  "每«分钟|秒|分钟»最多请求«100|100|500»次。",
  "| Rate | «100|500|100» | per «minute|minute|second» |",
  "We allow «100|500|100» calls to the public\nsearch service from any one\ntenant in every «minute|minute|second».",
  "Wir erlauben «100|500|100»\nAnfragen pro «Minute|Minute|Sekunde».",
  "每«天|周|天»保留\n«7|7|30»个备份。",
])("two changes to one quantity conflict: %j", conflicts);

test.each([
  "We deployen «|niet |»op «vrijdag|vrijdag|maandag».",
  "Cuma günü «dağıtırız|dağıtmayız|dağıtırız» ve «test|test|prod» ortamında.",
  "«금요일|금요일|월요일»에 서버를 «배포합니다|배포하지 않습니다|배포합니다».",
  "«金曜日|金曜日|月曜日»には\n本番へ\nデプロイ«します|しません|します»。",
  "# R«|\n- Wir migrieren die Datenbank am Freitag auf dem Server|\n- Wir migrieren die Datenbank am Freitag auf dem Server keinesfalls»",
  "# R«|\n- Vi kör migreringen på fredagar mot den stora databasen|\n- Vi kör migreringen på fredagar aldrig mot den stora databasen»",
  "Deploy «|on the big shared cluster |on the big shared cluster ikke »today.",
])("a negation in any language conflicts: %j", conflicts);

test.each([
  "1. Stop«|\n2. Back up|\n2. Migrate»\n«2|3|3». Start",
  "1. Stop\n2. Start«|\n3. Tell the team|\n3. Close the ticket»",
  "1. Stop«|\n1. Back up|»\n1. Wait\n1. Check«||\n1. Migrate»\n1. Start",
  "1. Stop«\n1. Back up||\n1. Back up»\n1. Wait\n1. Check«||\n1. Drop the table»",
  "«1. Build\n2. Test|1. Test\n2. Build|1. Build\n2. Test»\n3. Wait\n«4. Tag\n5. Ship|4. Tag\n5. Ship|4. Ship\n5. Tag»",
  "## Step 1: Stop«|\n## Step 2: Back up|\n## Step 2: Migrate»",
  "a) Stop«|\nb) Back up|\nb) Migrate»",
  "a. Stop«|\nb. Back up|\nb. Migrate»",
  "① 停止«|\n② 保存|\n② 移行»",
  "一、停止«|\n二、备份|\n二、迁移»",
  "1、停止«|\n2、备份|»\n«2|3|2»、启动«||\n3、通知»",
  "## 1. Stop\nx«|\n## 2. Back up\ny|»\n## «2|3|2». Start\nz«||\n## 3. Tell\nw»",
  "１．停止«|\n２．保存|\n２．移行»",
  head("command: [«node|deno|node», app.js«||, --watch»]"),
  head("steps: [build«|, test|, migrate», deploy]"),
  head("args:\n  - «get|delete|get»\n  - pods\n  - «dev|dev|prod»"),
  head("pipeline:\n  - run: build«|\n  - run: test|\n  - uses: deploy»"),
  head("tags: [api, «draft|final|dropped»]"),
])("two changes to one order conflict: %j", conflicts);

test.each([
  "| env | «read ¦ write|write ¦ read|read ¦ write» |\n|---|---|---|\n| dev | y | y |\n| qa | y | y |«||\n¦ prod ¦ y ¦ n ¦»",
  "| job | «seconds|minutes|seconds» |\n|---|---|\n| a | 1 |\n| b | «2|2|90» |",
  "| a | b |«| c ¦|»\n|---|---|«|---¦|»\n| 1 | 2 |«| 3 ¦|»\n| 4 | 5 |«| 6 ¦|»«||\n¦ 7 ¦ 8 ¦»",
])("a table's new shape conflicts with a row in the old one: %j", conflicts);

describe("what a line stands under", () => {
  test.each([
    "## «Erlaubt|Verboten|Erlaubt»\n\n- Logs lesen\n- Metriken lesen«||\n- Server neu starten»",
    "## «許可|禁止|許可»\n\n- ログを読む\n- «検証|検証|本番»を再起動する",
    "## «✅|❌|✅» Commands\n\n### Git\n\n- status«||\n- push»",
    "# «Safe|Dangerous|Safe» commands\n\n## Git\n\n- status«||\n- push»",
    "«Do|Don't|Do»\n--\n\n- lint«||\n- test»",
    "«Toujours|Jamais|Toujours» :\n\n- relire\n- tester«||\n- déployer»",
    "**«Do|Avoid|Do»**\n\n- lint\n- format«||\n- test»",
    "«Supported|Dropped|Supported»\n- Linux\n- macOS«||\n- BSD»",
    "- «Allowed|Blocked|Allowed»\n  - read\n  - list«||\n  - write»",
    `«Run this|Never run this|Run this»:\n\n${fence("make\n\nmake test«||\nmake deploy»")}`,
    "## Always\n\n- lint\n«|\n## Never\n\n|»- skip CI\n- guess«||\n- write tests»",
    "## Allowed\n\n- read\n\n«## Forbidden\n\n||## Forbidden\n\n»- list\n- stat«||\n- drop tables»",
    "## Node «18|22|18»\n\n- Has fetch«||\n- Needs a flag for tests»",
    "These commands are «always|never|always» fine to run against the production cluster.\n\n- ls«||\n- pwd»",
    "Du darfst «immer|keinesfalls|immer» die folgenden\nund ähnliche Befehle nutzen:\n\n- ls«||\n- pwd»",
    "«Sempre|Mai|Sempre»\n• leggere\n• provare«||\n• pubblicare»",
    "*«Do|Skip|Do»*\n\n| a |\n|---|\n| lint |«||\n¦ test ¦»",
    "<table>\n<tr><th>«Open|Closed|Open»</th></tr>\n<tr><td>80</td></tr>«||\n<tr><td>443</td></tr>»\n</table>",
    "# «Permitido|Prohibido|Permitido»\n\nLeer los registros.«||\n\nReiniciar el servidor.»",
    "# What you may «|not |»do in production\n\n## Database\n\n- read«||\n- vacuum»",
  ])("may not change beneath its author: %j", conflicts);

  test("taking a side gives that side's heading with that side's items", () => {
    const [base, ours, theirs] = versions("## «Allowed|Forbidden|Allowed»\n\n- read\n- list«||\n- restart»");
    expect(mergeText({ base, ours, theirs }, { take: "ours" }).text).toBe(ours);
    expect(mergeText({ base, ours, theirs }, { take: "theirs" }).text).toBe(theirs);
  });

  test.each(["Never:", "**Never**", "禁止："])("an item goes above the new label %s", (label) => {
    const base = md("Always:", "- use pnpm");
    const rest = md(label, "- push to main");
    expectMerge(base, base + md("- write tests"), base + rest, base + md("- write tests") + rest);
  });
});

test.each([
  "## «Tools (2)|**Tools** (3)|Tools (2)»\n\n- lint\n- format«||\n- test»",
  "# «Acme|Globex|Acme» release guide\n\n## Tools\n\n- lint«||\n- test»",
  "## «Build|Compile|Build»\n\n- make\n\n## Access\n\n- VPN«||\n- Badge»",
  "«Ana|Ben|Ana» owns billing. It is stable. Deploys are on «Monday|Monday|Friday».",
  "«田中|鈴木|田中»さんが担当です。安定しています。«金曜日|金曜日|月曜日»に配備します。",
  "«Ana|Ben|Ana» owns billing.\n\nDeploys are on «Monday|Monday|Friday».",
  "1. Stop the «app|service|app»\n2. Wait\n3. Start«||\n4. Check»",
  "«1|2|1». Stop the app and wait until\n   the queue is «empty|empty|short».",
  "- [« |x| »] Rotate the keys\n- [ ] Tell «Ana|Ana|Ben»",
  "• Ask «Ana|Ben|Ana»\n• Use «npm|npm|pnpm»",
  "> Ask «Ana|Ben|Ana».\n>\n> Use «npm|npm|pnpm».",
])("changes that do not bear on each other merge: %j", (template) => {
  const both = template.replace(/«([^|»]*)\|([^|»]*)\|([^|»]*)»/g, (_, base, ours, theirs) =>
    ours === base ? theirs : ours,
  );
  expectMerge(...versions(template), `${both}\n`);
});

test.each([
  ["«alpha one|alpha one|first AGENT»\n\n«bravo two|bravo two more|second AGENT»", "first AGENT\n\nbravo two more\n"],
  ["«a b|a b c|x»\n\n«d e|d e|y»\n\n«f g|f g h|z»", "a b c\n\ny\n\nf g h\n"],
])("a hunk holds no edit that git would merge: %j", (template, expected) => {
  const [base, ours, theirs] = versions(template);
  expect(mergeText({ base, ours, theirs })).toMatchObject({ clean: false, text: expected });
  expect(mergeText({ base, ours: theirs, theirs: ours }, { take: "theirs" }).text).toBe(expected);
});

// Reading a long untouched stretch again for each of its lines would not finish within the test's time limit.
test("a long list with an edit at each end merges", () => {
  const list = Array.from({ length: 30_000 }, (_, i) => `- item ${i}\n`).join("");
  expect(mergeText({ base: list, ours: `- first\n${list}`, theirs: `${list}- last\n` }).clean).toBe(true);
});
