import { textOf } from "../core/encoding.js";
import { parseFact } from "../model/fact/fact.js";
import { isFactPath } from "../model/fact/paths.js";
import type { Tree } from "../model/tree.js";

/** Those of these notes whose chain of successors leads back to them, so that none of them is left standing. */
export function supersededInCircles(tree: Tree, paths: string[]): string[] {
  const notes = paths.flatMap((path) => {
    const blob = tree.version(path);
    if (!blob) return [];
    const { id, supersededBy } = parseFact(path, textOf(tree.objects.blob(blob)));
    return { path, id: isFactPath(path) ? id : path, supersededBy };
  });
  const successors = new Map(notes.map(({ id, supersededBy }) => [id, supersededBy]));
  const [visited, circling] = [new Set<string>(), new Set<string>()];
  for (const start of successors.keys()) {
    const chain: string[] = [];
    let id: string | undefined = start;
    for (; id !== undefined && !visited.has(id); id = successors.get(id)) {
      visited.add(id);
      chain.push(id);
    }
    const at = id === undefined ? -1 : chain.indexOf(id);
    for (const member of at < 0 ? [] : chain.slice(at)) circling.add(member);
  }
  return notes.filter(({ id }) => circling.has(id)).map(({ path }) => path);
}
