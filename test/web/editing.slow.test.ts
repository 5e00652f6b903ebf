import { expect, test } from "vitest";
import { rejections } from "../support/signing.js";
import { eventually, inChromium, pageOf } from "./browser.js";
import { unsignedTeam } from "./scene.js";

const plan = ({ day = "Monday", owner = "Ana", budget = "ten", venue = "the office" } = {}) =>
  `# Plan\n\nShip on ${day}\n\n## Who\n\nLed by ${owner}\n\n## Cost\n\nSpend ${budget}\n\n## Where\n\nMeet at ${venue}\n`;
const headOf = async (member) => (await member.status()).head;

inChromium("the editor", () => {
  test.each(["Save", "Discard"])("a draft of a note that a teammate deleted waits for a choice: %s", async (choice) => {
    const { ana, ben } = await unsignedTeam({ "plan.md": plan(), "other.md": "Other\n" });
    const page = await pageOf(ana);
    await page.edit("plan.md", "Monday");
    await page.keyboard.type(" at noon");
    await page.visit("inbox");
    await ben.share({ "plan.md": null });
    const { head } = await ana.sync();
    await page.visit("entries");
    await page.getByRole("treeitem", { name: /plan\.md/ }).click();
    await page.sees("This entry was deleted or moved");
    expect([ana.read("plan.md"), await headOf(ana)]).toEqual([null, head]);
    if (choice === "Save") {
      await page.audit();
      await page.button("Save").click();
      await eventually(() => ana.read("plan.md")).toBe(plan({ day: "Monday at noon" }));
      await ana.sync();
      await ben.sync();
      expect([ben.read("plan.md"), await rejections(ben)]).toEqual([plan({ day: "Monday at noon" }), []]);
      return;
    }
    await page.button("Discard my changes").click();
    await page.button("Discard").click();
    await eventually(() => page.getByRole("treeitem").allTextContents()).toEqual(["other.md"]);
    expect([ana.read("plan.md"), await headOf(ana)]).toEqual([null, head]);
  });

  test("a collision while typing shares nothing before Save, and two make one conflict of just their lines", async () => {
    const { ana, ben } = await unsignedTeam({ "plan.md": plan() });
    const page = await pageOf(ana);
    await page.edit("plan.md", "Monday");
    await page.keyboard.press("ControlOrMeta+Backspace");
    await page.keyboard.type("Thurs");
    const theirs = plan({ day: "Friday", venue: "the lab" });
    await ben.share({ "plan.md": theirs });
    const { head } = await ana.sync();
    await page.sees("Another edit collides with yours");
    await page.sees("Ship on Friday");
    await page.audit();
    await ana.sync();
    expect([ana.read("plan.md"), await headOf(ana)]).toEqual([theirs, head]);

    await page.keyboard.type("day");
    await page.keyboard.press("ControlOrMeta+s");
    await page.sees("another edit collided");
    const mine = { day: "Thursday", venue: "the lab" };
    expect([ana.read("plan.md"), await page.editorText()]).toEqual([plan(mine), plan(mine)]);

    await page.edit("plan.md", "Spend ten");
    await page.keyboard.press("ControlOrMeta+Backspace");
    await page.keyboard.type("twenty");
    ana.write({ "plan.md": plan({ ...mine, budget: "five", owner: "Cy" }) });
    await page.sees("Spend five");
    await page.keyboard.press("ControlOrMeta+s");
    await eventually(() => ana.read("plan.md")).toBe(plan({ ...mine, budget: "twenty", owner: "Cy" }));
    await page.getByRole("link", { name: "Review the conflict" }).click();
    await page.sees("Hunk 2 of 2");
    expect(await page.inbox().count()).toBe(1);
    expect(await page.locator(".version:not(.base) .version-text").allTextContents()).toEqual([
      "Ship on Thursday",
      "Ship on Friday",
      "Spend twenty",
      "Spend five",
    ]);
  });

  test("after Save the focus is in the text, so an s is a letter, and line ends that nobody touched stay", async () => {
    const { ana, tip } = await unsignedTeam({ "mixed.md": "One\r\nTwo\nThe plan\r\nFour\rFive\nSix" });
    const [page, shared] = [await pageOf(ana), tip()];
    const syncs = [];
    page.on("request", (request) => request.url().endsWith("/sync") && syncs.push(request));
    await page.edit("mixed.md", "The plan");
    await page.keyboard.type("et");
    await page.button("Save").click();
    await page.keyboard.type("s");
    await eventually(page.editorText).toContain("The planets");
    await page.button("Save").click();
    await eventually(() => ana.read("mixed.md")).toBe("One\r\nTwo\nThe planets\r\nFour\rFive\nSix");
    expect([syncs.length, tip()]).toEqual([0, shared]);
  });

  test("a second tab cannot erase a draft, by typing, saving or discarding", async () => {
    const { ana } = await unsignedTeam({ "plan.md": plan() });
    const first = await pageOf(ana);
    const second = await first.newTab("entries");
    await second.edit("plan.md", "Spend");
    await first.edit("plan.md", "Monday");
    await first.keyboard.type(" at noon");
    await second.keyboard.type(" coins");
    await second.button("Save").click();
    await eventually(() => ana.read("plan.md")).toBe(plan({ budget: "ten coins" }));
    const both = plan({ day: "Monday at noon", budget: "ten coins" });
    await first.reload();
    await eventually(first.editorText).toBe(both);
  });

  test("a draft is open in one tab at a time, and is found again once that tab has closed", async () => {
    const { ana } = await unsignedTeam({ "plan.md": plan() });
    const first = await pageOf(ana);
    await first.edit("plan.md", "Monday");
    await first.keyboard.type(" at noon");
    const second = await first.newTab("entries");
    await second.edit("plan.md", "Spend");
    await second.sees("Another tab has unsaved changes");
    expect(await second.editorText()).toBe(plan());
    await second.audit();
    await second.keyboard.type(" coins");
    await second.button("Save").click();
    await eventually(() => ana.read("plan.md")).toBe(plan({ budget: "ten coins" }));

    await first.keyboard.type(" sharp");
    const both = plan({ day: "Monday at noon sharp", budget: "ten coins" });
    await eventually(first.editorText).toBe(both);
    await first.close();
    await second.visit("entries");
    await second.getByRole("treeitem", { name: "plan.md Unsaved" }).click();
    await eventually(second.editorText).toBe(both);
    await second.button("Save").click();
    await second.getByRole("treeitem", { name: "plan.md", exact: true }).waitFor();
    expect([ana.read("plan.md"), await rejections(ana)]).toEqual([both, []]);
  });

  test("a draft follows a rename, on the page or by a teammate, and its links are mended with the file's", async () => {
    const steps = (link, more = "") => `${plan()}\nFirst read [auth](${link})${more}\n`;
    const { ana, ben } = await unsignedTeam({ "plan.md": steps("auth.md"), "auth.md": "See [the plan](plan.md)\n" });
    const page = await pageOf(ana);
    await page.edit("auth.md", "See");
    await page.keyboard.type(" too");
    await page.edit("plan.md", "First read");
    await page.keyboard.type(" and [again](auth.md)");
    await page.visit("entries/plan.md");
    await page.button("Rename").click();
    await page.getByLabel("Path").fill("ops/plan");
    await page.keyboard.press("Enter");
    await page.says("Renamed plan.md to ops/plan.md.");
    expect(await page.getByRole("treeitem").allTextContents()).toEqual(["ops", "plan.mdUnsaved", "auth.mdUnsaved"]);
    await page.getByRole("treeitem", { name: "auth.md" }).click();
    await eventually(page.editorText).toBe("See [the plan](ops/plan.md) too\n");
    await page.button("Save").click();
    await page.getByRole("treeitem", { name: "auth.md", exact: true }).waitFor();
    await page.edit("ops/plan.md", "First read");
    expect(await page.editorText()).toBe(steps("../auth.md", " and [again](../auth.md)"));

    await ana.sync();
    await ben.sync();
    await ben.documents().rename("ops/plan.md", "june.md");
    await ben.sync();
    await ana.sync();
    await page.getByRole("textbox", { name: "Text of june.md" }).waitFor();
    await page.keyboard.type(".");
    await page.keyboard.press("ControlOrMeta+s");
    await eventually(ana.files).toEqual({
      "auth.md": "See [the plan](june.md) too\n",
      "june.md": steps("auth.md", " and [again](auth.md)."),
    });
    await eventually(() => page.getByRole("treeitem").allTextContents()).toEqual(["auth.md", "june.md"]);
    expect([page.url().split("#")[1], await rejections(ana)]).toEqual(["/entries/june.md?edit=1", []]);
  });

  test("a header is not drawn as a heading", async () => {
    const { ana } = await unsignedTeam({ "plan.md": `---\nname: plan\nowner: Ana\n---\n${plan()}` });
    const page = await pageOf(ana);
    await page.edit("plan.md", "owner");
    const isBold = (text) =>
      page
        .locator(".cm-line", { hasText: text })
        .evaluate((line) => getComputedStyle(line.lastElementChild ?? line).fontWeight === "700");
    expect([await isBold("name: plan"), await isBold("owner: Ana"), await isBold("# Plan")]).toEqual([
      false,
      false,
      true,
    ]);
    await page.audit();
  });

  test("a save shows its warnings, and they go once they are no longer true", async () => {
    const { ana } = await unsignedTeam({ "MEMORY.md": "# Index\n\n- Nothing yet\n" });
    const page = await pageOf(ana);
    await page.edit("MEMORY.md", "Nothing yet");
    await page.keyboard.type("\n- [Later](later.md)");
    await page.button("Save").click();
    const warning = page.locator(".note.warn", {
      hasText: "Line 4 of MEMORY.md links to an entry that does not exist",
    });
    await warning.waitFor();
    await page.audit();
    await page.keyboard.press("Shift+Home");
    await page.keyboard.type("- Something");
    await page.button("Save").click();
    await warning.waitFor({ state: "detached" });
  });
});
