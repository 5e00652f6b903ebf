// What became of the note that a dead link means. Doubt leaves a link to a reader's judgement.

import { isIndex } from "../../markdown/index-lines.js";
import { destinationOf, fileNameOf, folderOf } from "../../markdown/link-graph.js";
import type { DeadLink } from "../rot/dead-links.js";
import { indexOver, isEntrance } from "../rot/orphans.js";
import type { Survey } from "../rot/survey.js";
import { FormerNotes } from "./former-notes.js";

export type Fate =
  { state: "moved"; to: string } | { state: "gone" } | { state: "doubtful"; candidates: readonly string[] };

const lastFolderOf = (path: string): string => fileNameOf(folderOf(path).slice(0, -1));

export class LinkFates {
  private readonly former: FormerNotes;
  /** By their folders. */
  private readonly indexes: Map<string, string>;

  constructor(private readonly survey: Survey) {
    this.former = new FormerNotes(survey.view.session);
    this.indexes = new Map([...survey.notes.keys()].filter(isIndex).map((path) => [folderOf(path), path]));
  }

  of(link: DeadLink): Fate {
    const { view, notes, graph } = this.survey;
    const written = link.isWiki ? link.target.trim() : (destinationOf(link.target) ?? "");
    const former = this.former.resolve(link.path, link);
    const namesakes = graph.namesakes(written).filter((path) => path !== link.path);
    const doubtful: Fate = { state: "doubtful", candidates: namesakes.filter((path) => notes.has(path)) };
    if (former !== undefined) {
      if (view.records.some(({ path }) => path === former)) return doubtful;
      const to = this.former.movedTo(former);
      if (to !== undefined) return this.movedTo(to) ?? doubtful;
      if (namesakes.every((path) => this.former.stoodBeside(former, path))) return { state: "gone" };
    }
    // A note that the ledger never had may yet come: its author's copy may be rejected, or held.
    const only = namesakes.length === 1 ? namesakes[0] : undefined;
    return (only !== undefined && this.canMean(link.path, written, only) && this.movedTo(only)) || doubtful;
  }

  /** A link is never pointed at a note that the team lacks. */
  private movedTo(to: string): Fate | undefined {
    const note = this.survey.view.note(to);
    return note && !note.isPersonal ? { state: "moved", to } : undefined;
  }

  private canMean(from: string, written: string, candidate: string): boolean {
    const { code, graph, notes } = this.survey;
    // Any folder may have a README.md, so its folder is part of its name.
    if (isEntrance(candidate) && lastFolderOf(written) !== lastFolderOf(candidate)) return false;
    const [first = "", ...rest] = written.split("/");
    const startsInCode = rest.length > 0 && !/^\.\.?$/.test(first) && code?.has(first) === true;
    if (startsInCode && !graph.resolve(from, { target: first, isWiki: false })) return false;
    // Each agent's folder may have a note of this name, and an index lists only its own.
    const index = notes.get(indexOver(candidate, this.indexes) ?? "");
    if (!index || !isIndex(from) || index.path === from) return true;
    return !index.card.links.some((link) => graph.resolve(index.path, link) === candidate);
  }
}
