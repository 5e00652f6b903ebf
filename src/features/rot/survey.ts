import type { LinkGraph } from "../../markdown/link-graph.js";
import { isMarkdown } from "../../model/tree-diff.js";
import type { Note } from "../../view/note.js";
import type { MemoryView } from "../../view/view.js";
import { CodeHistory } from "./code-history.js";
import { type StaleMention, staleMentions } from "./stale-references.js";

/** What `check --scan` and `tidy` both look at. */
export interface Survey {
  view: MemoryView;
  /** The team's notes that are in force. Nobody need mend a retired one, and a personal one is its owner's affair. */
  notes: Map<string, Note>;
  graph: LinkGraph;
  code: CodeHistory | null;
  /** By note. */
  stale: Map<string, StaleMention[]>;
}

export async function survey(view: MemoryView): Promise<Survey> {
  const notes = new Map([...view.notes].filter(([path, note]) => isMarkdown(path) && !note.isPersonal));
  const code = CodeHistory.of(view.session);
  const read = (path: string): string => notes.get(path)?.text ?? "";
  const stale = code ? await staleMentions(view.session, code, notes.keys(), read) : new Map();
  return { view, notes, graph: view.links, code, stale };
}
