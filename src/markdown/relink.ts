// Rewrites links, so that they lead where they did after a note has moved. The page runs this on its drafts.
import { splitLines, withoutBom } from "./lines.js";
import {
  destinationOf,
  fileNameOf,
  type Link,
  type LinkedNote,
  LinkGraph,
  leavesMemory,
  pathFrom,
  withoutExtension,
} from "./link-graph.js";
import { findLinks, type PlacedLink } from "./links.js";

/** The way from the note at `from` to `goal`, which may be outside the memory. */
function wayTo(from: string, goal: string): string {
  const [here, there] = [from.split("/").slice(0, -1), goal.split("/").filter(Boolean)];
  while (here.length > 0 && here[0] === there[0]) for (const parts of [here, there]) parts.shift();
  return [...here.map(() => ".."), ...there].join("/") || ".";
}

function encoded(path: string): string {
  return path.replace(/[\s()<>#?%:\\|"'`]/g, (char) =>
    "()'".includes(char) ? `%${char.charCodeAt(0).toString(16)}` : encodeURIComponent(char),
  );
}

/** A destination for `goal`, in the style of the one that was `written`, and with its anchor. */
function destinationFor(from: string, goal: string, written: string): string {
  const way = written.startsWith("/") ? `/${wayTo("", goal)}` : wayTo(from, goal);
  const start = written.startsWith("./") && !/^\.\.?(?:\/|$)/.test(way) ? "./" : "";
  const end = destinationOf(written)?.endsWith("/") ? "/" : "";
  return start + encoded(way) + end + (/[#?].*/.exec(written)?.[0] ?? "");
}

/** The line with one link made to lead to `goal`. */
function withLinkTo(line: string, link: PlacedLink, from: string, goal: string, graph: LinkGraph): string {
  const [before, after] = [line.slice(0, link.column), line.slice(link.column + link.target.length)];
  if (!link.isWiki) return before + destinationFor(from, goal, link.target) + after;
  const stem = withoutExtension(goal);
  const name = [fileNameOf(stem), stem, withoutExtension(wayTo(from, goal))].find(
    (target) => !/[#|[\]^`]/.test(target) && graph.resolve(from, { target, isWiki: true }) === goal,
  );
  if (name !== undefined) return before + name + after;
  // No wiki link can spell a name such as "C# tips", so it becomes an ordinary link.
  const [rest = "", heading, label] = /^(?:#(.*?))?(?:\\?\|(.*?))?\]\]/.exec(after) ?? [];
  const anchor = heading ? `#${encoded(heading.trim().toLowerCase().replace(/\s/g, "-"))}` : "";
  const text = label || fileNameOf(stem).replace(/[[\]`]/g, "\\$&");
  return `${before.slice(0, -2)}[${text}](${destinationFor(from, goal, anchor)})${after.slice(rest.length)}`;
}

/**
 * The text of the note at `path`, with each link that `goalOf` gives a goal made to lead there.
 * `graph` is the memory as it will be.
 */
export function relink(
  path: string,
  text: string,
  graph: LinkGraph,
  goalOf: (link: PlacedLink, line: string) => string | undefined,
): string {
  const body = withoutBom(text);
  const written = splitLines(body);
  const lines = [...written];
  for (const link of findLinks(text).reverse()) {
    const goal = goalOf(link, written[link.line] ?? "");
    if (goal !== undefined) lines[link.line] = withLinkTo(lines[link.line] ?? "", link, path, goal, graph);
  }
  return text.slice(0, text.length - body.length) + lines.join("");
}

/** What giving the note `from` the name `to` does to the links among `notes`. */
export class Rename {
  private readonly before: LinkGraph;
  private readonly after: LinkGraph;

  /** `exists` says whether the memory's folder has a file that is no note, such as an image. */
  constructor(
    notes: LinkedNote[],
    private readonly from: string,
    private readonly to: string,
    private readonly exists: (path: string) => boolean = () => false,
  ) {
    this.before = new LinkGraph(notes);
    this.after = new LinkGraph(notes.map((note) => (note.path === from ? { ...note, path: to } : note)));
  }

  /** Whether a link in another note would break, or find something else. */
  affects(path: string, link: Link): boolean {
    return this.goalOf(path, link) !== undefined;
  }

  /** The text of the note that was at `path`, with every link leading where it did, but for those on `frozen` lines. */
  apply(path: string, text: string, frozen?: (line: string) => boolean): string {
    return relink(path === this.from ? this.to : path, text, this.after, (link, line) =>
      frozen?.(line) ? undefined : this.goalOf(path, link),
    );
  }

  /** Undefined for a link that can stay as it is. */
  private goalOf(path: string, link: Link): string | undefined {
    const moved = (note: string): string => (note === this.from ? this.to : note);
    const old = this.before.resolve(path, link);
    if (old !== undefined) {
      // A link that works in any editor must not become one that only works from the top of the memory.
      const fromTop = this.before.resolve(path, link, { fromTop: false }) !== old;
      return this.after.resolve(moved(path), link, { fromTop }) === moved(old) ? undefined : moved(old);
    }
    const file = link.isWiki ? undefined : destinationOf(link.target);
    if (file === undefined) return undefined;
    const spelt = pathFrom(path, file);
    if (spelt === pathFrom(moved(path), file)) return undefined;
    // Any other is a placeholder, or is written from the top of the code, and means the same from every folder.
    return leavesMemory(spelt) || /^\.\.?(?:\/|$)/.test(file) || this.exists(spelt) ? spelt : undefined;
  }
}
