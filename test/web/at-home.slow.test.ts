// The page says what stays on this machine and why, and shares it only after a yes.
import { expect, test } from "vitest";
import { eventually, inChromium, pageOf } from "./browser.js";
import { unsignedTeam } from "./scene.js";

const PERSONAL = "---\ntype: user\n---\nPrefers short answers.\n";

inChromium("what stays home, on the page", () => {
  test("a personal note stays when its marker is taken out, and goes after a yes to the text that was read", async () => {
    const { ana, ben } = await unsignedTeam();
    await ana.share({ "me.md": PERSONAL });
    const page = await pageOf(ana, "entries/me.md");
    await page.getByRole("treeitem", { name: "me.md Personal" }).waitFor();
    await page.sees("Only on this machine: it is marked personal");
    await page.edit("me.md", "type: user");
    await page.keyboard.press("ControlOrMeta+Backspace");
    await page.keyboard.type("project");
    await page.button("Save").click();
    await page.button("Share…").click();
    await page.audit();
    await page.button("Keep it here").click();
    await ana.sync();
    await ben.sync();
    expect(ben.read("me.md")).toBeNull();

    await page.button("Share…").click();
    ana.write({ "me.md": `${ana.read("me.md")}An agent adds this.\n` });
    await page.button("Share it").click();
    await page.sees("has just changed, so nothing was shared");
    await page.sees("An agent adds this.");
    await page.button("Share…").click();
    await page.button("Share it").click();
    await page.says("Committed me.md. Sync to share it.");
    await ana.sync();
    await ben.sync();
    expect(ben.files()).toEqual(ana.files());
  });

  test("lines that stay home are marked in the editor, each with its own reason and a way to share it", async () => {
    const { ana, ben } = await unsignedTeam({ "deploy.md": "On Tuesdays.\n" });
    const [earlier, other] = ["- The launch is on 3 March\n", "- Dana is leaving us in the summer\n"];
    ana.write({ "MEMORY.md": `${earlier}\n${other}` });
    await ana.keepHome(["MEMORY.md"]);
    const added = ["- [Deploys](deploy.md)\n", "- [Me](me.md)\n", "- [Later](later.md)\n"];
    await ana.share({ "me.md": PERSONAL, "MEMORY.md": `${earlier}\n${other}${added.join("")}` });
    const page = await pageOf(ana);
    await page.edit("MEMORY.md", "Deploys");
    const marks = () =>
      page.locator(".at-home").evaluateAll((all) => all.map((line) => `${line.textContent} | ${line.dataset.why}`));
    const expected = [
      expect.stringMatching(/3 March \| .*was here before tmem setup/),
      expect.stringMatching(/Dana .* \| .*was here before tmem setup/),
      expect.stringMatching(/\[Me\].* \| .*lists me\.md, which is not shared/),
      expect.stringMatching(/\[Later\].* \| .*does not exist/),
    ];
    await eventually(marks).toEqual(expected);
    await page.audit();
    await page.keyboard.type("\n- Lint first");
    await page.sees("To share it, save first.");
    expect(await marks()).toEqual(expected);
    await page.button("Save").click();

    await page.button("Share line 1…").click();
    expect(await page.dialog.getByRole("listitem").allTextContents()).toEqual([earlier.trim()]);
    await page.button("Share it").click();
    await eventually(marks).toEqual(expected.slice(1));
    await ana.sync();
    await ben.sync();
    expect(ben.read("MEMORY.md").split("\n").filter(Boolean)).toEqual([
      earlier.trim(),
      added[0].trim(),
      "- Lint first",
    ]);
    await page.getByRole("link", { name: "Open that note to share it" }).click();
    await page.sees("Prefers short answers.");
  });

  test("deleting a note that was shared and then marked personal says that the team's version comes back", async () => {
    const shared = { "MEMORY.md": "- [Style](style.md)\n", "style.md": "Short answers.\n" };
    const { ana, ben } = await unsignedTeam(shared);
    await ana.share({ "style.md": PERSONAL });
    const page = await pageOf(ana, "entries/style.md");
    await page.sees("The team keeps the version that it has");
    await page.button("Delete").click();
    await page.sees("The team has its own version of this note");
    expect(await page.getByText(/only on this machine/i).count()).toBe(0);
    await page.audit();
    await page.button("Delete my copy").click();
    await page.says("Deleted your copy of style.md. This is the team’s version.");
    await page.getByRole("article").getByText("Short answers.", { exact: true }).waitFor();
    await ana.sync();
    await ben.sync();
    expect([ana.files(), ben.files()]).toEqual([shared, shared]);

    await page.getByRole("link", { name: "History" }).click();
    await page.getByRole("button", { name: /Deleted on this machine/ }).click();
    await page.locator(".diff", { hasText: "Prefers short answers." }).waitFor();
    await page.audit();
    await page.button("Restore the entry").click();
    await eventually(() => ana.read("style.md")).toBe(PERSONAL);
  });
});
