import { posix } from "node:path";
import { explained, TmemError } from "../core/errors.js";
import { jsonBytes } from "../core/json.js";
import type * as types from "../core/types.generated.js";
import type { WorkspaceContext } from "../engine/context.js";
import { withReader } from "../engine/reader.js";
import { holdsRejected } from "../engine/signing/untrusted.js";
import type { Resolution } from "../features/conflicts/resolve.js";
import { withheldPaths } from "../features/entries/access.js";
import { Documents } from "../features/entries/documents.js";
import type { Facts } from "../features/facts/facts.js";
import { foldPath } from "../guards/paths.js";
import type { BriefingOptions } from "./briefing/briefing.js";
import type { SinceOptions } from "./diff-since.js";
import type { LogOptions } from "./log.js";
import type { Workspace } from "./workspace.js";

const SHORTEST_PAGE = 500;
/** A page has one mark of a contradiction for so many of its bytes, which leaves most of them to the text. */
const BYTES_PER_MARK = 1000;

/**
 * What one agent may see and do. Hosted, it gives out no disputed text. `Workspace` is for people, who must see a
 * conflict to end it.
 */
export class AgentView extends Documents {
  readonly facts: Facts;
  /** By folded path, since a disk may open one file under many spellings: how far into which version the agent has read, for a text that comes in pages. */
  private readonly pagesRead = new Map<string, { hash: string; upTo: number }>();

  private readonly heard: { since?: types.Baseline } = {};

  /** @internal */
  constructor(
    private readonly workspace: Workspace,
    context: WorkspaceContext,
  ) {
    super(context);
    this.facts = workspace.facts();
  }

  get hosted(): boolean {
    return this.context.options.hosted === true || this.context.readSettings().hosted === true;
  }

  /**
   * `length` characters of an entry, or fewer where the page as JSON would be over `bytes`. Until the agent has seen
   * the whole entry it cannot `write` it, which would cut off the rest.
   */
  async readPage(
    path: string,
    { offset = 0, length, bytes = Number.POSITIVE_INFINITY }: { offset?: number; length: number; bytes?: number },
  ): Promise<types.Document & { nextOffset?: number; moreContradictions?: number }> {
    let end = offset + length;
    const pageOf = ({ content, contradictions, ...document }: types.Document) => {
      const marks = contradictions?.slice(0, Math.ceil(bytes / BYTES_PER_MARK)) ?? [];
      const more = (contradictions?.length ?? 0) - marks.length;
      return {
        ...document,
        content: content.slice(offset, end),
        ...(marks.length > 0 && { contradictions: marks }),
        ...(more > 0 && { moreContradictions: more }),
        ...(end < content.length && { nextOffset: end }),
      };
    };
    const isUnfinished = (whole: types.Document): boolean => {
      const { path: spelt, hash, content } = whole;
      const entry = foldPath(spelt);
      const sizeOfPage = (): number => jsonBytes(pageOf(whole));
      for (let size = sizeOfPage(); size > bytes && end - offset > SHORTEST_PAGE; size = sizeOfPage())
        end = offset + Math.max(Math.floor(((Math.min(end, content.length) - offset) * bytes) / size), SHORTEST_PAGE);
      if (/[\ud800-\udbff]/.test(content[end - 1] ?? "")) end++;
      const earlier = this.pagesRead.get(entry);
      const before = earlier?.hash === hash ? earlier.upTo : 0;
      const upTo = offset <= before ? Math.max(before, end) : before;
      if (upTo < content.length) this.pagesRead.set(entry, { hash, upTo });
      else this.finish({ path: spelt, hash });
      return this.pagesRead.has(entry);
    };
    return pageOf(await super.read(path, { peek: isUnfinished }));
  }

  override async read(path: string, options?: Parameters<Documents["read"]>[1]): Promise<types.Document> {
    const document = await super.read(path, options);
    if (!options?.peek) this.finish(document);
    return document;
  }

  override async write(path: string, content: string, options?: { base?: string }): Promise<types.WriteResult> {
    // The hash also knows the text under a name that it has been given since.
    const isHalfRead = [...this.pagesRead].some(
      ([entry, { hash }]) => entry === foldPath(posix.normalize(path)) || hash === options?.base,
    );
    if (!isHalfRead) return super.write(path, content, options);
    throw new TmemError("read-required", `You have read only part of ${path}.`, {
      hint: "Read on from nextOffset, or change one passage with edit_document.",
    });
  }

  private finish({ path, hash }: Pick<types.Document, "path" | "hash">): void {
    for (const [entry, read] of this.pagesRead)
      if (entry === foldPath(path) || read.hash === hash) this.pagesRead.delete(entry);
  }

  briefing(options: BriefingOptions = {}): Promise<types.Briefing> {
    return explained(async () => (await import("./briefing/briefing.js")).briefing(this.context, options, this.heard));
  }

  log(options: LogOptions = {}): Promise<types.Log> {
    return explained(async () => {
      const result = await this.workspace.log(options);
      return withReader(this.context, (reader) => {
        // Asked after the text was gathered, so that a conflict that opened meanwhile counts.
        const withheld = withheldPaths(reader);
        for (const { id, parents, entries, untrusted } of result.commits) {
          for (const entry of entries.filter(({ patch }) => patch !== undefined)) {
            // The commit that puts a trusted version back shows the rejected one as removed lines.
            const isRejected = [id, ...parents].some((one) => holdsRejected(reader, one, entry.path));
            if (untrusted || isRejected || withheld.has(entry.path)) delete entry.patch;
          }
        }
        return result;
      });
    });
  }

  /** @internal */
  diffSince(options: SinceOptions): Promise<types.Diff> {
    return explained(async () => (await import("./diff-since.js")).diffSince(this.context, options, true));
  }

  /** @internal */
  changeSince(options: SinceOptions & { path: string }): Promise<types.EntryChange> {
    return explained(async () => (await import("./diff-since.js")).changeSince(this.context, options));
  }

  conflicts(target?: string): Promise<types.ConflictList> {
    return explained(async () => {
      const list = await this.workspace.conflicts(target, { contradictions: true });
      const withheld = await withReader(this.context, withheldPaths);
      const bare = ({ text: _, ...side }: types.ConflictSide): types.ConflictSide => side;
      return {
        conflicts: list.conflicts.map((one) => {
          if (!withheld.has(one.path) && !withheld.has(one.theirs.path ?? one.path)) return one;
          const { reason: _, base, ours, theirs, ...rest } = one;
          return { ...rest, base: bare(base), ours: bare(ours), theirs: bare(theirs) };
        }),
      };
    });
  }

  /** Refused when hosted: an agent must not decide what it may read. */
  async resolve(target: string, resolution: Resolution): Promise<types.Report> {
    if (this.hosted)
      throw new TmemError("forbidden", "A hosted agent cannot end a conflict.", {
        hint: "Ask a person to run tmem resolve.",
      });
    // Taking an unsigned change signs it with the person's key, which an agent that reads untrusted text must not decide.
    const taken = "take" in resolution && resolution.take === "theirs" ? (await this.conflicts(target)).conflicts : [];
    if (taken.some(({ kind }) => kind === "rejected-untrusted"))
      throw new TmemError("forbidden", "Only a person can vouch for a change that no trusted key signed.", {
        hint: "Ask them to review it, and to run tmem resolve --theirs.",
      });
    return this.workspace.resolve(target, resolution);
  }

  /** Takes none of the options by which a person confirms a hold or a rewritten history. */
  sync({ message }: { message?: string } = {}): Promise<types.Report> {
    return this.workspace.sync({ message, unattended: true });
  }
}
