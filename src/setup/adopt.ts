// Taking a folder of someone's own notes into a workspace, where they stay home until they are shared.
import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { statIfPresent } from "../core/files.js";
import type { Workspace } from "../workspace/workspace.js";

export interface Earlier {
  /** The notes that were there before, and now stay home. */
  keptHome: string[];
  /** Those of them that are about this one person, which a yes to the whole list does not share. */
  feedback: string[];
}

/** Everything below a folder that is no folder, with slashes. It does not follow links. */
export function filesIn(dir: string): string[] {
  if (!statIfPresent(fs, dir)?.isDirectory()) return [];
  return fs
    .readdirSync(dir, { withFileTypes: true })
    .flatMap((item) =>
      item.isDirectory() ? filesIn(join(dir, item.name)).map((path) => `${item.name}/${path}`) : item.name,
    );
}

/** `path`, unless the workspace has another text there: then `MEMORY.md` becomes `MEMORY.earlier.md`. */
function freePath(workspace: string, path: string, from: string): string {
  const to = join(workspace, path);
  const [old, stat] = [statIfPresent(fs, to), fs.lstatSync(from)];
  if (!old || (old.isFile() && stat.isFile() && fs.readFileSync(to).equals(fs.readFileSync(from)))) return path;
  return freePath(workspace, path.replace(/(\.[^./]*)?$/, ".earlier$1"), from);
}

/**
 * Moves the files of `dir` below `prefix` in the workspace, and removes it. Those in `copied` are there already.
 */
export async function adoptFolder(
  workspace: Workspace,
  dir: string,
  prefix: string,
  copied: string[] = [],
): Promise<Earlier> {
  const paths: string[] = [];
  for (const file of filesIn(dir).filter((one) => !copied.includes(one))) {
    const from = join(dir, file.replaceAll("/", sep));
    const path = freePath(workspace.dir, prefix + file, from);
    fs.mkdirSync(dirname(join(workspace.dir, path)), { recursive: true });
    fs.cpSync(from, join(workspace.dir, path), { force: false, preserveTimestamps: true });
    paths.push(path);
  }
  await workspace.keepHome(paths);
  fs.rmSync(dir, { recursive: true, force: true });
  const { keptLocal = [] } = await workspace.status();
  const kept = keptLocal.filter(({ path }) => paths.includes(path));
  return {
    keptHome: kept.flatMap(({ path, reason, lines }) => ((reason ?? lines) ? path : [])),
    feedback: kept.flatMap(({ path, reason }) => (reason && reason !== "earlier" ? path : [])),
  };
}
