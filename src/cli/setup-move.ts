// `tmem setup --remote` for a workspace that belongs to no code repository, such as one that `tmem clone` made.
import { badUsage } from "../core/errors.js";
import { isSameRepository, parseRemote, publicAddress, redactUrl, refusePublic } from "../workspace/door-helpers.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Cli } from "./cli.js";
import { afterMove, moveWarnings, readersOf } from "./print/setup-steps.js";
import type { SetupOptions } from "./setup.js";
import { inline } from "./terminal.js";

export async function moveWorkspaceRemote(
  workspace: Workspace,
  typed: string,
  options: SetupOptions,
  cli: Cli,
): Promise<number> {
  const [{ url }, hosting] = [parseRemote(typed, process.cwd()), await workspace.hosting()];
  const { settings, wasShared } = await hosting.standing();
  if (!settings.remote || !wasShared)
    throw badUsage(
      `${workspace.dir} has shared no memory that could move.`,
      "To give it a remote: tmem config remote <url>",
    );
  const publicUrl = await publicAddress({ url }, workspace.dir, process.env);
  if (publicUrl && !options.public) throw refusePublic(publicUrl, typed);

  const remote = { url, mayBePublic: options.public === true, mayHaveToken: true };
  const home = {
    remote,
    shownUrl: redactUrl(url),
    oldUrl: redactUrl(settings.remote),
    scope: settings.scope,
    isPublic: publicUrl !== null,
  };
  const result = { changes: [], warnings: [], workspace: workspace.dir, remote: home.shownUrl };
  if (options.dryRun) return cli.print(result, () => [readersOf(home), "Dry run: nothing was changed."]);

  const move = isSameRepository(url, settings.remote) ? undefined : await hosting.moveTo(remote, () => {});
  if (!move) await hosting.use(remote);
  const synced = await workspace.sync();
  const warnings = [...moveWarnings(move), ...synced.warnings];
  cli.warn(warnings);
  const done = `${inline(workspace.dir)} now syncs with ${inline(home.shownUrl)}.`;
  cli.done({ ...result, warnings }, [done, readersOf(home), ...afterMove(move, home)]);
  return synced.attention ? 1 : 0;
}
