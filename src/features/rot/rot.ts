import { posix } from "node:path";
import { textOf } from "../../core/encoding.js";
import type { Problem } from "../../core/types.generated.js";
import type { Session } from "../../engine/session.js";
import { maskSecrets } from "../../guards/guards.js";
import { isExpired, parseFact } from "../../model/fact/fact.js";
import { isFactPath } from "../../model/fact/paths.js";
import type { ObjectId } from "../../model/objects.js";
import { isMarkdown } from "../../model/tree-diff.js";
import { CodeHistory } from "./code-history.js";
import { copies } from "./copies.js";
import { deadLinks, graphOf, type Notes, orphans } from "./links.js";
import { describeStale, staleReferences } from "./stale-references.js";

function warning(code: string, path: string, line: number | undefined, says: string): Problem {
  const message = maskSecrets(`${path}${line ? `:${line}` : ""} ${says}`);
  return { severity: "warning", code, message, path, ...(line && { line }) };
}

/** What `check --scan` finds wrong with these entries as a whole. */
export async function rotProblems(session: Session, files: Map<string, ObjectId>): Promise<Problem[]> {
  const { folder, objects, context } = session;
  const notes: Notes = new Map();
  for (const [path, blob] of files) {
    const text = isMarkdown(path) ? textOf(objects.blob(blob)) : "";
    if (text && !(isFactPath(path) && isExpired(parseFact(path, text), () => context.now()))) notes.set(path, text);
  }
  const graph = graphOf(notes);
  const code = CodeHistory.of(session);
  const stale = await staleReferences(session, notes.keys(), (path) => notes.get(path) ?? "", { thorough: true });
  const exists = (target: string, note: string): boolean => {
    const written = posix.relative(posix.dirname(note), target);
    // Agents also write a link from the top of the memory, or of the code.
    const isHere = [target, written].some((path) => folder.has(session.spell(path)));
    return isHere || Boolean(code?.has(written) || stale.get(note)?.some(({ path }) => path === written));
  };
  return [
    ...deadLinks(notes, graph, exists).map(({ path, line, target }) =>
      warning("dead-link", path, line, `links to ${target}, which does not exist. Correct or remove the link.`),
    ),
    ...[...stale].flatMap(([note, references]) =>
      references.map((one) => warning("stale-reference", note, one.line, `is out of date: ${describeStale(one)}.`)),
    ),
    ...copies(notes).map(({ path, original, isExact }) =>
      warning("duplicate", path, undefined, `is ${isExact ? "" : "nearly "}a copy of ${original}. Keep one of them.`),
    ),
    ...orphans(notes, graph).map(({ path, index }) =>
      warning("orphan", path, undefined, `is not reached from ${index}. Link to it there, or delete it.`),
    ),
  ];
}
