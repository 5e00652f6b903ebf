import { withText } from "../../core/encoding.js";
import { badUsage } from "../../core/errors.js";
import type { TidyResult } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { shownWarnings } from "../../engine/report.js";
import { withSession } from "../../engine/session.js";
import { escapeAll } from "../../guards/hidden-text.js";
import { withView } from "../../view/view.js";
import { mayRelink } from "../entries/rename.js";
import { type FileChange, storeChanges, takeDisks } from "../entries/write.js";
import { survey } from "../rot/survey.js";
import { listFindings } from "./findings.js";
import { planRepairs, renumbered } from "./repairs.js";

export interface TidyOptions {
  /** Says what it would repair, and changes nothing. */
  dryRun?: boolean;
  /** A budget for the list of what needs judgement, at three bytes a token. */
  maxTokens?: number;
}

interface Rewrite {
  /** What the plan was made from. */
  bytes: Buffer;
  text: string;
  repairs: TidyResult["repairs"];
}

const DEFAULT_TOKENS = 2000;

/** One commit. The plan took no lock, so a note that has changed since is left for the next run. */
function apply(
  context: WorkspaceContext,
  rewrites: Map<string, Rewrite>,
): Promise<Pick<TidyResult, "commit" | "repairs" | "warnings">> {
  return withSession(context, {}, async (session) => {
    const changes: FileChange[] = [];
    const repairs: TidyResult["repairs"] = [];
    for (const [path, from] of await takeDisks(session, [...rewrites.keys()])) {
      const rewrite = rewrites.get(path);
      if (rewrite && from?.equals(rewrite.bytes) && mayRelink(session, path, from)) {
        changes.push({ path, from, to: withText(from, () => rewrite.text) });
        repairs.push(...rewrite.repairs);
      } else session.report.warn("not-tidied", `${path} has just changed, so it was left. Run tmem tidy again.`, path);
    }
    const message = `Tidy ${count(changes.length, "note")}`;
    // An index may lose most of its lines, each for a note that is gone.
    const commit = await storeChanges(session, changes, {
      op: "tidy",
      message,
      together: true,
      byPerson: session.context.isPerson,
    });
    return { commit, repairs, warnings: shownWarnings(session) };
  });
}

/** Makes the repairs that are certain, and lists what needs judgement. */
export async function tidy(context: WorkspaceContext, options: TidyOptions): Promise<TidyResult> {
  const { dryRun = false, maxTokens = DEFAULT_TOKENS } = options;
  if (!Number.isSafeInteger(maxTokens) || maxTokens < 1)
    throw badUsage("The budget must be a whole number of tokens, from 1.", "For example: tmem tidy --max-tokens 8000");
  const { rewrites, ...judgement } = await withView(context, {}, async (view) => {
    const surveyed = await survey(view);
    const plans = await planRepairs(surveyed);
    const changed = plans.filter(({ repairs }) => repairs.length > 0);
    const rewrites = new Map(
      changed.map(({ note, text, repairs }) => [note.path, { bytes: note.bytes, text, repairs }]),
    );
    return { rewrites, ...listFindings(surveyed, dryRun ? plans : plans.map(renumbered), maxTokens) };
  });
  const planned = { commit: null, repairs: [...rewrites.values()].flatMap(({ repairs }) => repairs), warnings: [] };
  return escapeAll({
    dryRun,
    ...(dryRun || rewrites.size === 0 ? planned : await apply(context, rewrites)),
    ...judgement,
  });
}
