// What a writer is shown in whole folders, through the same functions as a workspace.

import { type Searched, similarTo } from "../../src/features/contradictions/similar.js";
import { Corpus } from "../../src/search/corpus.js";
import { ParsedNote } from "../../src/search/parsed-note.js";
import type { Part } from "../../src/search/tally.js";
import { type Unit, unitsOf } from "../../src/statements/units.js";
import type { Folder, LabelledPair } from "./detector-data.js";
import { partsOf } from "./indexes.js";

function searchedIn(folder: Folder, parts: Part[]): Searched {
  const [corpus, read] = [new Corpus(parts), new Map<string, Unit[]>()];
  return {
    query: (ask) => ask(corpus),
    passagesAt: (path) => new ParsedNote(path, folder[path]).searchable.passages,
    unitsAt: (path) => read.get(path) ?? read.set(path, unitsOf(path, folder[path])).get(path),
  };
}

/** Adds each old line to the end of another note, writes the new one, and counts how often its writer is shown the old. */
export function shown(folder: Folder, pairs: Pick<LabelledPair, "a" | "b">[]): number {
  const [paths, unchanged] = [Object.keys(folder), partsOf(Object.entries(folder))];
  return pairs.filter(({ a, b }, i) => {
    const home = paths[(i * 7) % paths.length];
    const changes = { [home]: `${folder[home]}\n\n- ${a}\n`, "new.md": `# New\n\n- ${b}\n` };
    const others = unchanged.map(({ segment, live }) => ({
      segment,
      live: live.map((_, note) => Number(segment.pathAt(note) !== home)),
    }));
    const searched = searchedIn({ ...folder, ...changes }, [...others, ...partsOf(Object.entries(changes))]);
    const line = changes[home].split("\n").length - 1;
    return similarTo([...searched.unitsAt("new.md")], searched, ({ path }) => path !== "new.md")
      .flat()
      .some((unit) => unit.path === home && unit.line === line);
  }).length;
}

/** Of every tenth statement: how many get a hint if the folder is written from start to end, and if each is written last. */
export function hinted(folder: Folder): { inOrder: number; last: number; of: number } {
  const searched = searchedIn(folder, partsOf(Object.entries(folder)));
  const all = Object.keys(folder).flatMap((path) => searched.unitsAt(path));
  const [order, sample] = [new Map(all.map((unit, i) => [unit, i])), all.filter((_, i) => i % 10 === 0)];
  const count = (admits: (other: Unit, unit: Unit) => boolean): number =>
    sample.filter((unit) => similarTo([unit], searched, admits)[0].length > 0).length;
  return {
    inOrder: count((other, unit) => (order.get(other) as number) < (order.get(unit) as number)),
    last: count((other, unit) => other !== unit),
    of: sample.length,
  };
}
