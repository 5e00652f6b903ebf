import { signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { InboxItem, ProposalList } from "../../core/types.generated.js";
import { ChangeCard, Diff } from "../parts/change-card.js";
import { Action } from "../parts/controls.js";
import { Byline, ChangeKind, nameOf } from "../parts/labels.js";
import { Note, Pending } from "../parts/states.js";
import { queryOf } from "../state/api.js";
import { change } from "../state/change.js";
import { decisions } from "../state/decisions.js";
import { overview } from "../state/live.js";
import { settle } from "../state/notices.js";
import { useReply } from "../state/use-reply.js";
import { entries as entryCount, nameOrCount } from "../state/wording.js";
import { Decline } from "./decline.js";

/** Only what is on the screen can be decided, so a long proposal is read a page at a time. */
const PAGE = 20;

/** By branch. An entry that was left out stays so through a look at another item, and when the rest is taken. */
const unticked = signal(new Map<string | undefined, Set<string>>());

export function Proposal({ item }: { item: InboxItem }) {
  const { branch, paths = [] } = item;
  // What is being read stays put when the proposer pushes again or another reviewer decides. It is read anew only
  // when this person asks, or has decided something.
  const [read, setRead] = useState({ commit: item.commit, times: 0 });
  const { commit } = read;
  const { sent, answered } = decisions.value;
  const opened = useRef(answered);
  const [limit, setLimit] = useState(PAGE);
  const [declining, setDeclining] = useState<string[] | null>(null);
  const url = `proposal${queryOf({ branch, at: commit, patch: "false" })}`;
  const { data, problem, isStale, isFresh } = useReply<ProposalList>(url, read.times + answered);
  const waiting = data?.proposals[0]?.entries;
  useLayoutEffect(() => void (data && read.times + answered > opened.current && settle()), [data]);
  const showNewest = (): void => setRead({ commit: item.commit, times: read.times + 1 });
  const isSpent = isFresh && waiting?.length === 0 && commit !== item.commit;
  useLayoutEffect(() => void (isSpent && showNewest()), [isSpent]);
  const named = new Set(paths);
  const isDecidedElsewhere = isFresh && sent === answered && waiting?.some(({ path }) => !named.has(path));
  const newer = (commit !== item.commit || isDecidedElsewhere) && (
    <Note tone="info">
      {commit !== item.commit ? (
        <>
          <bdi>{nameOf(item.by[0])}</bdi> has changed this proposal. You are deciding on the version below.
        </>
      ) : (
        "Some of this has been decided elsewhere."
      )}{" "}
      <button type="button" class="link" onClick={showNewest}>
        Show the newest
      </button>
    </Note>
  );
  if (!waiting || isStale) {
    return (
      <>
        {newer}
        <Pending problem={problem} />
      </>
    );
  }

  const shown = waiting.slice(0, limit);
  const leftOut = unticked.value.get(branch) ?? new Set();
  const only = shown.flatMap(({ path }) => (leftOut.has(path) ? [] : path));
  const toggle = (path: string): void => {
    const next = new Set(leftOut);
    if (!next.delete(path)) next.add(path);
    unticked.value = new Map(unticked.value).set(branch, next);
  };
  const decide = (action: string, chosen: string[], done: string, message?: string): Promise<boolean> =>
    change(
      `proposal/${action}`,
      { branch, commit, only: chosen, message },
      `${done} ${nameOrCount(chosen)}. Sync to tell the team.`,
      { undoes: chosen },
    );
  // With no tick left, what remains is what the person would not take. The dialog lists it first.
  const askToDecline = async (): Promise<void> => setDeclining(only.length > 0 ? only : shown.map(({ path }) => path));
  const vouches = overview.value?.requiresSignatures;
  return (
    <>
      {newer}
      <div class="scroll stack">
        <Byline actor={item.by[0]} />
        {shown.map(({ path, change: kind, author, agent, resolves }) => (
          <ChangeCard
            key={path}
            path={path}
            startsOpen
            lead={
              <input
                type="checkbox"
                aria-label={`Decide ${path}`}
                checked={!leftOut.has(path)}
                onChange={() => toggle(path)}
              />
            }
            beside={
              <>
                <ChangeKind kind={kind} />
                {resolves && <span class="badge warn">Ends a conflict</span>}
                {(author !== item.by[0]?.author || (agent ?? undefined) !== item.by[0]?.agent) && (
                  <span class="muted small aside">
                    <bdi>{author}</bdi>
                    {agent && <bdi> via {agent}</bdi>}
                  </span>
                )}
              </>
            }
          >
            <Diff url={`proposal/change${queryOf({ branch, at: commit, path })}`} path={path} />
          </ChangeCard>
        ))}
        {waiting.length > limit && (
          <button type="button" class="button more" onClick={() => setLimit(limit + PAGE)}>
            Show more
          </button>
        )}
      </div>
      <footer class="inline pane-foot">
        <span class="muted" role="status">
          {only.length} of {waiting.length} chosen{vouches && ". Taking signs them with your key."}
        </span>
        <div class="actions">
          <Action disabled={shown.length === 0} run={askToDecline}>
            Decline…
          </Action>
          <Action tone="primary" disabled={only.length === 0 || !isFresh} run={() => decide("take", only, "Took")}>
            {vouches ? "Vouch for and take" : "Take"} {entryCount(only.length)}
          </Action>
        </div>
      </footer>
      {declining && (
        <Decline
          paths={declining}
          author={nameOf(item.by[0])}
          decline={(reason) => decide("decline", declining, "Declined", reason)}
          onClose={() => setDeclining(null)}
        />
      )}
    </>
  );
}
