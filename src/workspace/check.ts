import type { CheckResult, Problem } from "../core/types.generated.js";
import type { WorkspaceContext } from "../engine/context.js";
import { describeRecord, incomingHolds, shownWarnings } from "../engine/report.js";
import { HOLD_REASONS } from "../guards/holds.js";
import { hiddenTextWarning } from "../guards/misreading.js";
import { outgrown } from "../guards/outgrown.js";
import { isConflict } from "../metadata/conflicts.js";
import { Note } from "../view/note.js";
import { withView } from "../view/view.js";

export interface CheckOptions {
  /** Fails on warnings too. */
  strict?: boolean;
  /** Also looks for dead links and other rot. */
  scan?: boolean;
  expectScope?: string;
}

export function check(context: WorkspaceContext, options: CheckOptions): Promise<CheckResult> {
  return withView(context, { expectScope: options.expectScope, hosted: false }, async (view) => {
    const { session, records } = view;
    const { files, report, guards } = session;
    const problems: Problem[] = records.map((record) => ({
      severity: "error",
      code: record.kind,
      message: describeRecord(session, record),
      path: record.path,
      conflict: record.id,
      ...(!isConflict(record) && { line: record.line }),
    }));
    for (const entry of [...files.problems, ...incomingHolds(session)]) {
      const { state, rule, reason, line } = entry;
      const path = guards.shown(entry.path);
      if (rule === "hidden-text" || rule === "conflict-markers") {
        const message = `${path} is kept off this disk: ${HOLD_REASONS[rule]}. To decide: tmem holds`;
        problems.push({ severity: "error", code: rule, message, path, line });
        continue;
      }
      const [severity, verdict] = state === "held" ? (["warning", "held"] as const) : (["error", "rejected"] as const);
      problems.push({
        severity,
        code: state,
        message: `${path} is ${verdict}: ${reason}. See: tmem status`,
        path,
        line,
      });
    }
    const { unreadWarnings } = await import("../model/fact/unread-fields.js");
    for (const entry of view.each()) {
      const { path } = entry;
      if (!(entry instanceof Note)) {
        const message = `${path} has conflict markers, so agents do not get it. Edit them out.`;
        if ("markersOn" in entry.cause)
          problems.push({ severity: "error", code: "conflict-markers", message, path, line: entry.cause.markersOn });
        continue;
      }
      if (entry.isPersonal) continue;
      const { bytes, text } = entry;
      const hidden = hiddenTextWarning(path, text);
      if (hidden) problems.push({ severity: "warning", ...hidden });
      for (const { code, message } of unreadWarnings(path, text)) report.warn(code, message, path);
      const tooLong = outgrown(path, bytes);
      if (tooLong) report.warn("outgrown", tooLong, path);
      const secret = guards.sharedSecretWarning(path, bytes);
      if (secret) report.warn("shared-secret", secret, path);
    }
    const { contradictionProblems } = await import("../features/contradictions/contradictions.js");
    for (const problem of await contradictionProblems(session)) problems.push(problem);
    const rot = options.scan ? await (await import("../features/rot/rot.js")).rotProblems(view) : [];
    for (const problem of rot) problems.push(problem);
    for (const warning of shownWarnings(session)) problems.push({ severity: "warning", ...warning });
    const ok = problems.every(({ severity }) => severity === "warning" && !options.strict);
    return { ok, head: session.saved.head, problems };
  });
}
