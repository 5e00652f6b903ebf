// The page in Chromium, served by the built command.
import axe from "axe-core";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { spawnServer } from "../http/client.js";
import { hasChromium, launchChromium } from "./chromium.js";

const PATIENCE_MS = 45_000;
const LOOKS = [
  ["dark", 390],
  ["light", 1200],
];

/** A folder for a picture of each audited screen. */
const SCREENSHOTS = process.env.TMEM_SCREENSHOTS;

let browser: Browser;

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS, interval: 100 });

export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight + 1;
  });

export function inChromium(name, tests) {
  describe.skipIf(!hasChromium && !process.env.CI)(name, { timeout: 240_000 }, () => {
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());
    tests();
  });
}

/** What is on the screen passes axe and fits the window, dark and narrow and then light and wide. */
async function audit(page) {
  page.audits = (page.audits ?? 0) + 1;
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const [colorScheme, width] of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.locator("[aria-busy=true], .loading").first().waitFor({ state: "detached" });
    await page.evaluate(() =>
      Promise.allSettled(document.getAnimations().flatMap((one) => (one instanceof CSSTransition ? one.finished : []))),
    );
    if (SCREENSHOTS) {
      const name = expect.getState().currentTestName.split(" > ").at(-1).slice(0, 30).replace(/\W+/g, "-");
      await page.screenshot({ path: `${SCREENSHOTS}/${name}-${page.audits}-${colorScheme}.png` });
    }
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${colorScheme}: ${id} at ${nodes[0].target}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
  }
}

/** A tab. It fails the test on an uncaught error, or anything that the content security policy had to stop. */
async function openTab(context, url, hash) {
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // Chromium itself tries to set a style attribute when text is typed over a selection.
    if (/Content Security|Trusted/i.test(message.text()) && !message.text().includes("style attributes"))
      faults.push(message.text());
  });
  onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(`${url}/${hash}`);
  const button = (name) => page.getByRole("button", { name, exact: true });
  const toast = page.getByRole("complementary", { name: "Outcome" });
  return Object.assign(page, {
    button,
    visit: (route) => page.goto(`${url}/#/${route}`),
    sees: (text) => page.getByText(text).locator("visible=true").first().waitFor(),
    /** Waits for the message about the last action. */
    says: (text) => toast.getByText(text, { exact: true }).waitFor(),
    dialog: page.getByRole("dialog"),
    inbox: () => page.getByRole("navigation", { name: "Inbox" }).getByRole("listitem"),
    editorText: async () => (await page.locator(".editor .cm-line").allTextContents()).join("\n"),
    syncState: () => page.getByRole("status", { name: "Sync state" }).textContent(),
    audit: () => audit(page),
    newTab: (route) => openTab(context, url, `#/${route}`),
    /** Opens the editor, with the cursor at the end of the line that holds `text`. */
    async edit(path, text) {
      await page.goto(`${url}/#/entries/${path}?edit=1`);
      await page.locator(".editor .cm-line", { hasText: text }).first().click();
      await page.keyboard.press("End");
    },
  });
}

/** With no token accepted yet. */
export async function browse(url, hash = "") {
  const context = await browser.newContext({ viewport: { width: 1200, height: 800 } });
  context.setDefaultTimeout(PATIENCE_MS);
  onTestFinished(() => context.close());
  return openTab(context, url, hash);
}

export async function open({ url, token }, route) {
  const page = await browse(url, `#token=${token}`);
  await page.getByRole("navigation", { name: "Views" }).waitFor();
  if (route) await page.visit(route);
  return page;
}

/** The page of a member of an `office()`. */
export async function pageOf(member, route) {
  return open(await spawnServer(member.cli), route);
}
