// The page says what is true.
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { spawnServer } from "../http/client.js";
import { sandbox } from "../support/cli.js";
import { listen, startHttpRemote } from "../support/servers.js";
import { keyring } from "../support/signing.js";
import { browse, eventually, inChromium, pageOf } from "./browser.js";
import { deletionOf, manyNotes, RUNBOOK, SECRET, unsignedTeam } from "./scene.js";

/** Ana, whose HTTP remote is behind a line that is `up`, `silent` or `cut`, or on which it is `refusing`. */
async function behindALine() {
  const remote = await startHttpRemote();
  const waiting = [];
  let state = "up";
  const serve = (socket) => {
    if (state === "silent") waiting.push(socket);
    else if (state === "cut") socket.destroy();
    else if (state === "refusing")
      socket.once("data", () => socket.end("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"));
    else
      socket
        .pipe(connect(Number(new URL(remote.url).port), "127.0.0.1").on("error", () => socket.destroy()))
        .pipe(socket);
  };
  const { port, close } = await listen(createServer(serve));
  onTestFinished(() => close().then(remote.stop));
  const box = sandbox();
  const cli = box.person("Ana", remote.env);
  const { workspace } = await Workspace.clone(`http://127.0.0.1:${port}/memory.git`, cli.dir, { env: cli.env });
  cli.write({ "port.md": "7000\n" });
  await workspace.sync();
  const line = {
    isAsked: () => waiting.length > 0,
    goes(next) {
      state = next;
      for (const socket of waiting.splice(0)) serve(socket);
    },
  };
  return { ana: Object.assign(workspace, { cli }), line, remote, box };
}

/** Every state that the top bar shows from now on, however briefly. */
async function watchTopBar(page) {
  await page.evaluate(() => {
    const bar = document.querySelector(".sync-state");
    window.states = [bar.textContent];
    new MutationObserver(() => window.states.push(bar.textContent)).observe(bar, {
      subtree: true,
      characterData: true,
      childList: true,
    });
  });
  return () => page.evaluate(() => window.states);
}

