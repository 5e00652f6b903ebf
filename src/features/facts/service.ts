import type { WorkspaceContext } from "../../engine/context.js";
import type { Embedded, Embedding } from "../../model/fact/embedding.js";
import type { Note } from "../../view/note.js";
import { type Embedder, embedderFor, identityOf } from "./embeddings/embedder.js";

/** What one `Facts` keeps between requests: the model, and vectors, which are slow to read or to compute. */
export class FactService {
  private embedder: Embedder | null = null;
  private readonly given = new Map<string, Embedding | undefined>();
  /** By version, those of each passage. */
  private readonly computed = new Map<string, Embedding[]>();

  constructor(readonly context: WorkspaceContext) {}

  vectorsOf(note: Note, passage = 0): Embedded {
    if (note.card.hasVector && !this.given.has(note.version)) this.given.set(note.version, note.fact?.embedding);
    const given = note.card.hasVector ? this.given.get(note.version) : undefined;
    return { given, computed: this.computed.get(note.version)?.[passage] };
  }

  get hasModel(): boolean {
    return identityOf(this.context.readSettings()) !== null;
  }

  /** With a model: the vectors of `texts`, once the `others` have theirs. Nothing that stays home is embedded. */
  async embed(texts: string[], others: () => Iterable<Note>, { keep }: { keep: boolean }): Promise<Embedding[]> {
    const settings = this.context.readSettings();
    if ((this.embedder?.identity ?? null) !== identityOf(settings)) {
      this.embedder = embedderFor(settings, this.context);
      this.computed.clear();
    }
    const { embedder } = this;
    if (!embedder || texts.length === 0) return [];
    const missing = [...others()].filter(({ state, version }) => state !== "at-home" && !this.computed.has(version));
    const passages = missing.flatMap((note) => note.passages.map(({ text }) => text));
    const vectors = await embedder.embed(passages, { keep: true });
    let at = 0;
    for (const { version, passages } of missing) {
      this.computed.set(version, vectors.slice(at, at + passages.length));
      at += passages.length;
    }
    return embedder.embed(texts, { keep });
  }
}
