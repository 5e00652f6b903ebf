// Which item is open. Nothing that arrives or leaves may put another item's buttons under the pointer.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { InboxItem } from "../../core/types.generated.js";
import { decisions, openItem } from "../state/decisions.js";
import { settle } from "../state/notices.js";
import { go, href, route } from "../state/route.js";

interface Shown {
  item: InboxItem;
  /** The list that it was in. */
  listed: InboxItem[];
  answered: number;
}

interface Selection {
  /** Absent when the item has left without a decision here. */
  item?: InboxItem;
  /** What to offer in its place. */
  next?: InboxItem;
}

/** These only tell what to do elsewhere, so their leaving is the person's doing too. */
function hasNoDecision({ incoming, kind, conflict }: InboxItem): boolean {
  return incoming === true || (kind.startsWith("rejected-") && !conflict);
}

function successorOf({ item, listed: earlier }: Shown, listed: InboxItem[]): InboxItem | undefined {
  const now = new Map(listed.map((one) => [one.key, one]));
  const at = earlier.indexOf(item);
  const near = [...earlier.slice(at + 1), ...earlier.slice(0, Math.max(at, 0)).reverse()];
  // An item that was only announced gets its real key when it arrives.
  const arrived = item.incoming && listed.find(({ kind, path }) => kind === item.kind && path === item.path);
  return arrived || now.get(near.find(({ key }) => now.has(key))?.key ?? "");
}

/** `listed` are the items that pass the filter. */
export function useSelection(inbox: InboxItem[], listed: InboxItem[]): Selection {
  const { item: named, memory } = route.value;
  const { sent, answered } = decisions.value;
  const last = useRef<Shown | null>(null);
  const first = listed[0] ?? inbox[0];
  const key = named || (memory.get("item") as string | undefined) || first?.key;
  const found = inbox.find((one) => one.key === key);
  const left = !found && last.current?.item.key === key ? last.current : null;
  const next = (left && successorOf(left, listed)) ?? first;
  const movesOn = left !== null && (sent > left.answered || hasNoDecision(left.item) || !next);
  const item = movesOn ? next : found;
  if (item || movesOn) last.current = item ? { item, listed, answered } : null;
  // A decision about something else, made later, must not move on from an item that has left by itself.
  else if (left) left.answered = Number.POSITIVE_INFINITY;
  if (item || !first) memory.set("item", item?.key);

  const drawnAt = useRef<unknown>(null);
  useLayoutEffect(() => {
    openItem.value = item?.key;
    if (item && drawnAt.current === memory) settle();
    // Otherwise the old key would win again, should its item come back.
    if (movesOn && named) go(href("inbox", item?.key), { replace: true });
    return () => {
      openItem.value = undefined;
    };
  }, [item?.key]);
  useLayoutEffect(() => {
    drawnAt.current = memory;
  });
  return { item, next };
}