inChromium("the top bar", () => {
  test("follows a remote that goes silent, refuses and returns, and status and doctor agree", async () => {
    const { ana, line } = await behindALine();
    await ana.setSetting("remote.timeout", 3);
    line.goes("silent");
    const page = await pageOf(ana);
    const states = await watchTopBar(page);
    await eventually(page.syncState).toBe("Offline");
    await page.sees(/The last fetch failed.*sent nothing for 3 s/);
    await page.audit();
    expect((await ana.cli.run("status")).stderr).toMatch(/The last fetch failed/);

    await ana.setSetting("remote.timeout", 60);
    line.goes("refusing");
    await page.button("Sync").click();
    await eventually(page.syncState).toBe("Refused");
    const { checks } = await ana.cli.json("doctor");
    expect(checks.find(({ name }) => name === "last-sync").message).toMatch(/It failed/);
    expect(await states()).not.toContain("Shared");

    line.goes("up");
    await page.button("Sync").click();
    await page.says("Up to date.");
    await eventually(page.syncState).toBe("Shared");
    expect((await ana.cli.run("status")).stderr).toBe("");
  });

  test("comes back by itself, and at once after a good sync in a terminal", async () => {
    const { ana, line } = await behindALine();
    line.goes("cut");
    const page = await pageOf(ana);
    await page.clock.install();
    await eventually(page.syncState).toBe("Offline");
    line.goes("up");
    await page.clock.fastForward(15_000);
    await eventually(page.syncState).toBe("Shared");

    line.goes("cut");
    ana.cli.write({ "port.md": "7001\n" });
    await page.button("Sync").click();
    await eventually(page.syncState).toBe("Offline");
    // With the page's own fetches stopped, only the workspace can tell it.
    await page.route("**/v1/fetch", () => {});
    line.goes("up");
    await ana.cli.ok("sync");
    await eventually(page.syncState).toBe("Shared");
  });

  test("Sync waits for the server's own fetch, and is not Shared when another process has the lock", async () => {
    const { ana, line } = await behindALine();
    line.goes("silent");
    const page = await pageOf(ana);
    await eventually(line.isAsked).toBe(true);
    await ana.setSetting("lock.timeout", 1);
    const asked = page.waitForRequest("**/v1/sync");
    await page.button("Sync").click();
    await asked;
    await page.audit();
    expect(await page.syncState()).toBe("Checking");
    await ana.setSetting("lock.timeout", 60);
    line.goes("up");
    await page.says("Up to date.");
    await eventually(page.syncState).toBe("Shared");

    line.goes("silent");
    const hook = ana.cli.run("sync");
    await eventually(line.isAsked).toBe(true);
    await eventually(page.syncState).toBe("Checking");
    const states = await watchTopBar(page);
    await ana.setSetting("lock.timeout", 1);
    await page.button("Sync").click();
    await page
      .getByRole("alert")
      .getByText(/another|lock/i)
      .first()
      .waitFor();
    expect(await states()).not.toContain("Shared");
    await ana.setSetting("lock.timeout", 60);
    line.goes("up");
    await hook;
    await eventually(page.syncState).toBe("Shared");
  });

  test("a user without a key is in review after a silent remote, and is never ahead by what Sync cannot send", async () => {
    const { ana, line, remote, box } = await behindALine();
    const [key, { dir, env }] = [keyring(box.root)("Ben"), box.person("Ben")];
    const { workspace: ben } = await Workspace.clone(remote.dir, dir, { env });
    await ben.setSetting("signing.key", key.file);
    await ben.trust().add("ben@example.com", key.pub);
    await ben.trust().require();
    await ben.sync();

    const page = await pageOf(ana);
    // The page's own first fetch has the long timeout, and a Sync would wait its turn behind it.
    await eventually(async () => (await ana.status()).behind).toBeGreaterThan(0);
    await page.clock.install();
    const syncInSilence = async () => {
      await ana.setSetting("remote.timeout", 2);
      line.goes("silent");
      await page.button("Sync").click();
      await eventually(page.syncState).toBe("Offline");
      await ana.setSetting("remote.timeout", 60);
      line.goes("up");
    };
    ana.cli.write({ "vpn.md": "Staging needs the VPN.\n" });
    await syncInSilence();
    await page.button("Sync").click();
    await eventually(page.syncState).toBe("1 in review");
    await syncInSilence();
    await page.clock.fastForward(15_000);
    await eventually(page.syncState).toBe("1 in review");
    expect((await ana.cli.run("status")).stderr).not.toMatch(/failed/);

    ana.cli.write({ "vpn.md": null });
    await eventually(page.syncState).toMatch(/ahead/);
    await page.button("Sync").click();
    await eventually(page.syncState).toBe("Shared");
  });

  test("a held or rejected edit is not Shared, and a message tells deletions from entries", async () => {
    const notes = manyNotes(12);
    const { ana, ben } = await unsignedTeam({ ...notes, "runbook.md": RUNBOOK });
    const page = await pageOf(ana);
    await eventually(page.syncState).toBe("Shared");
    ana.write({ "runbook.md": "TODO\n", "ci.md": `${SECRET}\n` });
    await page.button("Sync").click();
    await page.says("Something in the inbox needs you.");
    expect(await page.syncState()).toBe("1 held, 1 rejected");
    await page.audit();

    ana.write({ "runbook.md": RUNBOOK, "ci.md": "No token here.\n" });
    await ben.share(deletionOf(notes), { allowDeletes: true });
    await page.button("Sync").click();
    await page.says("Shared 1 entry. Received 12 deletions.");
    await eventually(page.syncState).toBe("Shared");
  });

  test("a wrong token gets a message, in a link and when typed", async () => {
    const server = await spawnServer((await unsignedTeam()).ana.cli);
    const page = await browse(server.url, "#token=wrong");
    await page.sees("did not accept that token");
    await page.audit();
    await page.reload();
    await page.getByLabel("Token").fill("also-wrong");
    expect(await page.getByRole("alert").count()).toBe(0);
    await page.keyboard.press("Enter");
    await page.sees("did not accept that token");
    await page.getByLabel("Token").fill(server.token);
    await page.keyboard.press("Enter");
    await page.sees("Nothing needs you");
  });
});
