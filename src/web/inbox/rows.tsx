// How an item is named, in the list and above its pane.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Actor, InboxItem } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { Ago, Badge, nameOf, PathName, STATES } from "../parts/labels.js";
import { href } from "../state/route.js";
import { HOLDS, isFact } from "../state/wording.js";

const MOST_NAMES = 3;

export function Title({ item: { kind, subject, path, paths = [], by } }: { item: InboxItem }) {
  if (kind === "proposal") return <bdi class="path">{nameOf(by[0])}’s proposal</bdi>;
  if (subject) return <bdi class="path clamp">{subject}</bdi>;
  if (paths.length > 1) return <span class="path">{count(paths.length, "entry", "entries")}</span>;
  return <PathName path={path} />;
}

export function whyOf({ rule = "", reason }: InboxItem): string {
  return HOLDS[rule]?.[0] ?? reason;
}

/** The entries that the title does not name. A fact's file is named by its id, which tells a person nothing. */
function placesOf({ kind, subject, path, paths = [path] }: InboxItem): string {
  if (kind !== "proposal" && !subject && paths.length === 1) return "";
  const names = paths.filter((one) => !isFact(one)).slice(0, MOST_NAMES);
  return (
    names.join(", ") +
    (names.length > 0 && paths.length > names.length ? ` and ${paths.length - names.length} more` : "")
  );
}

function writersOf({ kind, by }: InboxItem): string {
  const whoOf = (actor: Actor): string =>
    nameOf(actor) + (kind === "proposal" && actor.agent ? ` via ${actor.agent}` : "");
  return [...new Set(by.map(whoOf))].join(" and ");
}

/** The items that hold every word: in what their row shows, or in the name of an entry or an agent. */
export function matching(items: InboxItem[], filter: string): InboxItem[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return items.filter((item) => {
    const { kind, subject, path, paths = [], by } = item;
    const names = by.flatMap(({ author, agent }) => [author, agent]);
    const text = [STATES[kind]?.[0], subject, whyOf(item), ...names, path, ...paths].join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function Row({ item, isOpen }: { item: InboxItem; isOpen: boolean }) {
  const [time] = item.by.flatMap((actor) => actor.time ?? []).sort((a, b) => Date.parse(b) - Date.parse(a));
  const row = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => void (isOpen && row.current?.scrollIntoView({ block: "nearest" })), [isOpen]);
  const places = placesOf(item);
  return (
    <li ref={row}>
      <a href={href("inbox", item.key)} aria-current={isOpen}>
        <span class="row">
          <Badge state={item.kind} />
          <span class="muted small">{time && <Ago time={time} />}</span>
        </span>
        <Title item={item} />
        {places && <bdi class="small clamp">{places}</bdi>}
        <span class="muted small clamp">
          <bdi>{writersOf(item)}</bdi>: {whyOf(item)}
        </span>
      </a>
    </li>
  );
}
