import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { SearchResult } from "../../core/types.generated.js";
import { SearchField } from "../parts/controls.js";
import { PathName } from "../parts/labels.js";
import { Found } from "../parts/marked.js";
import { Pending } from "../parts/states.js";
import { queryOf } from "../state/api.js";
import { tick } from "../state/live.js";
import { go, href, route } from "../state/route.js";
import { useReply } from "../state/use-reply.js";
import { entries } from "../state/wording.js";

const PAGE = 50;

function Matches({ query, isChosen, onOpened }: { query: string; isChosen: boolean; onOpened(): void }) {
  const [limit, setLimit] = useState(PAGE);
  useLayoutEffect(() => setLimit(PAGE), [query]);
  const { data, problem, isStale } = useReply<SearchResult>(`search${queryOf({ q: query, limit })}`, tick.value);
  const linkTo = ({ path, line }: SearchResult["matches"][number]): string =>
    href("entries", path, { q: query, line: line?.toString() });
  // Enter may come before the matches do.
  useLayoutEffect(() => {
    if (!isChosen || isStale) return;
    if (data?.matches[0]) go(linkTo(data.matches[0]));
    onOpened();
  }, [isChosen, isStale]);
  if (!data) return <Pending problem={problem} />;
  const { total, matches } = data;
  const more = (): void => setLimit(matches.length + PAGE);
  return (
    <div class="scroll" aria-busy={isStale}>
      <p class="muted small list-note" role="status">
        {total === 0 ? "No entry has all of those words. Try fewer." : entries(total)}
      </p>
      <ul class="items">
        {matches.map((match, index) => (
          <li key={match.path}>
            <a
              href={linkTo(match)}
              aria-current={match.path === route.value.item}
              onFocus={index === matches.length - 1 && total > matches.length ? more : undefined}
            >
              <PathName path={match.path} />
              {match.excerpt && (
                <span class="muted small clamp">
                  <Found text={match.excerpt} query={query} />
                </span>
              )}
            </a>
          </li>
        ))}
      </ul>
      {total > matches.length && (
        <button type="button" class="button more" onClick={more}>
          Show more
        </button>
      )}
    </div>
  );
}

interface SearchProps {
  field: RefObject<HTMLInputElement | null>;
  beside: ComponentChildren;
  /** Shown while there is nothing to search for. */
  children: ComponentChildren;
}

export function SearchPanel({ field, beside, children }: SearchProps) {
  const { q } = route.value.query;
  const [typed, setTyped] = useState(q ?? "");
  const [isChosen, setChosen] = useState(false);
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => void (q && setTyped(q)), [q]);
  const query = typed.trim();
  const onKeyDown = (event: KeyboardEvent): void => {
    const stops = [...(panel.current?.querySelectorAll<HTMLElement>("input, .items a") ?? [])];
    const [at, step] = [stops.indexOf(event.target as HTMLElement), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (at === 0 && event.key === "Enter" && query) setChosen(true);
    if (at < 0 || !step) return;
    event.preventDefault();
    stops[at + step]?.focus();
  };
  return (
    <nav class="side" aria-label="Entries" ref={panel} onKeyDown={onKeyDown}>
      <div class="side-head">
        <SearchField label="Search entries" placeholder="Search" field={field} value={typed} onInput={setTyped} />
        {beside}
      </div>
      {query ? <Matches query={query} isChosen={isChosen} onOpened={() => setChosen(false)} /> : children}
    </nav>
  );
}
