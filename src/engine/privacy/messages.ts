import { posix } from "node:path";
import { badUsage } from "../../core/errors.js";
import type { Session } from "../session.js";
import { HomeText } from "./home-text.js";
import { isUnreviewed } from "./kept-notes.js";

/** Whoever sums up what they wrote does not think of which notes stayed home, and a message cannot wait as a note does. */
export function refuseHomeMessage(session: Session, message: string): void {
  const { keptNotes } = session;
  const hint = "A message goes to the team. Leave that out, and try again.";
  const source = new HomeText(session).sourceOf(message)?.path;
  if (source) throw badUsage(`The message has text from ${source}, which stays on this machine.`, hint);
  const words = new Set(message.split(/[\s/,;:"'`()[\]]+|\.(?!\w)/));
  const teams = session.objects.treeOf(session.base);
  const isNamed = (path: string): boolean => {
    const note = keptNotes.isAtHome(path) ? keptNotes.get(path) : undefined;
    return note !== undefined && !isUnreviewed(note) && words.has(posix.basename(path)) && !teams.version(path);
  };
  const named = keptNotes.paths.find(isNamed);
  if (named) throw badUsage(`The message names ${named}, which stays on this machine.`, hint);
}
