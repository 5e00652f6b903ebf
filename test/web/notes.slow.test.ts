// What people expect of a notes page.
import { expect, test } from "vitest";
import { eventually, inChromium, isInSight, pageOf } from "./browser.js";
import { manyNotes, unsignedTeam } from "./scene.js";

const FILLER = Array.from({ length: 80 }, (_, i) => `Paragraph ${i}.\n\n`).join("");
const LINKED = {
  "MEMORY.md": "# Index\n\n- [Deploys](deploy.md): how we ship\n- [Auth](auth.md)\n",
  "auth.md": "See [the steps](deploy.md#steps), [[deploy]] and `deploy.md`.\r\n",
  "deploy.md": "# Deploys\n\nFirst read [auth](auth.md).\n\n## Steps\n",
};

inChromium("the entries", () => {
  test("a rename keeps the links to it and from it working, and can be undone", async () => {
    const { ana } = await unsignedTeam(LINKED);
    const page = await pageOf(ana, "entries/deploy.md");
    await page.button("Rename").click();
    await eventually(() => page.dialog.getByRole("listitem").allTextContents()).toEqual(["MEMORY.md", "auth.md"]);
    await page.keyboard.type("ops/ship it");
    await page.sees("It will be ops/ship it.md");
    await page.audit();
    await page.keyboard.press("Enter");
    await page.says("Renamed deploy.md to ops/ship it.md.");
    expect(ana.files()).toEqual({
      "MEMORY.md": LINKED["MEMORY.md"].replace("deploy.md", "ops/ship%20it.md"),
      "auth.md": "See [the steps](ops/ship%20it.md#steps), [[ship it]] and `deploy.md`.\r\n",
      "ops/ship it.md": LINKED["deploy.md"].replace("auth.md", "../auth.md"),
    });
    await page.getByRole("article").getByRole("link", { name: "auth" }).click();
    await page.getByRole("article").getByRole("link", { name: "the steps" }).click();
    await page.getByRole("heading", { name: "Deploys" }).waitFor();
    await page.button("Undo").click();
    await page.says("Undone.");
    expect(ana.files()).toEqual(LINKED);
    await page.getByRole("heading", { name: "deploy.md" }).waitFor();
  });

  test("a deletion names the notes that link to it, and takes out only its index line", async () => {
    const { ana } = await unsignedTeam(LINKED);
    const page = await pageOf(ana, "entries/deploy.md");
    await page.button("Delete").click();
    await page.getByRole("list", { name: "Its line is taken out of" }).getByText("MEMORY.md").waitFor();
    await page.getByRole("list", { name: "left as they are" }).getByText("auth.md").waitFor();
    await page.audit();
    const newer = `${LINKED["deploy.md"]}\nAn agent adds this.\n`;
    ana.write({ "deploy.md": newer });
    await page.button("Delete the entry").click();
    await page.sees("has just changed, so it was left as it is");
    await page.sees("An agent adds this.");

    await page.button("Delete").click();
    await page.button("Delete the entry").click();
    await page.says("Deleted deploy.md.");
    expect(ana.files()).toEqual({ "MEMORY.md": "# Index\n\n- [Auth](auth.md)\n", "auth.md": LINKED["auth.md"] });
    await page.button("Undo").click();
    await eventually(ana.files).toEqual({ ...LINKED, "deploy.md": newer });
  });

  test("wiki links, anchors, task lists and bare URLs work, and a wide table scrolls by itself", async () => {
    const row = (cell) => `|${Array.from({ length: 14 }, (_, i) => ` ${cell(i)} |`).join("")}\n`;
    const table = row((i) => `Column${i}`) + row(() => "---") + row((i) => `some_long_identifier_${i}`);
    const { ana } = await unsignedTeam({
      "start.md": `[[Long Guide#Last part|the end]], [[nowhere]], [down](#the-table), https://example.com/a_b and notes.md\n\n- [x] Tag it\n- [ ] Ship it\n\n${FILLER}## The table\n\n${table}`,
      "docs/long-guide.md": `# Guide\n\n${FILLER}## Last part\n\n${FILLER}`,
    });
    const page = await pageOf(ana, "entries/start.md");
    const article = page.getByRole("article");
    await eventually(() =>
      article.getByRole("link").evaluateAll((all) => all.map((a) => a.getAttribute("href"))),
    ).toEqual([
      "#/entries/docs/long-guide.md?at=last-part",
      "#/entries?q=nowhere",
      "#/entries/start.md?at=the-table",
      "https://example.com/a_b",
    ]);
    expect(await article.getByRole("checkbox").evaluateAll((all) => all.map(({ checked }) => checked))).toEqual([
      true,
      false,
    ]);
    await page.audit();
    // The second time, the address is already the link's.
    for (const _ of [1, 2]) {
      await article.getByRole("link", { name: "down" }).click();
      await eventually(() => isInSight(article.getByRole("heading", { name: "The table" }))).toBe(true);
    }
    await page.audit();
    const overflow = (locator) => locator.evaluate(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);
    expect([await overflow(page.locator(".wide")), await overflow(page.locator(".pane > .scroll"))]).toEqual([
      true,
      false,
    ]);
    await article.getByRole("link", { name: "the end" }).click();
    await eventually(() => isInSight(article.getByRole("heading", { name: "Last part" }))).toBe(true);
  });

  test("a link leads to a note by any of its names, or to a folder, and one to code is plain text", async () => {
    const { ana } = await unsignedTeam({
      "start.md":
        "[[ship-it]], [[Release day]], [[launch]], [runbooks](ops/), [the server](../src/server.ts), [a script](bin/run.sh), [the readme](../README.md), [later](later.md)\n",
      "ops/deploy.md": "---\nname: ship-it\ntitle: Release day\naliases: [launch]\n---\nOn Tuesdays.\n",
      "ops/old/2019.md": "By hand.\n",
    });
    const page = await pageOf(ana, "entries/start.md");
    const article = page.getByRole("article");
    await eventually(() =>
      article.getByRole("link").evaluateAll((all) => all.map((a) => `${a.getAttribute("href")} ${a.className}`.trim())),
    ).toEqual([...Array(3).fill("#/entries/ops/deploy.md"), "#/entries/ops/", "#/entries/later.md unresolved"]);
    await page.sees("the server, a script, the readme");
    await page.audit();
    await article.getByRole("link", { name: "runbooks" }).click();
    const listed = page.getByRole("list", { name: "Entries in ops/" }).getByRole("link");
    await eventually(() => listed.allTextContents()).toEqual(["old/", "deploy.md"]);
    await page.audit();
    await listed.last().click();
    await page.sees("On Tuesdays.");
  });

  test("links keep their target through a rename to C# tips, or to a name that another wiki link would find", async () => {
    const files = {
      "start.md": "[[tips]], [more](tips.md) and [[deploy]]\n",
      "tips.md": "Use records.\n",
      "ops/deploy.md": "On Tuesdays.\n",
      "draft.md": "Not about deploys.\n",
    };
    const { ana } = await unsignedTeam(files);
    const page = await pageOf(ana);
    const rename = async (from, to) => {
      await page.visit(`entries/${from}`);
      await page.getByRole("heading", { name: from }).waitFor();
      await page.button("Rename").click();
      await page.getByLabel("Path").fill(to);
      await page.keyboard.press("Enter");
      await page.says(`Renamed ${from} to ${to}.md.`);
    };
    await rename("tips.md", "C# tips");
    const between = ana.files();
    await rename("draft.md", "deploy");
    for (const [index, text] of ["Use records.", "Use records.", "On Tuesdays."].entries()) {
      await page.visit("entries/start.md");
      await page.getByRole("article").getByRole("link").nth(index).click();
      await page.sees(text);
    }
    await page.button("Undo").click();
    await eventually(ana.files).toEqual(between);
  });

  test("a deletion leaves a rule in MEMORY.md that only cites the note", async () => {
    const rule = "- Never deploy on a Friday, as [the outage](outage.md) showed.\n";
    const index = `# Index\n\n- [Outage](outage.md): what went wrong\n${rule}`;
    const { ana } = await unsignedTeam({ "MEMORY.md": index, "outage.md": "In March.\n" });
    const page = await pageOf(ana, "entries/outage.md");
    await page.button("Delete").click();
    await page.button("Delete the entry").click();
    await page.says("Deleted outage.md.");
    expect(ana.files()).toEqual({ "MEMORY.md": `# Index\n\n${rule}` });
  });

  test("Back and Forward return to where I was, after an anchor, a link or another view", async () => {
    const { ana } = await unsignedTeam({
      "start.md": `# Start\n\n${FILLER}[down](#end) and [away](other.md)\n\n${FILLER}## End\n\n${FILLER}`,
      "other.md": `# Other\n\n${FILLER}`,
      ...manyNotes(60),
    });
    const page = await pageOf(ana, "entries/start.md");
    const top = () => page.locator("main .scroll:not(.tree)").evaluate(({ scrollTop }) => scrollTop);
    const link = (name) => page.getByRole("article").getByRole("link", { name });
    await link("down").scrollIntoViewIfNeeded();
    const reading = await top();
    await link("down").click();
    await eventually(top).toBeGreaterThan(reading + 1000);
    const end = await top();
    await page.goBack();
    await eventually(top).toBe(reading);
    await page.goForward();
    await eventually(top).toBe(end);

    for (const name of ["down", "away"]) {
      await link(name).scrollIntoViewIfNeeded();
      const before = await top();
      await link(name).click();
      await eventually(top).toBe(name === "down" ? end : 0);
      await page.goBack();
      await eventually(top).toBe(before);
    }

    await page.getByRole("link", { name: "Changes" }).click();
    await page.button("Show more").click();
    const open = page.getByRole("region", { name: "other.md" }).getByRole("link", { name: "Open" });
    await open.click();
    await page.getByRole("heading", { name: "Other", exact: true }).waitFor();
    await page.goBack();
    await eventually(() => isInSight(open)).toBe(true);
  });

  test("search opens at the match, by keyboard alone, past 50 results", async () => {
    const { ana } = await unsignedTeam({ ...manyNotes(60), "zoo.md": `${FILLER}A note on zebras.\n\n${FILLER}` });
    const page = await pageOf(ana, "entries");
    await page.sees("61 entries");
    await page.keyboard.press("/");
    await page.keyboard.type("zebra");
    await page.keyboard.press("Enter");
    const match = page.getByRole("article").locator("mark");
    await eventually(() => isInSight(match)).toBe(true);
    await page.audit();

    await page.getByRole("searchbox").fill("note");
    const results = page.getByRole("navigation", { name: "Entries" }).getByRole("link");
    await eventually(() => results.count()).toBe(50);
    for (let step = 0; step < 50; step++) await page.keyboard.press("ArrowDown");
    await eventually(() => results.count()).toBe(61);
    for (let step = 0; step < 11; step++) await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await eventually(() => match.textContent()).toBe("note");
    await page.keyboard.press("e");
    await eventually(() => page.locator(".cm-activeLine").textContent()).toBe("A note on zebras.");
  });

  test("a new name is checked as it is typed", async () => {
    const { ana } = await unsignedTeam(LINKED);
    const page = await pageOf(ana, "entries");
    await page.button("New entry").first().click();
    const verdict = page.dialog.getByRole("status");
    for (const [name, words] of [
      ["auth", /already exists/],
      ["AUTH.md", /clashes with auth\.md/],
      ["../out", /has a "\." or "\.\." in it/],
      ["CON", /Windows/],
      ["run.sh", /not an entry|entries\.include/],
    ]) {
      await page.getByLabel("Path").fill(name);
      await eventually(() => verdict.textContent()).toMatch(words);
      expect(await page.button("Start writing").isDisabled()).toBe(true);
    }
    await page.audit();
    await page.getByLabel("Path").fill("notes/node v22.1");
    await page.keyboard.press("Enter");
    await page.getByRole("textbox", { name: "Text of notes/node v22.1.md" }).waitFor();
    await page.keyboard.type("New.");
    await page.keyboard.press("ControlOrMeta+s");
    await eventually(() => ana.read("notes/node v22.1.md")).toBe("New.");
  });
});
