import type { Report, Warning } from "../../core/types.generated.js";
import { api, Problem } from "./api.js";
import { countDecision, openItem } from "./decisions.js";
import { overview, refresh, sync } from "./live.js";
import { act, outcome, settle } from "./notices.js";
import { go, href, route } from "./route.js";
import { isNews } from "./wording.js";

interface Reply extends Partial<Pick<Report, "head" | "entries">> {
  commit?: string | null;
  /** The other entries whose links a rename has mended. */
  relinked?: string[];
  warnings?: Warning[];
}

interface ChangeOptions {
  /** The entries that it is about. With them, it can be undone. */
  undoes?: string[];
  /** Runs once it has worked, before the page shows the result. */
  onDone?(): void;
  onUndone?(): void;
}

function returnTo(key: string | undefined): void {
  if (route.value.view === "inbox" && overview.value?.inbox.some((item) => item.key === key))
    go(href("inbox", key), { replace: true });
}

/** Makes a change, says how it went, and shows the result. `done` may be worded from the entries that did change. */
export function change(
  path: string,
  body: object,
  done: string | ((changed: string[]) => string),
  { undoes, onDone, onUndone }: ChangeOptions = {},
): Promise<boolean> {
  const [before, item] = [overview.value, openItem.value];
  countDecision("sent");
  return act(async () => {
    try {
      const { head, commit = head, warnings = [], entries = [], relinked = [] } = await api.post<Reply>(path, body);
      onDone?.();
      await refresh();
      if (warnings.some(({ code }) => code.startsWith("nothing-"))) return { text: "Nothing changed." };
      const made = commit === undefined ? overview.value?.head : commit;
      const undo = async (): Promise<void> => {
        if (
          await change("undo", { commit: made, paths: [...(undoes ?? []), ...relinked] }, "Undone.", {
            onDone: onUndone,
          })
        )
          returnTo(item);
      };
      const named = new Set(undoes);
      const touched = entries.filter(({ path }) => named.has(path));
      const isStopped = touched.some(({ state }) => !/-(only|apply)$/.test(state));
      const text = typeof done === "string" ? done : done(touched.map(({ path }) => path));
      return {
        text: isStopped ? "Not all of it went through. The inbox says why." : text,
        warnings: warnings.filter((warning) => isNews(warning, before)),
        ...(undoes && made && made !== before?.head && { undo }),
      };
    } catch (error) {
      await refresh();
      throw error;
    } finally {
      countDecision("answered");
      settle();
    }
  });
}

/** A sync right after a decision, whose message must not take the way back with it. */
export async function syncKeepingUndo(): Promise<void> {
  const decided = outcome.value;
  await sync();
  const synced = outcome.value;
  if (!decided || decided instanceof Problem || !synced || synced instanceof Problem) return;
  await act(async () => ({ ...synced, text: `${decided.text} ${synced.text}`, undo: decided.undo }));
}
