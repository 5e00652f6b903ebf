import { REJECTIONS } from "../../core/rejections.js";
import type { Actor } from "../../core/types.generated.js";

/** Each entry state in a person's words, with its colour. */
export const STATES: Record<string, [label: string, tone: string]> = {
  "both-changed": ["Conflict", "warn"],
  contradiction: ["Contradiction", "violet"],
  resolved: ["Resolved", "good"],
  "clean-apply": ["Merged", "info"],
  "local-only": ["Edited", "plain"],
  "remote-only": ["Edited with git", "plain"],
  proposal: ["Proposal", "good"],
  declined: ["Declined", "warn"],
  held: ["Held", "info"],
  ...Object.fromEntries(
    Object.entries(REJECTIONS).map(([state, { label }]) => [state, [`Rejected: ${label}`, "danger"]]),
  ),
};

export function Badge({ state }: { state: string }) {
  const [label, tone] = STATES[state] ?? [state, "plain"];
  return <span class={`badge ${tone}`}>{label}</span>;
}

const KINDS: Record<string, [label: string, tone: string]> = {
  added: ["New", "good"],
  modified: ["Edited", "plain"],
  retired: ["Retired", "warn"],
  deleted: ["Deleted", "danger"],
};

export function ChangeKind({ kind = "" }: { kind?: string }) {
  const [label, tone] = KINDS[kind] ?? [];
  return label ? <span class={`badge ${tone}`}>{label}</span> : null;
}

export function nameOf(actor: Actor | undefined): string {
  return actor?.author || "Someone";
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.!?]$/.test(text) ? "" : "."}`;
}

const UNITS = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;
const relative = new Intl.RelativeTimeFormat("en");

export function Ago({ time }: { time: string }) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {unit ? relative.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now"}
    </time>
  );
}

export function Avatar({ name, tone = "plain" }: { name: string; tone?: string }) {
  return (
    <span class={`avatar ${tone}`} aria-hidden="true">
      {/[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase() ?? "?"}
    </span>
  );
}

export function Byline({ actor, tone }: { actor: Actor | undefined; tone?: string }) {
  return (
    <span class="inline byline">
      <Avatar name={nameOf(actor)} tone={tone} />
      <bdi class="name">{nameOf(actor)}</bdi>
      <span class="muted">
        {actor?.agent && (
          <>
            via <bdi>{actor.agent}</bdi>
            {actor.time && " · "}
          </>
        )}
        {actor?.time && <Ago time={actor.time} />}
      </span>
    </span>
  );
}

export function PathName({ path }: { path: string }) {
  const cut = path.lastIndexOf("/") + 1;
  return (
    <bdi class="path" dir="ltr">
      <span class="muted">{path.slice(0, cut)}</span>
      <span>
        {path
          .slice(cut)
          .split(/(?<=_)/)
          .flatMap((part, index) => (index > 0 ? [<wbr key={index} />, part] : part))}
      </span>
    </bdi>
  );
}

/** All of them, since an action is about to change each. */
export function PathList({ paths, label }: { paths: string[]; label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <ul class="affected" tabIndex={0} aria-label={label}>
      {paths.map((path) => (
        <li key={path}>
          <PathName path={path} />
        </li>
      ))}
    </ul>
  );
}
