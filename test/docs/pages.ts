// The manual's pages, as the tests of their commands and links read them.
import * as fs from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { ROOT } from "../support/cli.js";

const inDocs = fs.readdirSync(join(ROOT, "docs"), { recursive: true }).filter((path) => path.endsWith(".md"));

export const PAGES = ["README.md", "CHANGELOG.md", ...inDocs.map((path) => `docs/${path}`)];
export const USER_PAGES = PAGES.filter((page) => /^(README|docs\/[^/]+)\.md$/.test(page));

export const tokensOf = (page) => new MarkdownIt().parse(fs.readFileSync(join(ROOT, page), "utf8"), {});

/** The links, images and code spans of a page. */
export const spansOf = (page) => tokensOf(page).flatMap(({ children }) => children ?? []);

/** The text of each `sh` block. */
export const scriptsOf = (page) =>
  tokensOf(page)
    .filter(({ type, info }) => type === "fence" && info === "sh")
    .map(({ content }) => content);
