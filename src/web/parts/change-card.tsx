import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { EntryChange } from "../../core/types.generated.js";
import { findFrontmatter } from "../../markdown/frontmatter.js";
import { DiffView } from "../editor/views.js";
import { useRemembered } from "../state/remembered.js";
import { useReply } from "../state/use-reply.js";
import { Icon } from "./icon.js";
import { PathName } from "./labels.js";
import { Loading, ProblemNote } from "./states.js";

export function Texts({ change, path }: { change: EntryChange; path: string }) {
  if (change.withheld) return <p class="padded muted">Not shown: {change.withheld}.</p>;
  if (change.before === change.after) return <p class="padded muted">The text stayed as it was.</p>;
  return <DiffView before={change.before ?? ""} after={change.after ?? ""} label={`Changes to ${path}`} />;
}

interface DiffProps {
  /** Answers with an entry before and after. */
  url: string;
  path: string;
  version?: unknown;
  /** Shows only what the entry now says, without its header. */
  isBrief?: boolean;
}

export function Diff({ url, path, version, isBrief }: DiffProps) {
  const { data, problem, isStale } = useReply<EntryChange>(url, version);
  if (isStale) return <Loading />;
  if (problem) return <ProblemNote problem={problem} />;
  if (isBrief && data?.after)
    return <Texts change={{ ...data, after: findFrontmatter(data.after).body }} path={path} />;
  return data ? <Texts change={data} path={path} /> : <Loading />;
}

interface ChangeCardProps {
  path: string;
  /** Stands for a path that tells a person nothing. */
  title?: string;
  /** Tells it from other cards of the same entry. */
  within?: string;
  startsOpen: boolean;
  /** What stands before and after the name. */
  lead?: ComponentChildren;
  beside: ComponentChildren;
  children: ComponentChildren;
}

/** One entry's change, which is loaded when the card is opened. */
export function ChangeCard({ path, title, within = "", startsOpen, lead, beside, children }: ChangeCardProps) {
  // A card that new ones push down the list stays as it was.
  const [isOpen, setOpen] = useRemembered(`open ${within} ${path}`, useRef(startsOpen).current);
  return (
    <section class="card change" aria-label={path}>
      <header>
        {lead}
        <button type="button" class="inline disclosure" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name="right" />
          {title ? <bdi class="path clamp">{title}</bdi> : <PathName path={path} />}
        </button>
        {beside}
      </header>
      {isOpen && children}
    </section>
  );
}
