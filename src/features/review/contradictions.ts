import type { Actor, InboxItem } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import type { Reader } from "../../engine/reader.js";
import { blameLines } from "../../git/ledger/blame.js";
import { readRecords } from "../../metadata/conflicts.js";
import { hasFlags } from "../../metadata/contradictions.js";
import type { Unit } from "../../statements/units.js";
import { contradictionsIn } from "../contradictions/contradictions.js";
import { actorOf } from "./actors.js";
import { subjectOf } from "./subject.js";

/** Finding who wrote a line walks the history, and a page asks again after every change on disk. */
const writers = new WeakMap<WorkspaceContext, Map<string, Actor>>();

export function contradictionItems(reader: Reader): InboxItem[] {
  const { context, store, head, guards, hosted } = reader;
  const tip = reader.tip();
  if (!hasFlags(tip)) return [];
  const [earlier, now] = [writers.get(context), new Map<string, Actor>()];
  const writerOf = ({ path, line }: Unit): Actor => {
    const blob = tip.version(path) as string;
    const key = `${blob} ${line} ${path}`;
    const actor =
      now.get(key) ??
      earlier?.get(key) ??
      actorOf(blameLines(store, head, path, blob, guards.policy.entryBytes)[line - 1] ?? null);
    now.set(key, actor);
    return actor;
  };

  const isGated = hosted && readRecords(tip).length > 0;
  const items: InboxItem[] = [];
  for (const { id, sides, reason } of contradictionsIn(reader, tip)) {
    const [first, second] = sides;
    // A reason quotes the two statements.
    const isWithheld =
      isGated || guards.checkText(first.path, first.text) || guards.checkText(second.path, second.text);
    items.push({
      key: id,
      conflict: id,
      kind: "contradiction",
      path: first.path,
      reason: isWithheld ? "two statements disagree" : reason,
      ...(!isWithheld && { subject: subjectOf(first.text) }),
      by: [writerOf(first), writerOf(second)],
    });
  }
  writers.set(context, now);
  return items;
}
