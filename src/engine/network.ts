import { isRemoteFailure, TmemError } from "../core/errors.js";
import type { Settings, Warning } from "../core/types.generated.js";
import { Store } from "../git/store.js";
import type { Address } from "../remote/clone-remotes.js";
import type { Transport, TransportOptions } from "../remote/transport.js";
import { redactUrl } from "../remote/url.js";
import { DEFAULT_TIMEOUTS, type WorkspaceContext } from "./context.js";
import { type Direction, noteFailure, noteStart, noteSuccess } from "./last-exchange.js";
import { branchOf, proposalPrefixOf } from "./relation.js";

interface RemoteOptions {
  gitdir?: string;
  /** In place of the memory's own, which brings the proposals along. */
  branch?: string | undefined;
}

export function transportOptions(
  context: WorkspaceContext,
  settings: Settings,
  { url, gitSettings }: Address,
): TransportOptions {
  return {
    gitdir: context.storeDir,
    url,
    gitSettings,
    branch: branchOf({ settings }),
    env: context.env,
    withoutToken: settings["remote.token"] === false,
    interactive: context.options.interactive ?? false,
    timeoutMs: (settings["remote.timeout"] ?? DEFAULT_TIMEOUTS["remote.timeout"]) * 1000,
    onProgress: context.options.onProgress,
  };
}

/** A transport that checks nothing about the address. */
export async function openAddress(
  context: WorkspaceContext,
  settings: Settings,
  address: Address,
  { gitdir = context.storeDir, branch }: RemoteOptions = {},
): Promise<Transport> {
  const { openTransport } = await import("../remote/index.js");
  return openTransport({
    ...transportOptions(context, settings, address),
    fs: context.fs,
    onRealDisk: context.onRealDisk,
    gitdir,
    pushUrl: address.pushUrl,
    ...(branch === undefined ? { mirror: proposalPrefixOf({ settings }) } : { branch }),
  });
}

/** With `remembers`, a new address of the clone's remote is checked only once. That takes the folder's lock. */
export async function openRemote(
  context: WorkspaceContext,
  options: RemoteOptions & { remembers?: boolean },
): Promise<Transport> {
  const settings = context.readSettings();
  if (!settings.remote) {
    throw new TmemError("no-remote", "This workspace has no remote.", {
      hint: "Set one with tmem config remote <url or path>",
    });
  }
  if (!settings["remote.name"]) return openAddress(context, settings, { url: settings.remote }, options);

  const { changeRemote, checkNewAddress, currentAddress } = await import("./hosting/address.js");
  const address = await currentAddress(context, settings);
  const check = async (key: "remote" | "remote.push", url: string | undefined): Promise<void> => {
    if (url === undefined || redactUrl(url) === redactUrl(context.readSettings()[key] ?? "")) return;
    await checkNewAddress(context, transportOptions(context, settings, { ...address, url }));
    if (options.remembers) await changeRemote(context, { [key]: key === "remote" ? url : redactUrl(url) });
  };
  await check("remote", address.url);
  const transport = await openAddress(context, settings, address, options);
  // Someone who may not push still reads, so the address for pushes is checked only by a push.
  const checkPushUrl = (): Promise<void> => check("remote.push", address.pushUrl);
  return {
    ...transport,
    push: (update) => checkPushUrl().then(() => transport.push(update)),
    rehearsePush: (commit) => checkPushUrl().then(() => transport.rehearsePush(commit)),
  };
}

/** Runs an exchange with the remote. One at a time, so that what was fetched never goes backwards. */
export async function withRemote<T>(
  context: WorkspaceContext,
  direction: Direction,
  exchange: (transport: Transport) => Promise<T>,
  branch?: string,
): Promise<T> {
  new Store(context.fs, context.storeDir).readState();
  const unlock = await context.lock("remote", context.readSettings());
  const afterwards = async (): Promise<void> => {
    for (const hooks of context.hooks) await hooks.afterExchange?.(context);
  };
  try {
    // Under the lock, since a move that was under way has changed the address.
    const transport = await openRemote(context, { branch, remembers: true });
    noteStart(context);
    const result = await exchange(transport);
    await noteSuccess(context, direction);
    await afterwards();
    return result;
  } catch (error) {
    if (context.readSettings().remote) noteFailure(context, direction, error);
    // The first failure is the one to tell of.
    await afterwards().catch(() => {});
    throw error;
  } finally {
    unlock();
  }
}

/** For a command that can do without the remote: a failure to reach it becomes a warning. */
export function asOfLastFetch(error: unknown): Warning[] {
  if (!(error instanceof TmemError && isRemoteFailure(error.code))) throw error;
  return [{ code: error.code, message: `This is as of the last fetch. ${error.message} ${error.hint}` }];
}
