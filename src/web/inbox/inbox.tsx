import { signal } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import type { InboxItem, Overview } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { Back, SearchField } from "../parts/controls.js";
import { Ago, sentence } from "../parts/labels.js";
import { Empty, Note, WarningNotes } from "../parts/states.js";
import { useKeys } from "../state/keys.js";
import { inPageWords } from "../state/next-step.js";
import { go, href, route } from "../state/route.js";
import { Conflict } from "./conflict.js";
import { Contradiction } from "./contradiction.js";
import { Proposal } from "./proposal.js";
import { matching, Row, Title, whyOf } from "./rows.js";
import { useSelection } from "./selection.js";
import { Hold, Incoming, Rejection } from "./stopped.js";

const PAGE = 100;

/** It outlasts a look at a note or its history. */
const filter = signal("");

function Detail({ item }: { item: InboxItem }) {
  const Body = item.incoming
    ? Incoming
    : ({ "both-changed": Conflict, contradiction: Contradiction, held: Hold, proposal: Proposal }[item.kind] ??
      Rejection);
  return (
    <section class="pane sunken">
      <header class="inline pane-head">
        <Back to="inbox" />
        <div class="titles">
          <h2>
            <Title item={item} />
          </h2>
          <p class="muted small">{sentence(whyOf(item))}</p>
        </div>
        {(item.paths?.length ?? 1) === 1 && (
          <div class="actions">
            <a class="button" href={href("ledger", "", { path: item.path })}>
              History
            </a>
          </div>
        )}
      </header>
      <Body item={item} />
    </section>
  );
}

/** What is worth knowing, and needs no decision here. */
function Standing({ overview: { warnings, proposed, declined = [], exchange } }: { overview: Overview }) {
  const failure = exchange?.failure;
  return (
    <div class="notes warnings">
      {failure && (
        <Note tone="warn">
          <strong>
            The last {failure.direction === "push" ? "sync" : "fetch"} failed <Ago time={failure.time} />.
          </strong>{" "}
          {failure.message} {inPageWords(failure.hint)}
        </Note>
      )}
      {proposed && (
        <Note tone="info">{count(proposed, "entry of yours waits", "entries of yours wait")} for a reviewer.</Note>
      )}
      {declined.slice(0, PAGE).map(({ path, by, reason }) => (
        <Note key={path} tone="warn">
          <bdi>{by}</bdi> declined <a href={href("entries", path)}>{path}</a>
          {reason ? <bdi>: {sentence(reason)}</bdi> : "."} It stays in your folder.
        </Note>
      ))}
      <WarningNotes warnings={warnings.filter(({ code }) => code !== "proposal-declined")} />
    </div>
  );
}

function Gone({ next }: { next: InboxItem }) {
  return (
    <section class="pane sunken">
      <Empty icon="clock" title="This no longer waits here">
        <p>It has been decided, changed or withdrawn.</p>
        <button type="button" class="button" onClick={() => go(href("inbox", next.key), { replace: true })}>
          Show the next item
        </button>
      </Empty>
    </section>
  );
}

export function Inbox({ overview }: { overview: Overview }) {
  const { inbox } = overview;
  const listed = matching(inbox, filter.value);
  const { item, next } = useSelection(inbox, listed);
  const at = item ? listed.indexOf(item) : -1;
  const [limit, setLimit] = useState(PAGE);
  const shown = Math.max(limit, Math.ceil((at + 1) / PAGE) * PAGE);
  const field = useRef<HTMLInputElement>(null);
  const open = (one?: InboxItem): void => one && go(href("inbox", one.key));
  useKeys({
    j: () => open(item ? listed[at + 1] : next),
    k: () => open(item ? listed[at - 1] : next),
    "/": () => field.current?.select(),
  });
  const onKeyDown = ({ key, target }: KeyboardEvent): void => {
    if (key !== "Enter" || target !== field.current) return;
    field.current?.blur();
    open(listed[0]);
  };
  if (!next) {
    return (
      <Empty icon="done" title="Nothing needs you">
        <p>Proposals, conflicts, contradictions, rejections and held changes show up here.</p>
        <a class="button" href={href("changes")}>
          See what changed this week
        </a>
        <Standing overview={overview} />
      </Empty>
    );
  }
  return (
    <div class={`split ${route.value.item ? "has-item" : ""}`}>
      <nav class="side" aria-label="Inbox" onKeyDown={onKeyDown}>
        <div class="side-head">
          <SearchField
            label="Filter the inbox"
            placeholder="Filter"
            field={field}
            value={filter.value}
            onInput={(typed) => {
              filter.value = typed;
            }}
          />
        </div>
        <div class="scroll">
          {filter.value.trim() && (
            <p class="muted small list-note" role="status">
              {listed.length} of {count(inbox.length, "item")}
            </p>
          )}
          <ul class="items">
            {listed.slice(0, shown).map((one) => (
              <Row key={one.key} item={one} isOpen={one === item} />
            ))}
          </ul>
          {listed.length > shown && (
            <button type="button" class="button more" onClick={() => setLimit(shown + PAGE)}>
              Show more
            </button>
          )}
          <Standing overview={overview} />
        </div>
      </nav>
      {item ? <Detail key={item.key} item={item} /> : <Gone next={next} />}
    </div>
  );
}
