import { explained } from "../../core/errors.js";
import type * as types from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { escapeAll } from "../../guards/hidden-text.js";
import { recallForDistill, statsForDistill } from "./distill.js";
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

  supersede(request: types.SupersedeRequest): Promise<types.SupersedeResult> {
    return this.run(async (service) => (await import("./retire.js")).supersede(service, request));
  }

  expire(request: types.ExpireRequest): Promise<types.ExpireResult> {
    return this.run(async (service) => (await import("./retire.js")).expire(service, request));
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

  /** @internal With the fields that distill's clients read. */
  recallForDistill(request: types.RecallRequest): Promise<types.RecallResult> {
    return this.run(async (service) => (await import("./recall.js")).recall(service, request, recallForDistill));
  }

  /** @internal */
  statsForDistill(): Promise<types.FactStats> {
    return this.run(async (service) => (await import("./read.js")).stats(service, statsForDistill));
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
