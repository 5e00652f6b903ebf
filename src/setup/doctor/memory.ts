// Whether a clone's memory is where the team chose, and reaches every agent.
import { broken, type Check, ok, warning } from "../../core/checks.js";
import { cloneRemotes, publicAddress, redactUrl, refusePublic } from "../../workspace/door-helpers.js";
import type { Workspace } from "../../workspace/workspace.js";
import { AGENT_MEMORY, agentMemoryState } from "../agent-memory.js";
import { vercelFiles } from "../join.js";
import { isNamedBy, otherMemory } from "../memory-home.js";
import { PROJECT_FILE, readProjectFile } from "../project-file.js";
import { ask, type Repository } from "../repository.js";

export async function checkHome(repository: Repository, workspace: Workspace, tmem: string): Promise<Check[]> {
  const hosting = await workspace.hosting();
  const { settings, id } = await hosting.standing();
  if (!settings.remote) return [];
  const address = { url: settings.remote, pushUrl: settings["remote.push"], name: settings["remote.name"] };
  const [file, remotes] = [readProjectFile(repository), await cloneRemotes(repository.mainTop, process.env)];

  const checkFile = (name = "project-file"): Check => {
    if (!file)
      return warning(
        name,
        `There is no ${PROJECT_FILE}, so a teammate may start a second memory.`,
        `Run: ${tmem} setup`,
      );
    if (file.id !== id) {
      const { message, hint } = otherMemory(workspace.dir, address.url, file, remotes);
      return broken(name, message, hint);
    }
    if (!isNamedBy(file, address, remotes, repository.top)) {
      const message = `${PROJECT_FILE} names another place than ${redactUrl(address.url)}, which this clone syncs with.`;
      return warning(name, message, `If the code is up to date, run: ${tmem} setup`);
    }
    if (!file.remote && address.name === undefined)
      return warning(name, "The memory would not follow a change to this clone's remote.", `Run: ${tmem} setup`);
    const isCommitted = ask(repository.top, "status", "--porcelain", "--ignored", "--", PROJECT_FILE) === "";
    return isCommitted
      ? ok(name, `${PROJECT_FILE} names this memory.`)
      : warning(
          name,
          `${PROJECT_FILE} is not committed, so teammates do not have it.`,
          `Run: git add -f ${PROJECT_FILE}, then commit and push it.`,
        );
  };

  const isAgreed = settings["remote.public"] || file?.public;
  const followed = remotes.find(({ name }) => name === address.name);
  const url = isAgreed ? null : await publicAddress(followed ?? address, repository.mainTop, process.env);
  const refusal = url && refusePublic(url);
  const isGuest = file?.id === id && !file.remote && isNamedBy(file, address, remotes, repository.top);
  const builds = isGuest && (await hosting.startsBuilds(vercelFiles(repository)));
  return [
    checkFile(),
    ...(refusal ? [broken("public", refusal.message, refusal.hint)] : []),
    ...(builds
      ? [warning("builds", "Each note may start a build or a deployment of the code.", `Run: ${tmem} setup`)]
      : []),
  ];
}

/** `health` has a check for each other memory that this clone has joined. */
export function checkJoined(repository: Repository, health: Check[], tmem: string): Check[] {
  return Object.keys(readProjectFile(repository)?.also ?? {})
    .map((bare) => `@${bare}`)
    .filter((name) => !health.some((check) => check.name === name))
    .map((name) => warning(name, `${PROJECT_FILE} names it, but this clone has not joined it.`, `Run: ${tmem} setup`));
}

/** A copy that is missing is made at the next session's start. */
export function checkAgentMemory(repository: Repository, workspace: string, tmem: string): Check[] {
  const [name, state] = ["agent-memory", agentMemoryState(repository, repository.top, workspace)];
  if (state === "copied") return [ok(name, `The hooks keep ${AGENT_MEMORY} in step with the workspace.`)];
  if (state !== "own") return [];
  const message = `${AGENT_MEMORY} is a folder of your own, so your sub-agents' notes are not shared.`;
  return [warning(name, message, `To share them: ${tmem} setup --import ${AGENT_MEMORY}`)];
}
