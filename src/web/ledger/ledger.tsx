import { useEffect, useRef, useState } from "preact/hooks";
import { STATES } from "../parts/labels.js";
import { Empty, Failure, Loading } from "../parts/states.js";
import { queryOf } from "../state/api.js";
import { useKeys } from "../state/keys.js";
import { useRemembered, useScrollMemory } from "../state/remembered.js";
import { go, href, route } from "../state/route.js";
import { useReply } from "../state/use-reply.js";
import { Commit, type ListedCommit } from "./commit.js";

const PAGE = 50;
const TYPING_MS = 250;
const MOST_ENTRIES = 30;
const days = new Intl.DateTimeFormat("en", { dateStyle: "full" });

function dayOf(time: string): string {
  if (Number.isNaN(Date.parse(time))) return "Unknown date";
  const day = days.format(new Date(time));
  const isDaysAgo = (ago: number): boolean => day === days.format(new Date().setDate(new Date().getDate() - ago));
  return isDaysAgo(0) ? "Today" : isDaysAgo(1) ? "Yesterday" : day;
}

/** Runs of one day. Clocks differ, so a day can come twice. A run's key outlasts new commits, and so does its open dialog. */
function byDay(commits: ListedCommit[]): { key: string; day: string; commits: ListedCommit[] }[] {
  const runs: ReturnType<typeof byDay> = [];
  for (const commit of commits) {
    const day = dayOf(commit.time);
    if (runs.at(-1)?.day !== day)
      runs.push({ key: `${day} ${runs.filter((run) => run.day === day).length}`, day, commits: [] });
    runs.at(-1)?.commits.push(commit);
  }
  return runs;
}

function setFilter(name: string, value: string): void {
  go(href("ledger", "", { ...route.value.query, [name]: value }), { replace: true });
}

function Filter({ name, label, any, known }: { name: string; label: string; any: string; known: (string | null)[] }) {
  return (
    <label class="field">
      {label}
      <input
        list={`known-${name}`}
        placeholder={any}
        value={route.value.query[name] ?? ""}
        onInput={(event) => setFilter(name, event.currentTarget.value)}
      />
      <datalist id={`known-${name}`}>
        {[...new Set(known)].slice(0, 100).map((value) => value && <option key={value} value={value} />)}
      </datalist>
    </label>
  );
}

export function Ledger({ head }: { head: string }) {
  const { author, agent, path, state } = route.value.query;
  const filters = { author, agent, path, state };
  const [limit, setLimit] = useRemembered(`limit${queryOf(filters)}`, PAGE);
  const query = queryOf({ ...filters, limit: limit + 1, maxEntries: MOST_ENTRIES });
  // A filter that matches little walks the whole history, so it waits for the typing to rest.
  const [asked, setAsked] = useState(query);
  useEffect(() => {
    const timer = setTimeout(setAsked, TYPING_MS, query);
    return () => clearTimeout(timer);
  }, [query]);
  const { data, problem, isStale } = useReply<{ commits: ListedCommit[] }>(`log${asked}`, head);
  const isWaiting = isStale || asked !== query;
  const commits = data?.commits ?? [];
  const isFiltered = queryOf(filters) !== "";
  const unfiltered = useRef(commits);
  if (!isWaiting && (!isFiltered || unfiltered.current.length === 0)) unfiltered.current = commits;
  const seen = unfiltered.current;

  const page = useRef<HTMLDivElement>(null);
  useScrollMemory(page, Boolean(data));
  const step = (by: number) => (): void => {
    const rows = [...(page.current?.querySelectorAll<HTMLElement>(".summary") ?? [])];
    rows[rows.findIndex((row) => row.parentElement?.contains(document.activeElement)) + by]?.focus();
  };
  useKeys({ j: step(1), k: step(-1), "/": () => page.current?.querySelector("input")?.select() });

  return (
    <div class="scroll" ref={page}>
      <div class="ledger">
        <search class="filters" aria-label="Filters">
          <Filter name="author" label="Person" any="Anyone" known={seen.map((commit) => commit.author.name)} />
          <Filter name="agent" label="Agent" any="Any or none" known={seen.map((commit) => commit.agent)} />
          <Filter
            name="path"
            label="Entry or folder"
            any="All entries"
            known={seen.flatMap(({ entries }) => entries.map((entry) => entry.path))}
          />
          <label class="field">
            State
            <select value={state ?? ""} onChange={(event) => setFilter("state", event.currentTarget.value)}>
              <option value="">Any state</option>
              {Object.entries(STATES).map(
                ([value, [label]]) =>
                  !["contradiction", "held", "proposal"].includes(value) && (
                    <option key={value} value={value}>
                      {label}
                    </option>
                  ),
              )}
            </select>
          </label>
        </search>
        {problem && <Failure problem={problem} />}
        {isWaiting && !problem && commits.length === 0 && <Loading />}
        {data && !isWaiting && commits.length === 0 && (
          <Empty icon="clock" title="No change matches">
            <p>An agent needs its whole name, and an entry its whole path.</p>
            <a class="button" href={href("ledger")}>
              Clear the filters
            </a>
          </Empty>
        )}
        <div aria-busy={isWaiting}>
          {byDay(commits.slice(0, limit)).map(({ key, day, commits: run }) => (
            <section key={key}>
              <h2 class="day">{day}</h2>
              <ol class="timeline">
                {run.map((commit) => (
                  <Commit key={commit.id} commit={commit} />
                ))}
              </ol>
            </section>
          ))}
        </div>
        {commits.length > limit && (
          <button type="button" class="button more" onClick={() => setLimit(limit + PAGE)}>
            Show older changes
          </button>
        )}
      </div>
    </div>
  );
}
