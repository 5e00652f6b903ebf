// Where links lead. The page runs this in the browser too, so it imports nothing of Node's.
import { Buckets } from "../core/buckets.js";

export interface Link {
  /** As it is written: a link's destination, or the name in a wiki link. */
  target: string;
  isWiki: boolean;
}

export interface LinkedNote {
  path: string;
  /** What its header calls it: `name`, `title` and aliases. */
  names?: readonly string[];
}

export const EXTENSION = /\.(?:md|markdown|mdc)$/i;

export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
export const fileNameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const withoutExtension = (path: string): string => path.replace(EXTENSION, "");

/** Equal for all spellings of a name: in any case or Unicode form, with any separator between its words. */
export function spellingKey(name: string): string {
  return withoutExtension(name.trim())
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
}

/** Without `.`, `..` or a last slash. One that leaves the memory starts with `..`, and the memory's top is "". */
function normalized(path: string): string {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

export const leavesMemory = (path: string): boolean => path === ".." || path.startsWith("../");

/** The file that a link's destination names, without escapes or an anchor. Undefined for an address or a bare anchor. */
export function destinationOf(target: string): string | undefined {
  const file = target.replace(/[#?].*/s, "").replace(/\\([^\w\s])/g, "$1");
  if (file === "" || /^(?:[a-z][a-z\d+.-]*:|\/\/|~\/)/i.test(file)) return undefined;
  return file.replace(/(?:%[\da-f]{2})+/gi, (escaped) =>
    new TextDecoder().decode(Uint8Array.from(escaped.slice(1).split("%"), (hex) => Number.parseInt(hex, 16))),
  );
}

/** The path that `file` spells in the note at `from`, whether or not anything is there. */
export function pathFrom(from: string, file: string): string {
  return normalized(file.startsWith("/") ? file : folderOf(from) + file);
}

/** Says where each link of a memory leads. Every reader of links asks this, so they cannot disagree. */
export class LinkGraph {
  private readonly notes: LinkedNote[];
  private readonly paths = new Set<string>();
  private readonly folders = new Set<string>();
  private named: { byFile: Buckets<string, string>; byHeader: Buckets<string, string> } | undefined;

  constructor(notes: Iterable<LinkedNote>) {
    this.notes = [...notes];
    for (const { path } of this.notes) {
      this.paths.add(path);
      for (let at = path.indexOf("/"); at >= 0; at = path.indexOf("/", at + 1)) this.folders.add(path.slice(0, at));
    }
  }

  has(path: string): boolean {
    return this.paths.has(path);
  }

  /** The note that a link in the note at `from` leads to, or the folder of notes, which ends in a slash. */
  resolve(from: string, { target, isWiki }: Link, { fromTop = true } = {}): string | undefined {
    if (isWiki) return this.resolveName(from, target.trim());
    const file = destinationOf(target);
    if (file === undefined) return undefined;
    // Agents also write a link from the top of the memory.
    for (const written of !fromTop || /^\.\.?(?:\/|$)/.test(file) ? [file] : [file, `/${file}`]) {
      const path = pathFrom(from, written);
      const spellings = [path, path.normalize("NFC"), path.normalize("NFD")];
      const found = spellings.find((one) => this.paths.has(one));
      if (found !== undefined) return found;
      if (this.folders.has(path)) return `${path}/`;
      if (this.paths.has(`${path}.md`)) return `${path}.md`;
    }
    return undefined;
  }

  /** The notes whose file has this name, in any folder and any spelling. */
  namesakes(name: string): readonly string[] {
    return this.index().byFile.get(spellingKey(fileNameOf(name)));
  }

  /** Of several that fit: the one beside the link, a file's name before a header's, then the nearest to the top. */
  private resolveName(from: string, name: string): string | undefined {
    const beside = pathFrom(from, name);
    const [ending, besideKey] = [`/${spellingKey(name)}`, spellingKey(beside)];
    const isAnchored = /^\.{0,2}\//.test(name);
    const files = this.namesakes(name).filter((path) =>
      isAnchored ? spellingKey(path) === besideKey : `/${spellingKey(path)}`.endsWith(ending),
    );
    const rankOf = (path: string): number[] => {
      const isFile = files.includes(path);
      const isBeside = isFile ? spellingKey(path) === besideKey : folderOf(path) === folderOf(from);
      const isExact = fileNameOf(withoutExtension(path)) === fileNameOf(withoutExtension(name));
      return [Number(!isBeside), Number(!isFile), path.split("/").length, Number(!isExact)];
    };
    const ranked = [...files, ...this.index().byHeader.get(spellingKey(name))]
      .map((path) => ({ path, rank: rankOf(path) }))
      .sort((a, b) => a.rank.map((n, i) => n - (b.rank[i] ?? 0)).find(Boolean) ?? (a.path < b.path ? -1 : 1));
    return ranked[0]?.path;
  }

  /** Built on demand: most memories have no wiki link. */
  private index(): NonNullable<LinkGraph["named"]> {
    if (this.named) return this.named;
    this.named = { byFile: new Buckets(), byHeader: new Buckets() };
    for (const { path, names = [] } of this.notes) {
      this.named.byFile.add([spellingKey(fileNameOf(path))], path);
      this.named.byHeader.add(new Set(names.map(spellingKey)), path);
    }
    return this.named;
  }
}
