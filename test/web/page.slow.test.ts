import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../dist/index.js";
import { spawnServer } from "../http/client.js";
import { cliTeam, sandbox } from "../support/cli.js";
import { eventually, inChromium, open } from "./browser.js";
import { auth, SECRET, scene } from "./scene.js";

async function loopbackServer(answer) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

inChromium("the review page", () => {
  async function openScene() {
    const box = sandbox();
    const people = await scene(box.root);
    const page = await open(await spawnServer({ ...box.person("Ben"), dir: people.ben.dir }));
    return { ...people, page, read: ({ dir }, path) => readFileSync(join(dir, path), "utf8") };
  }

  test("the inbox is worked through, and a conflict resolved hunk by hunk reaches a second clone", async () => {
    const { ana, ben, page, read } = await openScene();
    const [first, second] = [1, 2].map((number) => page.getByRole("region", { name: `Hunk ${number} of 2` }));
    await first.getByText("via claude-code").waitFor();
    expect(await second.locator("mark").allTextContents()).toEqual(["Redis", "DynamoDB", "Postgres"]);
    expect(await page.button("Resolve and sync").isDisabled()).toBe(true);
    await first.getByRole("button", { name: "Keep Ana’s" }).click();
    await page.keyboard.press("n");
    await second.locator("kbd").first().waitFor();
    await page.keyboard.press("e");
    await second.getByRole("textbox").waitFor();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("- Sessions are kept in SQLite, keyed by user id.");
    await page.reload();
    await page.getByRole("region", { name: "Result" }).getByText("SQLite").waitFor();
    await page.button("Resolve and sync").click();
    await page.sees("Shared 1 entry");
    await ana.sync();
    const extra = "- Audit logs go to the security bucket.\n";
    expect(read(ana, "auth.md")).toBe(auth({ lifetime: "5 minutes", store: "SQLite", extra }));

    await page.sees("a secret (github-token) on line 3");
    expect(await page.content()).not.toContain(SECRET);
    ben.write({ "notes/ci.md": null });
    await page.button("Restore the entry").click();
    await eventually(() => read(ben, "runbooks/outage.md")).toContain("panel 24");

    await page.locator(".version", { hasText: "HMAC" }).getByRole("button", { name: "Supersede the other" }).click();
    await page.sees("Nothing needs you");
    expect((await ben.facts().recall({ query: "RS256 HS256" })).memories).toMatchObject([
      { text: "Auth uses HMAC with HS256" },
    ]);
    expect(await page.syncState()).toMatch(/^\d+ ahead$/);

    await page.visit("ledger");
    await page.getByLabel("Person").fill("ana");
    await page.getByLabel("Entry or folder").fill("deploy.md");
    await eventually(() => page.locator(".subject").allTextContents()).toEqual([
      "Watch latency",
      "Start the team's memory",
    ]);
    await page.getByRole("button", { name: /Watch latency/ }).click();
    await page.sees("latency graph");
    await page.button("Revert this commit").click();
    await eventually(() => read(ben, "deploy.md")).toContain("error rate");
    await page.sees(/^Reverted/);
    await page.button("Restore this version").click();
    await eventually(() => read(ben, "deploy.md")).toContain("latency graph");

    const host = await loopbackServer((request) => request.socket.destroy());
    await ben.setSetting("remote", `${host}/team.git`);
    await page.button("Sync").click();
    await eventually(page.syncState).toBe("Offline");
  });

  test("no keystroke and no write is lost while an agent and a script write the same file", async () => {
    const notes = (agent, mine, log) =>
      `# Notes\n\n## Agent\n\n${agent}(end)\n\n## Mine\n\nI say:${mine}\n\n## Log\n\n${log}`;
    const { ana } = await cliTeam({ "notes.md": notes("", "", "") });
    const page = await open(await spawnServer(ana));
    const agent = (await Workspace.open(ana.dir, { env: ana.env })).as("claude-code").documents();
    await page.visit("entries/notes.md?edit=1");
    await page.locator(".cm-line", { hasText: "I say:" }).click();
    await page.keyboard.press("End");

    const written = { agent: "", mine: "", log: "" };
    for (const [round, word] of ["apples", "bridges", "candles", "dolphins", "engines", "forests"].entries()) {
      const [learnt, logged, typed] = [
        `Learnt about ${word}.\n`,
        `${round} ${word} counted\n`,
        ` ${word} matter to all of us,`,
      ];
      await Promise.all([
        page.keyboard.type(typed, { delay: 15 }).then(() => round % 3 === 1 && page.keyboard.press("ControlOrMeta+s")),
        agent.edit("notes.md", "(end)", `${learnt}(end)`),
        Promise.resolve().then(() => appendFileSync(join(ana.dir, "notes.md"), logged)),
      ]);
      Object.assign(written, { agent: written.agent + learnt, mine: written.mine + typed, log: written.log + logged });
    }
    await eventually(page.editorText).toBe(notes(written.agent, written.mine, written.log));
    await page.keyboard.type(" truly.");
    await page.keyboard.press("ControlOrMeta+s");
    const all = notes(written.agent, `${written.mine} truly.`, written.log);
    await eventually(() => ana.read("notes.md")).toBe(all);
    expect((await ana.ok("conflicts")).conflicts).toEqual([]);

    await page.keyboard.press("Backspace");
    for (const _ of "truly") await page.keyboard.press("Backspace");
    await page.keyboard.type("honestly.");
    await agent.edit("notes.md", "truly", "hardly");
    await page.sees("Another edit collides with yours");
    await page.keyboard.press("ControlOrMeta+s");
    await page.sees("another edit collided");
    const mine = all.replace("truly", "honestly");
    expect([await page.editorText(), ana.read("notes.md")]).toEqual([mine, mine]);
    expect((await ana.json("conflicts")).conflicts).toMatchObject([
      { ours: { text: mine }, theirs: { text: all.replace("truly", "hardly") } },
    ]);
  });

  test("unsaved text survives a refusal, a reload and a restart with a new token", async () => {
    const { ana } = await cliTeam();
    ana.write({ "plan.md": "# Plan\r\n\r\nShip it.\r\n" });
    const server = await spawnServer(ana, ["serve"]);
    const page = await open(server);
    await page.visit("entries/plan.md");
    await page.getByRole("link", { name: "Edit" }).click();
    await page.locator(".cm-content").press("ControlOrMeta+End");
    await page.keyboard.type(`${SECRET}\nThen rest.`);
    await page.button("Save").click();
    await page.sees("Not saved");
    expect(await page.locator(".flagged").textContent()).toBe(SECRET);
    await page.keyboard.press("Shift+End");
    await page.keyboard.type("Test it.");
    await page.reload();
    await eventually(page.editorText).toBe("# Plan\n\nShip it.\nTest it.\nThen rest.");

    await server.stop();
    await eventually(page.syncState).toBe("Disconnected");
    await page.locator(".cm-content").press("ControlOrMeta+End");
    await page.keyboard.type(" Well.");
    ana.write({ "plan.md": "# The plan\r\n\r\nShip it.\r\n" });
    const again = await spawnServer(ana, ["serve"]);
    expect(again.url).toBe(server.url);
    await page.getByLabel("Token").fill(again.token);
    await page.button("Connect").click();
    await eventually(page.editorText).toBe("# The plan\n\nShip it.\nTest it.\nThen rest. Well.");
    await page.button("Save").click();
    await eventually(() => ana.read("plan.md")).toBe("# The plan\r\n\r\nShip it.\r\nTest it.\r\nThen rest. Well.");
  });

  test("markup in entries, names and messages stays text, and the token stays out of addresses", async () => {
    const visits = [];
    const away = await loopbackServer((request, response) => response.end(String(visits.push(request.url))));
    const markup = `<img src="${away}/img" onerror="window.ran=1"><script>window.ran=1</script>`;
    const entry = (word) =>
      `# ${markup}\n\n${word} ${markup}\n\n![pixel](${away}/pixel) [run](javascript:window.ran=1) [data](data:text/html,x) ` +
      `[odd](JaVa&#115;cript:window.ran=1) [far](${away.slice("http:".length)}/far) [site](${away}/site) [near](other.md)\n\n<iframe src="${away}/frame"></iframe>\n`;
    const path = "a&lt;b' onclick='window.ran=1.md";
    const { ana, ben } = await cliTeam({ [path]: entry("One") });
    const name = `"' onmouseover=window.ran=1 &lt;b&gt;Eve`;
    ben.write({ [path]: entry("Two") });
    await ben.spawn(["sync", "-m", markup], { env: { GIT_AUTHOR_NAME: name, TMEM_AGENT: markup } });
    await ana.share({ [path]: entry("Three") });

    const server = await spawnServer(ana);
    const shell = await fetch(server.url);
    expect(shell.headers.get("Content-Security-Policy")).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(shell.headers.get("Referrer-Policy")).toBe("no-referrer");
    expect(await shell.text()).not.toContain(server.token);
    const page = await open(server);
    const addresses = [page.url()];
    page.on("request", (request) => addresses.push(request.url()));
    const expectInert = async () => {
      await page.sees("<script>window.ran=1</script>");
      expect(await page.locator("body :is(img, script, iframe, [onerror], [onclick], [onmouseover])").count()).toBe(0);
    };
    await page.getByText("&lt;b&gt;Eve").first().hover();
    await page.button("Rendered").click();
    await expectInert();
    await page.visit("ledger");
    await page.getByRole("button", { name: /Eve/ }).click();
    await page.locator(".diff .cm-line").first().waitFor();
    await expectInert();
    await page.visit("entries");
    await page.getByRole("treeitem").click();
    await page.getByRole("searchbox").fill("script");
    await page.sees("Image not loaded: pixel");
    await expectInert();
    const targets = await page.locator(".markdown a").evaluateAll((links) => links.map((a) => a.getAttribute("href")));
    // An address in markup is a bare URL like any other.
    const [img, site, frame] = ["img", "site", "frame"].map((name) => `${away}/${name}`);
    expect(targets).toEqual([img, img, site, "#/entries/other.md", frame]);
    expect([await page.evaluate(() => window.ran), visits]).toEqual([undefined, []]);
    expect(addresses.filter((url) => url.includes(server.token) || !url.startsWith(server.url))).toEqual([]);
  });

  test("axe finds nothing serious in any view, light and wide or dark and narrow", async () => {
    const { page } = await openScene();
    const audit = async (text) => {
      await page.sees(text);
      await page.audit();
    };
    for (const [item, text] of [
      ["Rejected", "only on this machine"],
      ["Held", "an accident"],
      ["Contradiction", "Which is true?"],
      ["Conflict", "Hunk 1"],
    ]) {
      await page.getByRole("link", { name: new RegExp(`^${item}`) }).click();
      await audit(text);
    }
    await page.button("Keep Ana’s").first().click();
    await page.button("Edit").last().click();
    await audit("Ready to resolve");
    await page.visit("ledger");
    await page.getByRole("button", { name: /Watch latency/ }).click();
    await audit("latency graph");
    await page.visit("entries");
    await audit("Disputed");
    await page.visit("entries/deploy.md");
    await audit("Release owner");
    await page.visit("entries/deploy.md?edit=1");
    await audit("## Steps");
  });
});
