import * as fs from "node:fs";
import { dirname, join } from "node:path";
import GithubSlugger from "github-slugger";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";
import { PAGES, spansOf, tokensOf, USER_PAGES } from "./pages.js";

function anchorsOf(page) {
  const [tokens, slugger] = [tokensOf(page), new GithubSlugger()];
  const headings = tokens.filter((_, at) => tokens[at - 1]?.type === "heading_open");
  return headings.map(({ children }) => slugger.slug(children.map(({ content }) => content).join("")));
}

test("every relative link in the manual leads to a file, and to a heading if it names one", () => {
  const anchors = new Map(PAGES.map((page) => [page, anchorsOf(page)]));
  const links = PAGES.flatMap((page) =>
    spansOf(page)
      .map((span) => span.attrGet("href") ?? span.attrGet("src"))
      .filter((target) => target !== null && !/^[a-z]+:/.test(target))
      .map((target) => ({ page, target })),
  );
  const dead = links.filter(({ page, target }) => {
    const [path, anchor] = target.split("#");
    const file = path ? join(dirname(page), path) : page;
    return anchor ? !anchors.get(file)?.includes(anchor) : !fs.existsSync(join(ROOT, file));
  });
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(dead.map(({ page, target }) => `${page}: ${target}`)).toEqual([]);
});

test("every command that a user's page names in its prose is in the reference, with its flags and settings", () => {
  const read = (name) => fs.readFileSync(join(ROOT, "docs/reference", name), "utf8");
  const [forAll, ...sections] = read("commands.md").split("\n### ");
  const settings = read("settings.md");
  const isKnown = (line) => {
    const [, command, ...words] = line.replace(/ -C \S+/, "").split(" ");
    if (command === undefined || command.endsWith("help")) return true;
    if (command === "config" && !settings.includes(`\`${words[0]}\``)) return false;
    const section = sections.find((text) => text.startsWith(`${command}\n`));
    return section && words.every((word) => !word.startsWith("-") || (forAll + section).includes(`\`${word}\``));
  };
  const spans = USER_PAGES.flatMap(spansOf).filter(({ type }) => type === "code_inline");
  const lines = spans.map(({ content }) => content).filter((content) => content.startsWith("tmem "));
  expect(lines.length).toBeGreaterThan(USER_PAGES.length);
  expect(lines.filter((line) => !isKnown(line))).toEqual([]);
});
