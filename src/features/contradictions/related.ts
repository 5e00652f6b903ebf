// Guesses, for the writer alone, at what a new statement replaces or repeats. Nothing here is recorded.

import type { Related } from "../../core/types.generated.js";
import { truncated } from "../../core/words.js";
import type { Reader } from "../../engine/reader.js";
import { escapeHidden } from "../../guards/hidden-text.js";
import { isFactPath } from "../../model/fact/paths.js";
import type { Tree } from "../../model/tree.js";
import { isMarkdown } from "../../model/tree-diff.js";
import { statementsOf } from "../../statements/standing.js";
import { type Unit, unitsOf } from "../../statements/units.js";
import type { MemoryView } from "../../view/view.js";
import { newsIn } from "./find.js";
import { MOST_SIMILAR, type Searched, similarTo } from "./similar.js";

const MOST_IN_ALL = 10;
const MOST_ASKED = 100;
const LONGEST_TEXT = 300;

export interface RelatedOptions {
  /** Ids that the reply shows anyway. */
  shown?: Set<string>;
  /** By the path of a new fact, those of the facts that a model puts near it. */
  near?: Map<string, string[]>;
}

const idOfUnit = ({ fact, path, line }: Unit): string =>
  fact ? (isFactPath(path) ? fact.id : path) : `${path}:${line}`;

/**
 * What the head says at these paths, and `before` did not. So only what was committed gets hints, and nobody is invited
 * to work a personal text into a shared one.
 */
export function newStatements(reader: Reader, before: Tree, paths: string[]): Unit[] {
  return newsIn(statementsOf(reader, before), statementsOf(reader, reader.tip()), paths).fresh;
}

/** The statements in force, without those that stay home. */
function searchedIn(view: MemoryView): Searched {
  const read = new Map<string, Unit[]>();
  const unitsAt = (path: string): Unit[] => {
    const note = isMarkdown(path) ? view.note(path) : undefined;
    if (!note || note.isPersonal || view.isRetired(note)) return [];
    const units = unitsOf(note.entry, note.text).map((unit) => Object.assign(unit, { path }));
    const { session } = view.locate(path).store;
    if (note.state !== "at-home") return units;
    const shared = new Set(
      statementsOf(session, session.tip())
        .at(note.entry)
        .map(({ text }) => text),
    );
    return units.filter(({ text }) => shared.has(text));
  };
  return {
    query: (ask) => view.query(ask),
    passagesAt: (path) => view.note(path)?.passages ?? [],
    unitsAt: (path) => read.get(path) ?? (read.set(path, unitsAt(path)).get(path) as Unit[]),
  };
}

function describe(old: Unit, fresh: Unit): Related {
  const { path, line, fact } = old;
  const retire = fresh.fact ? "supersede it by the new fact" : "expire it";
  return {
    id: idOfUnit(old),
    path,
    line,
    text: truncated(escapeHidden(old.text), LONGEST_TEXT),
    new_id: idOfUnit(fresh),
    hint: `If this is now outdated or repeated, ${fact ? retire : "edit or remove that line"}.`,
  };
}

export function relatedTo(
  view: MemoryView,
  fresh: Unit[],
  { shown, near }: RelatedOptions = {},
): { related?: Related[] } {
  if (fresh.length === 0 || !view.isAvailable) return {};
  const [asked, searched] = [fresh.slice(0, MOST_ASKED), searchedIn(view)];
  const written = new Set(fresh.map(({ path, text }) => `${path}\n${text}`));
  const isNews = (unit: Unit): boolean => !written.has(`${unit.path}\n${unit.text}`) && !shown?.has(idOfUnit(unit));
  const lists = similarTo(asked, searched, isNews).map((list, i) => {
    const byModel = (near?.get(asked[i]?.path ?? "") ?? []).flatMap(searched.unitsAt).filter(isNews);
    return [...new Set([...list, ...byModel])];
  });

  const [related, met] = [[] as Related[], new Set<Unit>()];
  // Every statement's best guess comes before any second one.
  for (let rank = 0; rank < MOST_SIMILAR; rank++) {
    for (const [i, unit] of asked.entries()) {
      const other = lists[i]?.[rank];
      if (!other || met.has(other) || related.length === MOST_IN_ALL) continue;
      met.add(other);
      if (!view.session.guards.checkText(other.path, other.text)) related.push(describe(other, unit));
    }
  }
  return related.length > 0 ? { related } : {};
}
