import { explained } from "../../core/errors.js";
import type * as types from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { acrossMemories, locate, within } from "../../engine/other-memories.js";
import { escapeAll } from "../../guards/hidden-text.js";
import type { StatsDialect } from "./read.js";
import type { RecallDialect } from "./recall.js";
import type { FactService } from "./service.js";

/**
 * A workspace's facts. Requests and replies are those of the /v1/memory routes. It keeps the vectors that it has
 * read, so a program that runs for long should keep one.
 */
export class Facts {
  private service: FactService | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(private readonly context: WorkspaceContext) {}

  /** One commit. A duplicate is merged into the fact that it repeats; a contradiction is stored and flagged. */
  store(request: types.StoreRequest): Promise<types.StoreResult> {
    return this.run(async (service) => (await import("./store.js")).store(service, request));
  }

  /** Searches the facts and every other entry. It never commits. */
  recall(request: types.RecallRequest = {}): Promise<types.RecallResult> {
    return this.run(async (service) => (await import("./recall.js")).recall(service, request));
  }

  /** This and `expire` take any note, by its path, as well as a fact, by its id. */
  supersede(request: types.SupersedeRequest): Promise<types.SupersedeResult> {
    return this.where([request?.old_id, request?.new_id], async (service, [old_id, new_id]) =>
      (await import("./retire.js")).supersede(service, { ...request, old_id: old_id as string, new_id }),
    );
  }

  expire(request: types.ExpireRequest): Promise<types.ExpireResult> {
    return this.where(request?.ids, async (service, ids) =>
      (await import("./retire.js")).expire(service, { ...request, ids: ids as string[] }),
    );
  }

  /** Deletes the facts that match every field given. History keeps them. */
  forget(request: types.ForgetRequest): Promise<types.ForgetResult> {
    return this.run(async (service) => (await import("./retire.js")).forget(service, request));
  }

  list(request: types.FactListRequest = {}): Promise<types.FactList> {
    return this.run(async (service) => (await import("./read.js")).list(service, request));
  }

  stats(): Promise<types.FactStats> {
    return this.run(async (service) => (await import("./read.js")).stats(service));
  }

  /** @internal For a door whose clients expect more fields. */
  recallAs(request: types.RecallRequest, dialect: RecallDialect): Promise<types.RecallResult> {
    return this.run(async (service) => (await import("./recall.js")).recall(service, request, dialect));
  }

  /** @internal */
  statsAs(dialect: StatsDialect): Promise<types.FactStats> {
    return this.run(async (service) => (await import("./read.js")).stats(service, dialect));
  }

  /** In the memory that these ids or paths are of. What is not text is passed on, for the request's check to refuse. */
  private where<T>(
    names: (string | undefined)[],
    operate: (service: FactService, names: (string | undefined)[]) => Promise<T>,
  ): Promise<T> {
    return this.run(async (service) => {
      const texts = Array.isArray(names) ? names.filter((name) => typeof name === "string") : [];
      const places = texts.map((name) => locate(this.context, name));
      const memory = places.find(Boolean)?.memory;
      if (!memory) return operate(service, names);
      if (places.some((place) => place?.memory.name !== memory.name)) throw acrossMemories();
      const other = new (await import("./service.js")).FactService(memory.context);
      return within(memory, () =>
        operate(
          other,
          names.map((name) => name && locate(this.context, name)?.path),
        ),
      );
    });
  }

  /** One at a time, since they share what is in memory. */
  private run<T>(operate: (service: FactService) => Promise<T>): Promise<T> {
    const result = this.queue.then(() =>
      explained(async () => {
        this.service ??= new (await import("./service.js")).FactService(this.context);
        // Also a copy, so that a caller cannot change what is kept in memory.
        return escapeAll(await operate(this.service));
      }),
    );
    this.queue = result.catch(() => {});
    return result;
  }
}
