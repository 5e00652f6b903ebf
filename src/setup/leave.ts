import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { planAgentMemoryRemoval } from "./agent-memory.js";
import { planClientFiles } from "./clients/index.js";
import { connectedClients } from "./clients/inspect.js";
import { planOwnHooksRemoval } from "./hooks/install.js";
import { planLauncherRemoval, usesOf } from "./launcher.js";
import { planMergeDriver } from "./merge-driver.js";
import { Plan } from "./plan.js";
import { type Project, repositoryOf } from "./project.js";
import { PROJECT_FILE } from "./project-file.js";
import { ask, pathBelow, type Repository } from "./repository.js";

/** Taking lines that were never committed out of a tracked file only puts it back as it was. */
function hasTmemCommitted({ top }: Repository, file: string): boolean {
  const path = existsSync(file) ? pathBelow(top, realpathSync(file)) : null;
  return path !== null && /\btmem\b/.test(ask(top, "cat-file", "blob", `HEAD:${path}`) ?? "");
}

/** Undoes a clone's set-up. What the team has committed stays, and does nothing without the clone's git config. */
export function planLeaving(project: Project): Plan {
  const repository = repositoryOf(project);
  const plan = new Plan((file) => hasTmemCommitted(repository, file));
  planAgentMemoryRemoval(plan, repository);
  const leaving = connectedClients(project);
  for (const name of leaving) planClientFiles(plan, name, project, null, { leaving });
  planOwnHooksRemoval(plan, repository);
  planMergeDriver(plan, repository, { remove: true });
  // Once it is committed it is the team's.
  if (ask(repository.top, "cat-file", "-e", `HEAD:${PROJECT_FILE}`) === null)
    plan.edit(join(repository.top, PROJECT_FILE), "where the memory is", () => "");
  planLauncherRemoval(plan, repository, usesOf(repository));
  return plan;
}
