// The everyday tools. A client sends their text with every request, so each says only what an agent needs to use it.
import type { Tool } from "./tool.js";

/** By name: the description, and the arguments that are not shown. */
const CORE: Record<string, [description: string, hidden?: string[]]> = {
  context: ["List the team's notes that bear on a task, best first, and what is disputed."],
  recall: [
    "Search the team's memory for passages. Do not rely on a result with `disputed`.",
    [
      ...["query_embedding", "embedding_model", "tags", "boost_tags", "max_tokens"],
      ...["recency_weight", "min_relevance", "include_expired"],
    ],
  ],
  read_document: ["Read a note. With `conflicts` it is disputed. With `nextOffset`, read on from there."],
  remember: [
    "Save one short statement for the team. Judge each of the reply's `related` and `conflicts`.",
    ["entries", "embedding", "embedding_model", "metadata", "tags"],
  ],
  write_document: [
    "Create a Markdown note for the team, or replace one that you have read. `share: false` in its frontmatter keeps it on this machine. Judge each of the reply's `related`.",
    ["base"],
  ],
  edit_document: ["Replace one passage of a note. Prefer this to a second note on the same subject."],
  supersede: ["Retire a note in favour of a newer one."],
  expire: ["Retire notes that are no longer true."],
  list_conflicts: ["Show both sides of what is disputed. A person settles it, with tmem resolve."],
};

export function coreOf(tools: Tool[]): Tool[] {
  return tools.flatMap((tool) => {
    const [description, hidden = []] = CORE[tool.name] ?? [];
    const shown = Object.entries(tool.request.properties).filter(([name]) => !hidden.includes(name));
    const request = { ...tool.request, properties: Object.fromEntries(shown) };
    return description ? { ...tool, description, request } : [];
  });
}
