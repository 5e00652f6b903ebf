// A workspace that `setup` made for a clone goes where the clone's remote goes. Its settings keep the addresses that were
// last checked, and nothing is sent to another until that has passed the same checks.
import { join } from "node:path";
import { ifPossible, TmemError } from "../../core/errors.js";
import { statIfPresent } from "../../core/files.js";
import type { Settings } from "../../core/types.generated.js";
import { shellWord } from "../../core/words.js";
import { identityOf, memoryMoved } from "../../metadata/manifest.js";
import { publicAddress } from "../../remote/anonymous-read.js";
import { type Address, cloneRemotes } from "../../remote/clone-remotes.js";
import type { TransportOptions } from "../../remote/transport.js";
import { isSameRepository, redactUrl } from "../../remote/url.js";
import type { WorkspaceContext } from "../context.js";
import { findUpward } from "../enclosing/repository.js";
import { withReader } from "../reader.js";
import { isSameRemote } from "../relation.js";
import { withSession } from "../session.js";
import { memoryFor } from "./memory-at.js";

/** Null once the clone has gone from where it was. */
function cloneOf({ fs, dir, onRealDisk }: WorkspaceContext, settings: Settings): string | null {
  const top = onRealDisk && (settings["code.repository"] ?? findUpward(fs, dir, ".git"));
  return top && ifPossible(() => statIfPresent(fs, join(top, ".git"))) ? top : null;
}

function checkedAddress(settings: Settings): Address {
  return { url: settings.remote ?? "", pushUrl: settings["remote.push"] };
}

/** Without the clone or its remote, the last address stands. */
export async function currentAddress(context: WorkspaceContext, settings: Settings): Promise<Address> {
  const top = settings["remote.name"] && cloneOf(context, settings);
  const remotes = top ? await cloneRemotes(top, context.env) : [];
  return remotes.find(({ name }) => name === settings["remote.name"]) ?? checkedAddress(settings);
}

/** Where the memory has been so far, even if the clone's remote has left that address. */
export async function settledAddress(context: WorkspaceContext, settings: Settings): Promise<Address> {
  const [now, checked] = [await currentAddress(context, settings), checkedAddress(settings)];
  return redactUrl(now.url) === redactUrl(checked.url) ? now : checked;
}

/** False only for a memory that `setup` made for a clone, none of whose remotes holds it. */
export async function mayBeInCodeRepository(context: WorkspaceContext): Promise<boolean> {
  const settings = context.readSettings();
  const top = settings["code.repository"] && cloneOf(context, settings);
  if (!top || settings["remote.name"]) return true;
  return (await cloneRemotes(top, context.env)).some(({ url }) => isSameRepository(url, settings.remote ?? ""));
}

/** `typed` is the --remote that named it. */
export function refusePublic(url: string, typed?: string): TmemError {
  const again = typed === undefined ? "" : ` --remote ${shellWord(redactUrl(typed))}`;
  return new TmemError(
    "remote-public",
    `Anyone can read ${url} without logging in, and so could read the notes there.`,
    {
      hint: `Name a private repository for the memory: tmem setup --remote <url>. If its notes may be public: tmem setup${again} --public`,
    },
  );
}

/** Throws unless the clone's remote, which now leads to `options.url`, is a place that the team chose. */
export async function checkNewAddress(context: WorkspaceContext, options: TransportOptions): Promise<void> {
  const { settings, base, id } = await withReader(context, (reader) => ({
    settings: reader.settings,
    base: reader.base,
    id: identityOf(reader.tip()).id,
  }));
  const [url, before] = [redactUrl(options.url), redactUrl(settings.remote ?? "")];
  if (
    !settings["remote.public"] &&
    (await publicAddress(options, cloneOf(context, settings) ?? context.dir, context.env))
  )
    throw refusePublic(url);
  if (!base) return;

  const found = await memoryFor(options, base);
  const isThisMemory = found !== null && found.id === id;
  if (isThisMemory && found.movedTo) throw memoryMoved(found.movedTo);
  if (isThisMemory && found.hasCommit) return;
  const holds = isThisMemory ? "has only part of this memory's history" : "does not hold this memory";
  const move = found && !isThisMemory ? "" : `To move the memory there: tmem setup --remote ${shellWord(url)}. `;
  throw new TmemError(
    "remote-moved",
    `The clone's remote ${settings["remote.name"]} now leads to ${url}, which ${holds}.`,
    {
      hint: `Nothing was sent. ${move}To keep it where it is: tmem setup --remote ${shellWord(before)}`,
    },
  );
}

/** Changes the settings for a remote that has the same history, so that a branch which is missing there counts as deleted. */
export function changeRemote(context: WorkspaceContext, changes: Partial<Settings>): Promise<void> {
  return withSession(context, {}, async (session) => {
    const settings = { ...context.readSettings(), ...changes };
    context.writeSettings(settings);
    if (isSameRemote(session)) session.state.baseRemote = redactUrl(settings.remote ?? "");
    await session.save();
  });
}
