import { join } from "node:path";
import { TmemError } from "../../../core/errors.js";
import type { Env, FileSystem } from "../../../core/host.js";
import type { Settings } from "../../../core/types.generated.js";
import { type Embedding, embeddingOf } from "../../../model/fact/embedding.js";
import { type Vector, vectorProblem } from "../../../model/fact/vectors.js";
import { deriveId } from "../../../model/objects.js";
import { endpointModel } from "./endpoint.js";
import { DEFAULT_MODEL, localModel } from "./local.js";
import { type Model, progressBar, SWITCH_OFF } from "./model.js";
import { VectorCache } from "./vector-cache.js";

export interface Embedder {
  /** Differs between any two models. */
  identity: string;
  /** With `keep`, new vectors go into the cache. */
  embed(texts: string[], options: { keep: boolean }): Promise<Embedding[]>;
}

interface Host {
  fs: FileSystem;
  env: Env;
  storeDir: string;
  progress(text: string): void;
}

const BATCH = 32;
/** Models read only the start of a text, and some endpoints refuse a long one. */
const LONGEST_TEXT = 4000;

export function identityOf({ embeddings, "embeddings.model": model, "embeddings.url": url }: Settings): string | null {
  if (embeddings === "local") return deriveId("local", model ?? DEFAULT_MODEL);
  return embeddings === "endpoint" ? deriveId(url ?? null, model ?? null) : null;
}

function checkedVectors(vectors: Vector[], expected: number): Float32Array[] {
  const narrowed = vectors.map((vector) => Float32Array.from(vector));
  const problem = narrowed.map(vectorProblem).find(Boolean);
  if (vectors.length === expected && !problem) return narrowed;
  const fault = problem ? `an embedding that ${problem}` : `${vectors.length} embeddings for ${expected} texts`;
  throw new TmemError("embedding-failed", `The model gave ${fault}.`, {
    hint: `Check that embeddings.model names an embedding model. ${SWITCH_OFF}`,
  });
}

/** Null unless this workspace has opted into a model. */
export function embedderFor(settings: Settings, host: Host): Embedder | null {
  const identity = identityOf(settings);
  if (identity === null) return null;
  const progress = (text: string): void => host.progress(text);
  const model: Model =
    settings.embeddings === "local" ? localModel(settings, host.env, progress) : endpointModel(settings, host.env);
  const cache = new VectorCache(host.fs, join(host.storeDir, "cache", "vectors", identity));
  return {
    identity,
    async embed(texts, { keep }) {
      const fresh = new Map<string, Float32Array>();
      // By length, since a batch is padded to its longest text.
      const missing = [...new Set(texts)].filter((text) => !cache.get(text)).sort((a, b) => a.length - b.length);
      for (let done = 0; done < missing.length; done += BATCH) {
        if (missing.length > BATCH) progress(progressBar("Embedding", done / missing.length));
        const batch = missing.slice(done, done + BATCH);
        const vectors = checkedVectors(await model(batch.map((text) => text.slice(0, LONGEST_TEXT))), batch.length);
        const pairs = batch.map((text, i) => [text, vectors[i] as Float32Array] as const);
        for (const [text, vector] of pairs) fresh.set(text, vector);
        if (keep) cache.add(pairs);
      }
      return texts.map((text) => embeddingOf((fresh.get(text) ?? cache.get(text)) as Float32Array, identity));
    },
  };
}
