import type { MemoryContext, Warning } from "../core/types.generated.js";
import { byPath } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { escapeAll } from "../guards/hidden-text.js";
import { readingWarnings } from "../guards/misreading.js";
import { withFields } from "../model/fact/fields.js";
import { Note } from "../view/note.js";
import { type MemoryView, withView } from "../view/view.js";

export interface ContextOptions {
  expectScope?: string;
  hosted?: boolean;
}

type Available = Extract<MemoryContext, { available: true }>;

function entryOf(view: MemoryView, note: Note): Available["entries"][number] {
  const { path, state, conflicts } = note;
  const contradictions = view.contradictionsOf(note);
  return {
    path,
    // A vector means nothing to an agent.
    text: note.fact ? withFields(note.text, { embedding: undefined }) : note.text,
    ...(state !== "in-step" && { state }),
    ...(conflicts.length + contradictions.length > 0 && { disputed: true }),
    ...(conflicts.length > 0 && { conflicts: [...conflicts] }),
    ...(contradictions.length > 0 && { contradictions }),
  };
}

function contextOf(view: MemoryView): MemoryContext {
  if (!view.isAvailable)
    return { available: false, reason: "unresolved-conflicts", conflicts: view.records.map(({ id }) => id) };
  const warnings: Warning[] = [];
  const result: Available = { available: true, head: view.head, entries: [], withheld: [] };
  for (const found of view.each()) {
    if (!(found instanceof Note))
      result.withheld.push({ path: view.session.guards.shown(found.path), reason: found.reason });
    else if (!view.isRetired(found)) {
      warnings.push(...readingWarnings(found.path, found.bytes));
      result.entries.push(entryOf(view, found));
    }
  }
  result.entries.sort(byPath);
  result.withheld.sort(byPath);
  return escapeAll(warnings.length > 0 ? { ...result, warnings } : result);
}

/** The memory that an agent should read. Hosted, it holds nothing disputed; otherwise what is disputed is marked. */
export function memoryContext(
  context: WorkspaceContext,
  { expectScope, hosted }: ContextOptions,
): Promise<MemoryContext> {
  return withView(context, { expectScope, hosted: hosted || undefined, withOthers: true }, contextOf);
}
