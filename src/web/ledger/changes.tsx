// What did the agents learn this week?
import { useRef } from "preact/hooks";
import type { EntryDiff, Diff as NetChanges } from "../../core/types.generated.js";
import { ChangeCard, Diff } from "../parts/change-card.js";
import { Byline, ChangeKind, sentence } from "../parts/labels.js";
import { Empty, Pending } from "../parts/states.js";
import { queryOf } from "../state/api.js";
import { useRemembered, useScrollMemory } from "../state/remembered.js";
import { go, href, route } from "../state/route.js";
import { useReply } from "../state/use-reply.js";
import { entries as entryCount, isFact } from "../state/wording.js";

const PERIODS = { "1 day": "24 hours", "7 days": "7 days", "30 days": "30 days" };
const [PAGE, OPEN_DIFFS] = [50, 8];
const WORDS = { added: "new", modified: "edited", retired: "retired", deleted: "deleted" };
const ANY_AGENT = "agents";

function lastEdit({ by = [] }: EntryDiff): number {
  return Math.max(0, ...by.map(({ time }) => Date.parse(time) || 0));
}

/** The filters that an entry passes. */
function writersOf({ by = [] }: EntryDiff): string[] {
  return by.flatMap(({ author, agent }) => [`person:${author}`, ...(agent ? [ANY_AGENT, `agent:${agent}`] : [])]);
}

const kindOf = ({ change, retired }: EntryDiff): string | undefined => (retired ? "retired" : change);

function summaryOf(entries: EntryDiff[]): string {
  const parts = Object.entries(WORDS).flatMap(([kind, word]) => {
    const { length } = entries.filter((entry) => kindOf(entry) === kind);
    return length > 0 ? `${length} ${word}` : [];
  });
  return `${entryCount(entries.length)}: ${parts.join(", ")}`;
}

interface NetChangeProps {
  entry: EntryDiff;
  all: EntryDiff[];
  since: string;
  head: string;
  startsOpen: boolean;
}

/** A successor is named by its id, so one that is among the changes is quoted instead. */
function whyOf(retired: string, all: EntryDiff[]): string {
  return retired.replace(/^superseded by (\w+)(?=:|$)/, (whole, id) => {
    const subject = all.find(({ path }) => path.endsWith(`/${id}.md`))?.subject;
    return subject ? `superseded by “${subject}”` : whole;
  });
}

function NetChange({ entry, all, since, head, startsOpen }: NetChangeProps) {
  const { path, change, retired, subject, by = [] } = entry;
  const beside = (
    <>
      <ChangeKind kind={kindOf(entry)} />
      <div class="actions">
        {change !== "deleted" && (
          <a class="button small" href={href("entries", path)}>
            Open
          </a>
        )}
        <a class="button small" href={href("ledger", "", { path })}>
          History
        </a>
      </div>
      <div class="writers">
        {by.map((actor) => (
          <Byline key={`${actor.author} ${actor.agent}`} actor={actor} />
        ))}
      </div>
    </>
  );
  return (
    <ChangeCard path={path} title={subject} startsOpen={startsOpen} beside={beside}>
      {retired && (
        <p class="padded muted">
          <bdi>{sentence(whyOf(retired, all))}</bdi> Agents no longer get it.
        </p>
      )}
      {!(retired && isFact(path)) && (
        <Diff
          url={`diff/change${queryOf({ since, path })}`}
          path={path}
          version={head}
          isBrief={change === "added" && isFact(path)}
        />
      )}
    </ChangeCard>
  );
}

export function Changes({ head }: { head: string }) {
  const { since = "7 days", by = "" } = route.value.query;
  const [limit, setLimit] = useRemembered("limit", PAGE);
  const { data, problem, isStale } = useReply<NetChanges>(`diff${queryOf({ since, patch: "false" })}`, head);
  const box = useRef<HTMLDivElement>(null);
  useScrollMemory(box, Boolean(data));
  const all = data?.entries ?? [];
  const entries = all.filter((entry) => !by || writersOf(entry).includes(by)).sort((a, b) => lastEdit(b) - lastEdit(a));
  const writers = [...new Set([...all.flatMap(writersOf), by])].sort();
  const set = (query: object): void => go(href("changes", "", { since, by, ...query }), { replace: true });
  const group = (label: string, prefix: string) => (
    <optgroup label={label}>
      {writers.map(
        (one) =>
          one.startsWith(prefix) && (
            <option key={one} value={one}>
              {one.slice(prefix.length)}
            </option>
          ),
      )}
    </optgroup>
  );
  return (
    <div class="scroll" ref={box}>
      <div class="ledger changes">
        <header class="inline">
          <div class="titles">
            <h2>What the team and its agents learned</h2>
            <p class="muted small" role="status">
              {entries.length > 0 ? summaryOf(entries) : "The net change to each entry"}
            </p>
          </div>
          <select aria-label="Written by" value={by} onChange={(event) => set({ by: event.currentTarget.value })}>
            <option value="">Everyone</option>
            <option value={ANY_AGENT}>Any agent</option>
            {group("Agents", "agent:")}
            {group("People", "person:")}
          </select>
          <div class="segmented">
            {Object.entries(PERIODS).map(([period, label]) => (
              <button key={period} type="button" aria-pressed={since === period} onClick={() => set({ since: period })}>
                {label}
              </button>
            ))}
          </div>
        </header>
        {!data || isStale ? (
          <Pending problem={problem} />
        ) : entries.length === 0 ? (
          <Empty icon="clock" title="Nothing changed in that time">
            <p>Edits count once they are committed here. Sync to take in the team’s.</p>
          </Empty>
        ) : (
          entries
            .slice(0, limit)
            .map((entry, index) => (
              <NetChange
                key={entry.path}
                entry={entry}
                all={all}
                since={since}
                head={head}
                startsOpen={index < OPEN_DIFFS}
              />
            ))
        )}
        {entries.length > limit && (
          <button type="button" class="button more" onClick={() => setLimit(limit + PAGE)}>
            Show more
          </button>
        )}
      </div>
    </div>
  );
}
