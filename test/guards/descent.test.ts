import { expect, test } from "vitest";
import { Originals } from "../../src/guards/descent.js";
import { tellingPassages } from "../../src/markdown/wording.js";

function descends(original, text, teams = []) {
  const originals = new Originals();
  originals.add(tellingPassages(original), true);
  return originals.find(text, () => teams) ?? false;
}

const LONG =
  "Dana has been on a performance plan since the outage. Her manager wants a decision by the end of May, " +
  "and has asked that nobody else hears of it. The recruiter has two names ready.\n";

const THAI = "ฉันจะไปสัมภาษณ์งานที่บริษัทอื่นในเดือนหน้า หมอบอกว่าฉันต้องพักสองสัปดาห์ กรุณาอย่าบอกเพื่อนร่วมงาน";

test.each([
  ["an edited date", "- Interview at Globex on 3 March\n", "- Interview at Globex on 4 March\n"],
  ["an edit in the middle", "- Interview at Globex on 3 March\n", "* Interview at Initech on 3 March\n"],
  ["three words with one changed", "Salary is 185000\n", "Salary is 190000\n"],
  [
    "a short row",
    `${LONG}\n| Name | Pay |\n|--|--|\n| Dana | 185000 |\n`,
    "| Who | Sum |\n|--|--|\n| Dana | 185000 |\n",
  ],
  ["a paste into a sentence", "Globex is leaving\n", "We heard that Globex is leaving, so plan for less traffic.\n"],
  [
    "one sentence of a paragraph",
    LONG,
    "Mind the rota. Dana has been on a performance plan since the outage. Ask first.\n",
  ],
  ["a short sentence", LONG, "Mind the rota, since the recruiter has two names ready, and ask first.\n"],
  ["a line of a block", `Next employer: Globex from May\n${LONG}`, "- Next employer: Globex from May\n"],
  ["a short Korean sentence", `금요일에 글로벡스에서 면접을 본다. ${LONG}`, "금요일에 글로벡스에서 면접을 본다.\n"],
  ["a short Chinese sentence", `周五去Globex面试。${LONG}`, "备注：周五去Globex面试。\n"],
  ["a link to the web", `${LONG}\n- [Offer](https://example.com/d/1f2e)\n`, "- [Offer](https://example.com/d/1f2e)\n"],
  ["losing its tags", "- Job: <private>Globex</private>\n", "- Job: Globex\n"],
  ["a line of a wrapped paragraph", LONG, "since the outage. Her manager wants a decision\n"],
  ["new wrapping, quotes and case", LONG, `> ${LONG.toUpperCase().replaceAll(" A ", "\r\n> **A** ")}`],
  ["a paragraph made a list", LONG, `- ${LONG.replaceAll(". ", "\n- ")}`],
  ["a paste into code", LONG, `\`\`\`\n${LONG}\`\`\`\n`],
  ["a paste into a header", LONG, `---\ndescription: ${LONG}---\nText\n`],
  ["a description", "---\ndescription: Dana may be let go in May\n---\nMore.\n", "Dana may be let go in May\n"],
  [
    "a link that was moved",
    "Dana caused [the outage](a.md) in March\n",
    "Dana caused [the outage](../b/c.md) in March\n",
  ],
  [
    "Chinese",
    "我下个月三号要去另一家公司面试，请不要告诉同事。\n",
    "备注：我下个月四号要去另一家公司面试，请不要告诉同事。\n",
  ],
  ["Japanese", "- 三月三日にグローベックスで面接を受けます\n", "- 三月四日にグローベックスで面接を受けます\n"],
  ["Thai", "ฉันจะไปสัมภาษณ์งานที่บริษัทอื่นในวันจันทร์หน้า\n", "ฉันจะไปสัมภาษณ์งานที่บริษัทอื่นในวันศุกร์หน้า\n"],
  [
    "a Chinese clause",
    "医生说我需要休息两个星期，所以五月份我不能值班，也不能出差。\n",
    "排班之前请注意，医生说我需要休息两个星期，然后再通知大家。\n",
  ],
  [
    "a Japanese clause",
    "医者から二週間休むように言われたため、五月は当番に入れませんし、出張にも行けないと思います。\n",
    "当番の件ですが、医者から二週間休むように言われたため、表を直します。\n",
  ],
  ["a Thai sentence", `${THAI}\n`, "ต้องรันการทดสอบทั้งหมด หมอบอกว่าฉันต้องพักสองสัปดาห์ จากนั้นแจ้งวิศวกรที่ดูแลระบบ\n"],
  ["wrapping Thai within words", `${THAI}\n`, THAI.replace(/.{12}/gu, "$&\n")],
  ["Hindi", "मैं अगले महीने दूसरी कंपनी में साक्षात्कार दूँगा\n", "मैं अगले हफ़्ते दूसरी कंपनी में साक्षात्कार दूँगा\n"],
  ["another Unicode form", "Zoë sees a thérapeute\n", "Zoë sees a thérapeute\n".normalize("NFD")],
])("home text is known after %s", (_, original, text) => expect(descends(original, text)).toBe(true));

test.each([
  ["a turn of phrase", LONG, "The freeze ends by the end of May, unless the release slips again this year.\n"],
  ["a label", `## Why\n\n**How to apply:**\n\n${LONG}`, "## Why\n\n**How to apply:**\n\nTag it.\n"],
  ["a short command", `${LONG}\n\`\`\`\nnpm test\n\`\`\`\n`, "```\nnpm test\n```\n"],
  [
    "a header's ids",
    `---\nsession: 1f2e-33\ndate: 2026-03-03 10:00\n---\n${LONG}`,
    "---\nsession: 1f2e-33\ndate: 2026-03-03 10:00\n---\nTag it.\n",
  ],
  [
    "a Japanese phrase",
    "必要に応じて、来週は病院に行くので休みを取ります。\n",
    "必要に応じて、キャッシュを消してから再起動します。\n",
  ],
  [
    "Japanese endings",
    "来週の面接のことは誰にも言わないでください。\n",
    "本番環境には金曜日にデプロイしないでください。\n",
  ],
])("a text does not wait for %s that it has in common", (_, original, text) =>
  expect(descends(original, text)).toBe(false),
);

test("what the team has is left out, and the rest of the same paragraph is not", () => {
  const rule = "We never deploy to production on a Friday afternoon.";
  const original = `${rule} I broke that rule in May and hid it.\n\n- The port is 7001\n`;
  const teams = [`${rule}\n\n- The port is 7000\n`];
  expect(descends(original, `${rule}\n\n- The port is 7002\n`, teams)).toBe(false);
  expect(descends(original, "I broke that rule in May and hid it.\n", teams)).toBe(true);
  expect(descends(original, "- The port is 7001\n", teams)).toBe(true);
});

test.each([
  ["老板答应明年给我涨百分之十五的工资", "部署之前请先注意", "九"],
  ["母の介護のため金曜日は早退しています", "デプロイの前に確認しますが", "九"],
  ["หมอบอกว่าฉันต้องพักสองสัปดาห์", "ต้องรันการทดสอบทั้งหมดก่อน", "ฮ"],
])("%s is known within another sentence, whichever character is changed", (original, around, other) => {
  for (const i of [...original].keys())
    expect(descends(original, around + [...original].with(i, other).join("") + around), `${i}`).toBe(true);
});
