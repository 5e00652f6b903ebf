import type { Problem } from "../../core/types.generated.js";
import { sharedLines } from "../../engine/shared-lines.js";
import { maskSecrets } from "../../guards/guards.js";
import type { MemoryView } from "../../view/view.js";
import { copies, describeCopy } from "./copies.js";
import { deadLinks } from "./dead-links.js";
import { orphans } from "./orphans.js";
import { describeStale, firstOfEach } from "./stale-references.js";
import { survey } from "./survey.js";

function warning(code: string, path: string, line: number | undefined, says: string): Problem {
  const message = maskSecrets(`${path}${line ? `:${line}` : ""} ${says}`);
  return { severity: "warning", code, message, path, ...(line && { line }) };
}

/** What `check --scan` finds wrong with the notes as a whole. */
export async function rotProblems(view: MemoryView): Promise<Problem[]> {
  const surveyed = await survey(view);
  const dead = new Map<string, Problem>();
  for (const { path, line, lineText, shown } of deadLinks(surveyed)) {
    // A line that waits here for its note has a warning of its own.
    const waits = view.note(path)?.state === "at-home" && !sharedLines(view.session, path).has(lineText.trim());
    if (waits || dead.has(`${path}\0${shown}`)) continue;
    const says = `links to ${shown}, which does not exist. Correct or remove the link.`;
    dead.set(`${path}\0${shown}`, warning("dead-link", path, line + 1, says));
  }
  return [
    ...dead.values(),
    ...[...surveyed.stale].flatMap(([note, mentions]) =>
      firstOfEach(mentions).map((one) =>
        warning("stale-reference", note, one.line, `is out of date: ${describeStale(one)}.`),
      ),
    ),
    ...copies(surveyed.notes.values()).map((copy) => warning("duplicate", copy.path, undefined, describeCopy(copy))),
    ...orphans(surveyed).map(({ path, index }) =>
      warning("orphan", path, undefined, `is not reached from ${index}. Link to it there, or delete it.`),
    ),
  ];
}
