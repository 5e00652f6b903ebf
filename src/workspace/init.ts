import { badUsage } from "../core/errors.js";
import { removeIfEmpty, statIfPresent } from "../core/files.js";
import { FIRST_FORMAT } from "../core/json.js";
import type { Report, Settings } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { count } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { excludeFromEnclosing } from "../engine/enclosing/exclude.js";
import { refuseForeignStore, trackedFiles } from "../engine/enclosing/repository.js";
import { firstCommit } from "../engine/new-commit.js";
import { ReportBuilder } from "../engine/report-builder.js";
import { refuseSecret } from "../engine/revisions.js";
import { type PullOptions, pull } from "../engine/sync.js";
import { REFS, Store } from "../git/store.js";
import { SKIP_CI } from "../metadata/manifest.js";
import { isMarkdown } from "../model/tree-diff.js";
import { parseRemote, redactUrl } from "../remote/url.js";

export interface InitOptions {
  /** A path or URL of any git repository. */
  remote?: string;
  /** Names the memory, and with it the branch `tmem/<scope>`. Defaults to `main`. */
  scope?: string;
  hosted?: boolean;
  /** @internal The memory starts in a code repository, whose host must not build it. */
  skipsBuilds?: boolean;
}

function wantedSettings({ remote, scope = "main", hosted }: InitOptions): Settings {
  // The last three are git's rules for the name of a branch.
  if (!valid.Settings({ scope }) || /\.\.|\.$|\.lock$/.test(scope)) {
    throw badUsage(
      "That scope cannot name a branch.",
      "Use letters, digits, dots, dashes and underscores, such as --scope backend",
    );
  }
  return {
    scope,
    ...(remote !== undefined && { remote: parseRemote(remote, process.cwd()).url }),
    ...(hosted && { hosted }),
  };
}

async function create(
  context: WorkspaceContext,
  store: Store,
  settings: Settings,
  report: ReportBuilder,
  commitPrefix: string | undefined,
): Promise<void> {
  await store.create();
  context.writeSettings(settings);
  await store.transact({
    refs: [{ name: REFS.head, from: null, to: firstCommit({ context, settings, store, report }, commitPrefix) }],
    state: { format: FIRST_FORMAT, id: context.randomId(), adopted: [], held: [], noted: [] },
  });
}

/** Running it again is harmless, and can add a remote, but never silently points a workspace elsewhere. */
function extend(context: WorkspaceContext, wanted: Settings, options: InitOptions): void {
  const current = context.readSettings();
  if (options.scope !== undefined && options.scope !== current.scope) {
    throw badUsage(
      `${context.dir} is already a workspace of the scope "${current.scope}".`,
      "Use another folder for another scope.",
    );
  }
  if (wanted.remote && current.remote && redactUrl(wanted.remote) !== redactUrl(current.remote)) {
    throw badUsage(
      `${context.dir} already syncs with ${redactUrl(current.remote)}.`,
      "To change that: tmem config remote <url>",
    );
  }
  context.writeSettings({ ...current, ...wanted, scope: current.scope });
}

/** Makes a workspace of a folder. It reads and changes no entry. */
export async function init(context: WorkspaceContext, options: InitOptions, report: ReportBuilder): Promise<void> {
  const settings = wantedSettings(options);
  refuseSecret(context.agent, "The agent's name");
  if (context.fs.statSync(context.dir, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw badUsage(`${context.dir} is a file.`, "Name the folder that holds the memory.");
  }
  if (!statIfPresent(context.fs, context.storeDir)) context.fs.mkdirSync(context.storeDir, { recursive: true });
  await refuseForeignStore(context);

  const tracked = (await trackedFiles(context, "."))?.filter(isMarkdown) ?? [];
  if (tracked.length > 0) {
    report.warn(
      "tracked-folder",
      `The enclosing git repository tracks ${count(tracked.length, "entry", "entries")} here, so switching its branches replaces them. Untrack them (git rm --cached) and list them in .gitignore.`,
    );
  }

  await excludeFromEnclosing(context);

  const store = new Store(context.fs, context.storeDir);
  store.readState();
  const unlock = await context.lock("folder", settings);
  try {
    await store.recover();
    if (store.refs.read(REFS.head)) extend(context, settings, options);
    else await create(context, store, settings, report, options.skipsBuilds ? SKIP_CI : undefined);
  } finally {
    store.objects.release();
    unlock();
  }
}

/** `init`, then `pull`. A clone that fails before it has taken anything in leaves nothing behind. */
export async function clone(context: WorkspaceContext, options: InitOptions & PullOptions): Promise<Report> {
  const { fs, dir, storeDir } = context;
  const [hadFolder, hadStore] = [dir, storeDir].map((path) => statIfPresent(fs, path) !== null);
  const report = new ReportBuilder();
  await init(context, options, report);
  try {
    return await pull(context, options, report);
  } catch (error) {
    if (!hadStore && new Store(fs, storeDir).refs.read(REFS.base) === null) {
      fs.rmSync(storeDir, { recursive: true, force: true });
      if (!hadFolder) removeIfEmpty(fs, dir);
    }
    throw error;
  }
}
