import { reworded } from "../core/request.js";
import * as requests from "../core/requests.generated.js";
import { page } from "./pages.js";
import { type Tool, tool } from "./tool.js";

const READ_CHARACTERS = 80_000;

export const DOCUMENT_TOOLS: Tool[] = [
  tool({
    name: "read_document",
    description:
      "Read an entry of the team's memory as it is on disk now. If the reply has `conflicts`, the entry is disputed: do not rely on it. If it has `nextOffset`, read on from there.",
    effect: "reads",
    request: requests.ReadRequest,
    reply: "document",
    run: ({ path, offset }, view, { room }) => view.readPage(path, { offset, length: READ_CHARACTERS, bytes: room }),
  }),
  tool({
    name: "list_documents",
    description: "List the entries of the team's memory, by path.",
    effect: "reads",
    request: requests.DocumentListRequest,
    reply: "documents",
    async run({ prefix, cursor }, view, { room }) {
      const { items, nextCursor } = page((await view.list({ prefix })).documents, { cursor, room });
      return { documents: items, nextCursor };
    },
  }),
  tool({
    name: "write_document",
    description:
      "Create an entry, or replace the whole text of one that you have read. Edits that others made since are kept; if they collide with yours you get a 409, and should read again. Never include credentials. Frontmatter `share: false` keeps a note on this machine. The reply's `related` lists what your text may replace or repeat.",
    effect: "destroys",
    request: requests.WriteRequest,
    reply: "write",
    run: ({ path, content, base }, view) => view.write(path, content, { base }),
  }),
  tool({
    name: "edit_document",
    description:
      "Replace one passage of an entry as it is now. Needs no earlier read, and is the safest way to make a small change.",
    effect: "destroys",
    request: requests.EditRequest,
    reply: "write",
    run: ({ path, find, replace }, view) => view.edit(path, find, replace),
  }),
  tool({
    name: "edit_frontmatter",
    description: "Set or remove top-level keys of an entry's frontmatter, leaving every other byte alone.",
    effect: "destroys",
    request: reworded(requests.FrontmatterRequest, { patch: { additionalProperties: undefined } }),
    reply: "write",
    run: ({ path, patch }, view) => view.editFrontmatter(path, patch),
  }),
  tool({
    name: "rename_document",
    description: "Move an entry to a path that is free. Links to and from it are updated.",
    effect: "destroys",
    request: requests.RenameRequest,
    reply: "write",
    run: ({ from, to }, view) => view.rename(from, to),
  }),
  tool({
    name: "delete_document",
    description: "Delete an entry that you have read. Refused if it has changed since.",
    effect: "destroys",
    request: requests.EntryRequest,
    reply: "write",
    run: ({ path }, view) => view.delete(path),
  }),
  tool({
    name: "undo",
    description:
      "Take back your last write to an entry, or if you made none, its last change. Refused if it has changed since you read or wrote it.",
    effect: "destroys",
    request: requests.EntryRequest,
    reply: "write",
    run: ({ path }, view) => view.undo(path),
  }),
  tool({
    name: "rollback",
    description: "Put an entry back to what it was in a commit. Refused if it has changed since you read or wrote it.",
    effect: "destroys",
    request: requests.RollbackRequest,
    reply: "write",
    run: ({ path, to }, view) => view.rollback(path, to),
  }),
];
