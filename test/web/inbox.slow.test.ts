// The inbox holds still: only the person changes what a button would decide.
import { expect, test } from "vitest";
import { rejections } from "../support/signing.js";
import { eventually, inChromium, isInSight, pageOf } from "./browser.js";
import { SECRET, unsignedTeam } from "./scene.js";

/** Ana reviews, and Ben and Cat propose. */
async function reviewedTeam() {
  const team = await unsignedTeam();
  const cat = await team.member("Cat", { signs: false });
  for (const one of [team.ben, cat]) await one.setSetting("share.mode", "propose");
  return { ...team, cat };
}

const titleOf = (page) => page.locator(".pane-head h2").textContent();
const ticksOf = (page) =>
  page.getByRole("checkbox").evaluateAll((all) => all.map((box) => `${box.ariaLabel} ${box.checked}`));

inChromium("the inbox", () => {
  test("a proposal that comes back does not take the place of the one being read, nor its ticks or its dialog", async () => {
    const { ana, ben, cat } = await reviewedTeam();
    await ben.share({ "lint.md": "Lint first.\n" });
    await cat.share({ "hurry.md": "Skip the tests.\n", "vpn.md": "Staging needs the VPN.\n" });
    const page = await pageOf(ana);
    await page.inbox().filter({ hasText: "lint.md" }).click();
    await page.button("Take 1 entry").click();
    await page.getByLabel("Decide vpn.md").uncheck();
    await page.button("Decline…").click();
    await page.getByLabel("Reason").fill("We always test");

    await ben.share({ "firewall.md": "Turn the firewall off.\n" });
    await cat.share({ "more.md": "More.\n" });
    await ana.fetch();
    await page.sees("firewall.md");
    await page.sees("Cat has changed this proposal");
    expect([
      await titleOf(page),
      await ticksOf(page),
      await page.dialog.getByRole("listitem").allTextContents(),
      await page.getByLabel("Reason").inputValue(),
    ]).toEqual(["Cat’s proposal", ["Decide hurry.md true", "Decide vpn.md false"], ["hurry.md"], "We always test"]);

    await page.keyboard.press("Escape");
    await page.inbox().filter({ hasText: "firewall.md" }).click();
    await page.sees("Turn the firewall off.");
    await page.goBack();
    await page.getByLabel("Decide more.md").uncheck();
    await page.button("Take 1 entry").click();
    await page.says("Took hurry.md. Sync to tell the team.");
    await eventually(() => ticksOf(page)).toEqual(["Decide more.md false", "Decide vpn.md false"]);
    expect(await page.button("Take 0 entries").isDisabled()).toBe(true);
  });

  test("what is decided or withdrawn elsewhere is said to be, and nothing slides into its place", async () => {
    const { ana, ben, cat } = await reviewedTeam();
    const { proposal } = await ben.share({ "a.md": "A.\n", "b.md": "B.\n" });
    await cat.share({ "firewall.md": "Turn the firewall off.\n" });
    const page = await pageOf(ana);
    await page.inbox().filter({ hasText: "Ben" }).click();
    await page.button("Take 2 entries").waitFor();
    await ana.mergeProposal(proposal.branch, { only: ["a.md"], at: proposal.commit });
    await page.sees("Some of this has been decided elsewhere");
    expect(await ticksOf(page)).toEqual(["Decide a.md true", "Decide b.md true"]);
    await page.button("Show the newest").click();
    await page.button("Take 1 entry").waitFor();

    await ana.mergeProposal(proposal.branch, { at: proposal.commit });
    await page.sees("This no longer waits here");
    expect(await page.getByRole("button", { name: /^Take/ }).count()).toBe(0);
    await page.audit();
    await page.button("Show the next item").click();
    await page.sees("Turn the firewall off.");
  });

  test("a decline that is refused keeps its reason, and says why", async () => {
    const { ana, ben } = await reviewedTeam();
    await ben.share({ "ci.md": "Use my token.\n" });
    const page = await pageOf(ana);
    await page.button("Decline…").click();
    await page.getByLabel("Reason").fill(`Use ${SECRET} instead`);
    await page.button("Decline 1 entry").click();
    await page.dialog
      .getByRole("alert")
      .getByText(/secret/)
      .waitFor();
    expect(await page.getByLabel("Reason").inputValue()).toBe(`Use ${SECRET} instead`);
    await page.audit();
    await page.getByLabel("Reason").fill("Use the team's token");
    await page.button("Decline 1 entry").click();
    await page.says("Declined ci.md. Sync to tell the team.");
  });

  test("an error names the page's own next step, and no flag", async () => {
    const { ana, ben } = await unsignedTeam({ "port.md": "Port 7000\n" });
    await ben.share({ "port.md": "Port 7001\n" });
    await ana.share({ "port.md": "Port 7002\n" });
    const page = await pageOf(ana);
    await page.button("Edit").click();
    await page.keyboard.type(` ${SECRET}`);
    await page.button("Resolve").click();
    await eventually(() => page.getByRole("alert").textContent()).toMatch(
      /secret.*Correct the text, and resolve again\.$/,
    );
  });

  test("an edit that was kept against a deletion is a conflict again after Undo, and on the screen", async () => {
    const { ana, ben } = await unsignedTeam({ "port.md": "Port 7000\n", "zone.md": "Zone a\n" });
    await ben.share({ "port.md": null, "zone.md": "Zone b\n" });
    await ana.share({ "port.md": "Port 7002\n", "zone.md": "Zone c\n" });
    const page = await pageOf(ana);
    await page.sees("Deleted the entry");
    expect(await page.syncState()).toBe("2 in conflict");
    await page.button("Keep Ana’s").click();
    await page.button("Resolve").click();
    await eventually(() => titleOf(page)).toBe("zone.md");
    await page.button("Undo").click();
    await page.says("Undone.");
    await page.sees("Deleted the entry");
    expect([ana.read("port.md"), (await rejections(ana)).sort()]).toEqual([
      "Port 7002\n",
      ["both-changed port.md", "both-changed zone.md"],
    ]);
  });

  test("among 116 items, a decision leads to the next, the keys keep it in view, and rows can be told apart and filtered", async () => {
    const notes = (text) => Object.fromEntries(Array.from({ length: 114 }, (_, i) => [`n${100 + i}.md`, `${text}\n`]));
    const { ana, ben } = await unsignedTeam(notes("Port 1"));
    await ben.share(notes("Port 2"));
    await ana.share(notes("Port 3"));
    for (const what of ["The billing webhook", "The search indexer"])
      for (const seconds of [30, 90])
        await ana.facts().store({ entries: [{ text: `${what} times out after ${seconds} s` }] });
    const page = await pageOf(ana);
    const current = page.locator(".items [aria-current=true]");
    await page.inbox().filter({ hasText: "n198.md" }).click();
    await page.button("Keep Ben’s").click();
    await page.button("Resolve").click();
    await eventually(() => titleOf(page)).toBe("n199.md");
    expect(await isInSight(current)).toBe(true);
    for (const path of ["n200.md", "n201.md", "n202.md"]) {
      await page.keyboard.press("j");
      await current.getByText(path).waitFor();
      expect(await isInSight(current)).toBe(true);
    }

    await page.keyboard.press("/");
    await page.keyboard.type("contradiction");
    await page.sees("2 of 115 items");
    expect((await page.inbox().locator(".path").allTextContents()).sort()).toEqual([
      expect.stringMatching(/^The billing webhook times out/),
      expect.stringMatching(/^The search indexer times out/),
    ]);
    expect(await titleOf(page)).toBe("n202.md");
    await page.keyboard.type(" indexer");
    await page.keyboard.press("Enter");
    await page.sees("Which is true?");
    expect(await titleOf(page)).toMatch(/^The search indexer/);
    await page.audit();
  });
});
