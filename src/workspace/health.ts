// Doctor's checks of a workspace and its remote. They take no lock and write nothing, not even how the exchange went.
import { attempt, broken, type Check, failed, ok, warning } from "../core/checks.js";
import { explain } from "../core/errors.js";
import { statIfPresent } from "../core/files.js";
import type { WorkspaceContext } from "../engine/context.js";
import { currentAddress } from "../engine/hosting/address.js";
import { memoryFor } from "../engine/hosting/memory-at.js";
import { lastExchange } from "../engine/last-exchange.js";
import { openRemote, transportOptions } from "../engine/network.js";
import { inWordsOf, type OtherMemory, otherMemories } from "../engine/other-memories.js";
import { type Reader, withReader } from "../engine/reader.js";
import { branchOf, LOST_HISTORY_HINTS } from "../engine/relation.js";
import { skippedSymlinks } from "../engine/symlinks.js";
import { isAllOffered } from "../features/proposals/contents.js";
import { Folder } from "../folder/folder.js";
import { identityOf, memoryMoved } from "../metadata/manifest.js";
import { readPurges } from "../metadata/purges.js";
import { redactUrl } from "../remote/url.js";

const MOST_LISTED = 5;

/** Failures that logging in again shows to be over. A refusal may come from a rule that only a real push meets. */
const PASSING = ["remote-unreachable", "remote-not-found", "remote-auth"];

async function movedToAt({ context, settings, objects }: Reader, tip: string): Promise<string | undefined> {
  if (objects.has(tip)) return identityOf(objects.treeOf(tip)).movedTo;
  if (!context.onRealDisk) return undefined;
  return (await memoryFor(transportOptions(context, settings, await currentAddress(context, settings))))?.movedTo;
}

function hasNewPurge(reader: Reader, tip: string): boolean {
  const known = new Set(readPurges(reader.tip()).map(({ id }) => id));
  return reader.objects.has(tip) && readPurges(reader.objects.treeOf(tip)).some(({ id }) => !known.has(id));
}

async function checkBranch(reader: Reader, url: string, tip: string | null): Promise<Check> {
  const { base, store, objects } = reader;
  const branch = branchOf(reader);
  const movedTo = tip && (await movedToAt(reader, tip));
  if (movedTo) return failed("remote", memoryMoved(movedTo));
  const hadBranch = base !== null && store.readState()?.baseRemote === url;
  // The check of the last sync says who purged, and how to follow.
  const isTold = lastExchange(reader.context).failure?.code === "remote-rewritten" && tip && hasNewPurge(reader, tip);
  // A tip that was never downloaded cannot be judged from here.
  if (hadBranch && !isTold && (tip === null || (objects.has(tip) && !store.graph.isAncestor(base, tip)))) {
    return broken(
      "remote",
      `${branch} ${tip ? "was rewound on" : "is gone from"} ${url}.`,
      LOST_HISTORY_HINTS[tip === null ? "deleted" : store.graph.isAncestor(tip, base) ? "rewound" : "rewritten"],
    );
  }
  return tip
    ? ok("remote", `${url} has ${branch}.`)
    : warning("remote", `${url} has no branch ${branch} yet.`, "To create it: tmem sync");
}

async function checkRemote(reader: Reader, url: string): Promise<Check[]> {
  const transport = await openRemote(reader.context, {});
  let tip: string | null;
  try {
    tip = await transport.peek();
  } catch (thrown) {
    return [failed(explain(thrown).code === "remote-auth" ? "credentials" : "remote", thrown)];
  }
  const push = await attempt("push", async () => {
    await transport.rehearsePush(reader.head);
    return [ok("push", "A dry run was accepted.")];
  });
  return [await checkBranch(reader, url, tip), ok("credentials", "The remote can be read without a prompt."), ...push];
}

function checkLastSync(reader: Reader, isRemoteWell: boolean): Check {
  const { context, store, head, base, fetched } = reader;
  const { failure, succeededAt } = lastExchange(context);
  if (failure) {
    const isOver = isRemoteWell && PASSING.includes(failure.code);
    const fix = isOver ? "The remote answers now. Run: tmem sync" : `${failure.hint} (A sync that works clears this.)`;
    return broken("last-sync", `It failed at ${failure.time}: ${failure.message}`, fix);
  }
  if (!succeededAt && !base) return warning("last-sync", "This workspace has never synced.", "Run: tmem sync");
  const when = succeededAt ? `It worked at ${succeededAt}` : "It worked, at a time that was not recorded";
  return fetched && (store.graph.isAncestor(head, fetched) || isAllOffered(reader))
    ? ok("last-sync", `${when}.`)
    : warning("last-sync", `${when}, but some commits are not in the team's memory yet.`, "Run: tmem sync");
}

function checkSymlinks({ context, settings }: Reader): Check[] {
  const folder = new Folder(context.fs, context.dir, settings["entries.include"] ?? []);
  const links = skippedSymlinks(folder, folder.list());
  if (links.length === 0) return [];
  const rest = links.length > MOST_LISTED ? ` and ${links.length - MOST_LISTED} more` : "";
  const fix = "To share what a symlink leads to, put a copy there. If it is meant, list it in .tmemignore.";
  return [warning("symlinks", `Not synced: ${links.slice(0, MOST_LISTED).join(", ")}${rest}`, fix)];
}

/** The project works without it, so its trouble is only a warning. */
function checkOther({ name, context }: OtherMemory): Check {
  if (!statIfPresent(context.fs, context.storeDir))
    return warning(name, `Its copy, ${context.dir}, is gone.`, "Run: tmem setup");
  const { failure } = lastExchange(context);
  if (!failure) return ok(name, context.dir);
  const { hint } = inWordsOf(name, failure.message, failure.hint);
  return warning(name, `Its last sync failed at ${failure.time}: ${failure.message}`, hint || "Run: tmem sync");
}

export function checkHealth(context: WorkspaceContext): Promise<Check[]> {
  return withReader(context, async (reader) => {
    // Reading the manifest finds a store that is damaged, or too new.
    void reader.guards;
    const checks = [ok("workspace", context.dir)];
    const { remote } = reader.settings;
    if (remote) {
      checks.push(...(await attempt("remote", () => checkRemote(reader, redactUrl(remote)))));
      const isRemoteWell = checks.every(({ status }) => status !== "broken");
      checks.push(checkLastSync(reader, isRemoteWell));
    } else checks.push(warning("remote", "None is set, so nothing is shared.", "Set one: tmem config remote <url>"));
    return [...checks, ...checkSymlinks(reader), ...otherMemories(context).map(checkOther)];
  });
}
