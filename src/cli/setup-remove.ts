// `tmem setup --remove`.
import { pathWord } from "../core/words.js";
import { connectedClients } from "../setup/clients/inspect.js";
import { recordedWorkspace } from "../setup/launcher.js";
import { planLeaving } from "../setup/leave.js";
import { type Project, repositoryOf } from "../setup/project.js";
import { Workspace } from "../workspace/workspace.js";
import type { Cli } from "./cli.js";
import { formatChanges, shownPath } from "./print/setup.js";
import type { SetupOptions } from "./setup.js";
import { inline } from "./terminal.js";

export async function leaveRepository(project: Project, options: SetupOptions, cli: Cli): Promise<number> {
  const [workspace, clients] = [recordedWorkspace(repositoryOf(project)), connectedClients(project)];
  const result = planLeaving(project).finish(options);
  const rows = formatChanges(result, cli.style, project.dir);
  const committed = result.changes
    .filter(({ detail }) => detail === "committed")
    .map(({ file }) => shownPath(file, project.dir));
  // A workspace that is damaged must not keep anyone from leaving.
  const status =
    workspace &&
    (await Workspace.open(workspace)
      .then((opened) => opened.status())
      .catch(() => null));
  if (workspace && status && (status.ahead > 0 || status.entries.some(({ uncommitted }) => uncommitted))) {
    const message = `Some notes were never shared. To share them: tmem -C ${pathWord(workspace)} sync`;
    result.warnings.push({ code: "unshared", message });
  }
  const undo = [
    ...(committed.some((file) => !/(\.gitattributes|(pre|post)-\w+)$/.test(file))
      ? [`tmem setup ${clients.join(" ")} --remove`]
      : []),
    ...(committed.some((file) => file.endsWith(".gitattributes")) ? ["tmem setup merge-driver --remove"] : []),
    ...(committed.some((file) => /(pre|post)-\w+$/.test(file)) ? ["tmem hooks uninstall"] : []),
  ];
  const summary = workspace ? `This clone no longer syncs. Your notes stay in ${inline(workspace)}` : "Removed.";
  cli.warn(result.warnings);
  const forTeam = [
    `Committed, so left as they are: ${committed.join(", ")}`,
    `To take tmem out for the whole team: ${undo.join("; ")}`,
  ];
  return cli.done({ ...result, ...(workspace && { workspace }) }, [
    ...rows,
    options.dryRun ? "Dry run: nothing was changed." : rows.length > 0 ? summary : "Nothing to change.",
    ...(committed.length > 0 ? forTeam : []),
  ]);
}
