import { textOf } from "../../core/encoding.js";
import type { EntryList, SearchResult } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { type Session, withSession } from "../../engine/session.js";
import { BoundedCache } from "../../git/bounded-cache.js";
import { split } from "../../model/fact/fields.js";
import { namesOf } from "../../model/names.js";
import { listDocuments, readDocument } from "../entries/read.js";

/** By version: a page asks again after every change on disk. */
const knownNames = new BoundedCache<string, string[]>(8 << 20, (names) => names.join().length * 2 + 100);

function namesAt(session: Session, path: string, hash: string): string[] {
  const known = knownNames.get(hash);
  if (known) return known;
  const bytes = session.folder.read(path, session.guards.policy.entryBytes);
  const names = Buffer.isBuffer(bytes) ? namesOf(split(textOf(bytes))) : [];
  const shown = names.filter((name) => !session.guards.checkText(path, name));
  knownNames.add(hash, shown);
  return shown;
}

export function listEntries(context: WorkspaceContext): Promise<EntryList> {
  return withSession(context, { dryRun: true }, async (session) => ({
    entries: listDocuments(session, "").documents.map((entry) => {
      const names = session.hosted && entry.conflicts ? [] : namesAt(session, entry.path, entry.hash);
      return { ...entry, ...(names.length > 0 && { names }) };
    }),
  }));
}

const EXCERPT = { before: 30, length: 140 };

function excerptOf(text: string, words: string[]): { line?: number; excerpt?: string } {
  const lines = text.split("\n");
  const hits = lines.map((line) => words.filter((word) => line.toLowerCase().includes(word)));
  const most = hits.reduce((best, { length }) => Math.max(best, length), 0);
  const index = hits.findIndex(({ length }) => length === most);
  const [line = "", word] = [lines[index], hits[index]?.[0]];
  if (word === undefined) return {};
  const from = Math.max(0, line.toLowerCase().indexOf(word) - EXCERPT.before);
  return { line: index + 1, excerpt: (from > 0 ? "…" : "") + line.slice(from, from + EXCERPT.length).trim() };
}

/** Finds what a person is still typing: every word, in any case, anywhere in an entry's path or text. */
export class EntrySearch {
  private readonly folded = new BoundedCache<string, string>(64 << 20, (text) => text.length * 2 + 100);

  constructor(private readonly context: WorkspaceContext) {}

  find(query: string, limit: number): Promise<SearchResult> {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    return withSession(this.context, { dryRun: true }, async (session) => {
      const [byName, byText]: [string[], string[]] = [[], []];
      for (const { path, hash, conflicts } of listDocuments(session, "").documents) {
        if (session.hosted && conflicts) continue;
        const name = path.toLowerCase();
        const others = words.filter((word) => !name.includes(word));
        if (others.length === 0) byName.push(path);
        else {
          const text = this.searchable(session, path, hash);
          if (others.every((word) => text.includes(word))) byText.push(path);
        }
      }
      const matches: SearchResult["matches"] = [];
      for (const path of [...byName, ...byText].slice(0, limit)) {
        // An entry that may not be read is still found by its name.
        const document = await readDocument(session, path, () => {}).catch(() => null);
        matches.push({ path, ...(document && excerptOf(document.content, words)) });
      }
      return { total: byName.length + byText.length, matches };
    });
  }

  private searchable(session: Session, path: string, hash: string): string {
    const cached = this.folded.get(hash);
    if (cached !== undefined) return cached;
    const bytes = session.folder.read(path, session.guards.policy.entryBytes);
    // Matching alone would spell out a secret, one letter at a time. What is committed has passed the guards.
    if (!Buffer.isBuffer(bytes) || (session.folderTree.version(path) !== hash && session.guards.check(path, bytes)))
      return "";
    const text = textOf(bytes).toLowerCase();
    this.folded.add(hash, text);
    return text;
  }
}
