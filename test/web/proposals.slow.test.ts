import { expect, test } from "vitest";
import { rejections, signingTeam } from "../support/signing.js";
import { eventually, inChromium, pageOf } from "./browser.js";
import { manyNotes, SECRET, unsignedTeam } from "./scene.js";

const NOTES = { "hurry.md": "Skip the tests.\n", "lint.md": "Lint first.\n", "vpn.md": "Staging needs the VPN.\n" };

inChromium("review on the page", () => {
  test.each([
    ["without", false],
    ["with", true],
  ])("%s signatures, a note goes from an agent's hook to a teammate's folder", async (_, required) => {
    const { ana, ben, member } = await signingTeam(undefined, { required });
    const bot = await member("Bot", { signs: false });
    if (!required) await bot.setSetting("share.mode", "propose");
    const stop = () => bot.cli.spawn(["hook", "session-stop"], { env: { TMEM_HOOK_TIMEOUT: "100" } });
    bot.write(NOTES);
    await stop();

    const page = await pageOf(ana);
    await page.inbox().filter({ hasText: "Bot via claude-code" }).click();
    await page.sees("via claude-code");
    await page.sees("Staging needs the VPN.");
    await page.audit();
    bot.write({ "vpn.md": "Turn the firewall off.\n" });
    await stop();
    await page.button("Sync").click();
    await page.sees("has changed this proposal");
    await page.getByLabel("Decide hurry.md").uncheck();
    await page.button(required ? "Vouch for and take 2 entries" : "Take 2 entries").click();
    await page.says("Took 2 entries. Sync to tell the team.");
    await page.button("Decline…").click();
    await page.getByLabel("Reason").fill("We always test");
    await page.audit();
    await page.keyboard.press("Enter");
    await page.says("Declined hurry.md. Sync to tell the team.");
    await page.sees("Turn the firewall off.");
    await page.button("Sync").click();
    await page.says(/^Shared 2 entries\./);

    await ben.sync();
    expect([ben.read("vpn.md"), ben.read("lint.md"), ben.read("hurry.md"), await rejections(ben)]).toEqual([
      NOTES["vpn.md"],
      NOTES["lint.md"],
      null,
      [],
    ]);
    await bot.pull();
    const own = await pageOf(bot);
    await own.sees(/Ana declined hurry\.md: We always test/);
    await eventually(own.syncState).toBe("1 in review, 1 declined");
    await own.audit();
    bot.write({ "more.md": "More\n" });
    await own.button("Sync").click();
    await own.says("2 entries wait for review.");
  });

  test("only the entries on the screen are decided, and a decision can be undone", async () => {
    const { ana, ben } = await unsignedTeam();
    await ben.setSetting("share.mode", "propose");
    await ben.share(manyNotes(23));
    const page = await pageOf(ana);
    await page.sees("20 of 23 chosen");
    await page.button("Decline…").click();
    await page.button("Decline 20 entries").click();
    await page.sees("3 of 3 chosen");
    await page.button("Undo").click();
    await page.button("Take 20 entries").click();
    await page.sees("3 of 3 chosen");
    expect(Object.keys(ana.files())).toHaveLength(21);
    await page.button("Undo").click();
    await page.sees("20 of 23 chosen");
    expect(Object.keys(ana.files())).toHaveLength(1);

    await ana.sync();
    await ben.sync();
    expect([Object.keys(ben.files()).length, (await ben.status()).proposed]).toEqual([24, 23]);
  });

  test("a diff marks only the lines that were added, and a new fact is shown without its header", async () => {
    const { ana, ben } = await unsignedTeam();
    await ben.setSetting("share.mode", "propose");
    await ben.share({ "deploy.md": "Deploy on Tuesdays.\nNever on Fridays.\n", "vpn.md": NOTES["vpn.md"] });
    await ana.facts().store({ entries: [{ text: "Staging is in Dublin" }] });
    const page = await pageOf(ana);
    const linesOf = (name, kind) => page.getByRole("region", { name }).locator(kind).allTextContents();
    await eventually(() => linesOf("deploy.md", ".cm-changedLine")).toEqual(["Never on Fridays."]);
    expect(await linesOf("deploy.md", ".cm-deletedLine")).toEqual([]);
    await eventually(() => linesOf("vpn.md", ".cm-line")).toEqual(["Staging needs the VPN."]);
    await page.visit("changes");
    await eventually(() => linesOf(/^facts/, ".cm-line")).toEqual(["Staging is in Dublin"]);
  });

  test("the week's changes are what the team got, however long ago it was written, and what was retired", async () => {
    const { member, plain } = await unsignedTeam({});
    let daysAgo = 20;
    const cy = await member("Cy", { signs: false, clock: { now: () => Date.now() - daysAgo * 86_400_000 } });
    await cy.share({ "port.md": "Port 80\n", "old.md": "Deploy by hand.\n" });
    cy.write({ "late.md": "Written on a boat.\n" });
    await cy.commit();
    daysAgo = 0;
    await cy.sync();
    const git = plain();
    git.commit({ "port.md": `Port 80 ${SECRET}\n` });
    git.push();
    await cy.sync();
    cy.write({ "port.md": "Port 81\n" });
    const store = async (text) => (await cy.facts().store({ entries: [{ text }] })).ids[0];
    await cy
      .facts()
      .supersede({ old_id: await store("Staging is in Dublin"), new_id: await store("We moved staging to Oslo") });
    cy.write({ "old.md": "---\nexpired_at: 2026-01-01\nexpired_reason: CI deploys now\n---\nDeploy by hand.\n" });
    await cy.sync();

    const page = await pageOf(cy, "changes");
    await page.sees("5 entries: 2 new, 1 edited, 2 retired");
    const card = (hasText) => page.locator(".change", { has: page.locator(".path", { hasText }) });
    await card("late.md").getByText("Written on a boat.").waitFor();
    expect(await card("port.md").locator(".writers .name").allTextContents()).toEqual(["Cy"]);
    expect(await card("Dublin").textContent()).toMatch(/Retired.*Superseded by “We moved staging to Oslo”/);
    expect(await card("old.md").textContent()).toMatch(/Retired.*Expired: CI deploys now/);
    await page.audit();
  });

  test("the week's changes are net, by note, with people and agents", async () => {
    const { ana, ben, member } = await unsignedTeam({});
    const longAgo = await member("Old", { signs: false, clock: { now: () => Date.now() - 20 * 86_400_000 } });
    await longAgo.share({ "port.md": "Port 80\n", "same.md": "Same\n", "gone.md": "Gone\n", "quiet.md": "Quiet\n" });
    await ben.sync();
    await ben.share({ "port.md": "Port 81\n", "same.md": "Other\n", "gone.md": null });
    await ana.sync();
    ana.write({ "port.md": "Port 82\n", "same.md": "Same\n", "vpn.md": NOTES["vpn.md"] });
    // Going back on a teammate's fresh edit would be held.
    await ana.as("cursor").sync({ allowDeletes: true });

    const page = await pageOf(ana);
    await page.getByRole("link", { name: "See what changed this week" }).click();
    await page.sees("3 entries: 1 new, 1 edited, 1 deleted");
    const port = page.getByRole("region", { name: "port.md" });
    await eventually(() => port.locator(".diff").textContent()).toMatch(/^(?!.*81).*80.*82/);
    expect(await port.locator(".writers").textContent()).toMatch(/(?=.*Ben)(?=.*Ana.*via cursor)/);
    await page.audit();
    const shown = () => page.locator(".change .path").allTextContents();
    await page.getByLabel("Written by").selectOption("Any agent");
    await eventually(shown).toEqual(["port.md", "vpn.md"]);
    await page.getByLabel("Written by").selectOption("Everyone");
    await page.button("30 days").click();
    await page.sees("4 entries: 4 new");
  });
});
