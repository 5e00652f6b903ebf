import type { ComponentChildren } from "preact";
import type { Warning } from "../../core/types.generated.js";
import type { Problem } from "../state/api.js";
import { inPageWords } from "../state/next-step.js";
import { Icon, type IconName } from "./icon.js";

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <p class="muted loading" role="status">
      Loading…
    </p>
  );
}

export function Note({ tone, children }: { tone: "info" | "warn" | "danger"; children: ComponentChildren }) {
  return (
    <div class={`note ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon name="alert" />
      <div>{children}</div>
    </div>
  );
}

const MOST_WARNINGS = 5;

export function WarningNotes({ warnings }: { warnings: Warning[] }) {
  const more = warnings.length - MOST_WARNINGS;
  return (
    <>
      {warnings.slice(0, MOST_WARNINGS).map((warning) => (
        <Note key={warning.message} tone={warning.code === "proposal-taken" ? "info" : "warn"}>
          {inPageWords(warning.message)}
        </Note>
      ))}
      {more > 0 && <p class="muted small list-note">And {more} more. To see them all, run tmem status.</p>}
    </>
  );
}

export function ProblemNote({ problem }: { problem: Problem }) {
  return (
    <Note tone="danger">
      <strong>{problem.message}</strong> {problem.hint}
    </Note>
  );
}

/** What stands in for a reply that has not come. */
export function Pending({ problem, children }: { problem?: Problem | null; children?: ComponentChildren }) {
  return problem ? <Failure problem={problem}>{children}</Failure> : <Loading />;
}

export function Failure({ problem, children }: { problem: Problem; children?: ComponentChildren }) {
  return (
    <Empty icon="alert" title={problem.message}>
      <p>{problem.hint}</p>
      {children}
    </Empty>
  );
}
