// Markdown becomes elements from a fixed list, never a string of HTML.

import Slugger, { slug } from "github-slugger";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { findFrontmatter } from "../../markdown/frontmatter.js";
import { splitLines, withoutBom, withoutEnd } from "../../markdown/lines.js";
import {
  destinationOf,
  type LinkedNote,
  LinkGraph,
  leavesMemory,
  pathFrom,
  withoutExtension,
} from "../../markdown/link-graph.js";
import { href } from "../state/route.js";
import { parser, type Token } from "./markdown-parser.js";
import { Found } from "./marked.js";

const TAGS = /^(p|h[1-6]|ul|li|blockquote|strong|em|s|thead|tbody|tr|th|td)$/;

interface Page {
  path: string;
  /** Words to mark. */
  query: string;
  /** The line of the file on which the body starts. */
  firstLine: number;
  slugger: Slugger;
  /** Absent until the entries are known. */
  graph?: LinkGraph;
}

/** Only what the page can open is a link. One to code, or to any other file outside the memory, is its text. */
function link(target: string, { path: from, graph }: Page, children: ComponentChildren): ComponentChildren {
  if (/^(https?:\/\/|mailto:)/i.test(target))
    return h("a", { href: target, title: target, target: "_blank", rel: "noopener noreferrer" }, children);
  const at = slug(destinationOf(/#(.*)/.exec(target)?.[1] ?? "") ?? "");
  const found = target.startsWith("#") ? from : graph?.resolve(from, { target, isWiki: false });
  if (found) return <a href={href("entries", found, { at })}>{children}</a>;
  const file = destinationOf(target);
  const path = file === undefined || file.startsWith("/") ? undefined : pathFrom(from, file);
  if (path === "") return <a href={href("entries")}>{children}</a>;
  if (!graph || !path || leavesMemory(path) || withoutExtension(path) === path)
    return <span title={file}>{children}</span>;
  return (
    <a class="unresolved" href={href("entries", path)} title={`${path} has not been written yet.`}>
      {children}
    </a>
  );
}

/** A name that no note has may still be in one's text, which a search finds. */
function wikiLink(token: Token, { path, graph }: Page): ComponentChildren {
  const name = String(token.attrGet("name")).trim();
  const target = name ? graph?.resolve(path, { target: name, isWiki: true }) : path;
  if (target)
    return <a href={href("entries", target, { at: slug(String(token.attrGet("heading")).trim()) })}>{token.content}</a>;
  if (!graph) return token.content;
  return (
    <a class="unresolved" href={href("entries", "", { q: name })} title="No entry has that name. Search for it.">
      {token.content}
    </a>
  );
}

const lineOf = ({ map }: Token, page: Page): number | undefined => (map ? map[0] + page.firstLine : undefined);

function container(
  token: Token,
  inline: Token | undefined,
  children: ComponentChildren[],
  page: Page,
): ComponentChildren {
  if (token.tag === "a") return link(String(token.attrGet("href") ?? ""), page, children);
  if (token.tag === "ol") return h("ol", { start: Number(token.attrGet("start") ?? 1) }, children);
  if (token.tag === "table") return h("div", { class: "wide", tabIndex: 0 }, h("table", null, children));
  if (token.hidden || !TAGS.test(token.tag)) return children;
  const title = token.type === "heading_open" && inline?.children?.map(({ content }) => content).join("");
  const attributes = {
    style: { textAlign: /center|right/.exec(String(token.attrGet("style")))?.[0] },
    "data-line": lineOf(token, page),
    // Not an id, by which an entry could stand in for a part of the page.
    "data-anchor": title ? page.slugger.slug(title) : undefined,
  };
  return h(token.tag, attributes, children);
}

function leaf(token: Token, page: Page): ComponentChildren {
  const text = page.query ? <Found text={token.content} query={page.query} /> : token.content;
  switch (token.type) {
    case "inline": {
      const [task, elements] = [token.attrGet("task"), elementsOf(token.children ?? [], page)];
      if (!task) return elements;
      return [<input key="task" type="checkbox" disabled checked={task === "done"} aria-label="Done" />, elements];
    }
    case "wiki_link":
      return wikiLink(token, page);
    case "code_inline":
      return <code>{text}</code>;
    case "fence":
    case "code_block":
      return <pre data-line={lineOf(token, page)}>{text}</pre>;
    case "image":
      return <span class="unloaded">Image not loaded: {token.content || token.attrGet("src")}</span>;
    case "softbreak":
      return "\n";
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return text;
  }
}

function elementsOf(tokens: Token[], page: Page): ComponentChildren[] {
  const open: { token: Token; siblings: ComponentChildren[] }[] = [];
  let children: ComponentChildren[] = [];
  for (const [i, token] of tokens.entries()) {
    if (token.nesting === 0) children.push(leaf(token, page));
    else if (token.nesting === 1) {
      open.push({ token, siblings: children });
      children = [];
    } else {
      const parent = open.pop();
      parent?.siblings.push(container(parent.token, tokens[i - 1], children, page));
      children = parent?.siblings ?? children;
    }
  }
  return children;
}

interface MarkdownProps {
  text: string;
  path: string;
  /** Every entry, to tell where links lead. */
  notes?: LinkedNote[];
  query?: string;
}

export function Markdown({ text, path, notes, query = "" }: MarkdownProps) {
  return useMemo(() => {
    const { yaml, closing, body } = findFrontmatter(text);
    const firstLine = closing ? splitLines(text).length - splitLines(body).length + 1 : 1;
    const page = { path, query, firstLine, slugger: new Slugger(), graph: notes && new LinkGraph(notes) };
    return (
      <div class="markdown">
        {closing && yaml && (
          <pre class="frontmatter" data-line={1}>
            <Found text={withoutEnd(yaml)} query={query} />
          </pre>
        )}
        {elementsOf(parser.parse(withoutBom(closing ? body : text), {}), page)}
      </div>
    );
  }, [text, path, notes, query]);
}

/** Scrolls what `Markdown` drew to a heading, or to the match on a line of the file. */
export function scrollWithin(article: HTMLElement, { at, line }: Record<string, string | undefined>): void {
  const all = (selector: string): HTMLElement[] => [...article.querySelectorAll<HTMLElement>(selector)];
  if (at)
    all("[data-anchor]")
      .find(({ dataset }) => dataset.anchor === at)
      ?.scrollIntoView();
  const block = all("[data-line]").findLast(({ dataset }) => Number(dataset.line) <= Number(line));
  (block?.querySelector("mark") ?? block)?.scrollIntoView({ block: "center" });
}
