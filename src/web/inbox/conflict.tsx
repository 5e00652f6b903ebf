import { useRef, useState } from "preact/hooks";
import type { ConflictHunks, DisputedHunk, EntryList, Hunk, InboxItem } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { readLines, withoutMarker } from "../../markdown/blocks.js";
import { splitLines, withoutBom } from "../../markdown/lines.js";
import { DiffView } from "../editor/views.js";
import { Action } from "../parts/controls.js";
import { PathList } from "../parts/labels.js";
import { Markdown } from "../parts/markdown.js";
import { Failure, Loading, Note } from "../parts/states.js";
import { change, syncKeepingUndo } from "../state/change.js";
import { readDraft, writeDraft } from "../state/drafts.js";
import { useKeys } from "../state/keys.js";
import { overview, tick } from "../state/live.js";
import { href } from "../state/route.js";
import { useReply } from "../state/use-reply.js";
import { type Choice, choiceOf, type Decisions, disputesOf, editable, resultOf, sidesOf } from "./decisions.js";
import { HunkCard } from "./hunk.js";

function placeOf(hunks: Hunk[], hunk: DisputedHunk): string {
  const texts = hunks.map((one) => (one.kind === "agreed" ? one.text : (one.ours ?? "")));
  const above = splitLines(texts.slice(0, hunks.indexOf(hunk)).join("")).length;
  // The whole text is read, since only its end tells a header from a heading.
  const heading = readLines(withoutBom(texts.join("")))
    .slice(0, above)
    .findLast(({ kind }) => kind === "heading");
  return `Line ${hunk.line}${heading ? ` · ${withoutMarker(heading.text).trim()}` : ""}`;
}

/** What the side without a text did. */
function absenceOf({ renamedTo, inTheWay: [first, ...others] = [] }: ConflictHunks): string {
  if (renamedTo) return `Renamed it to ${renamedTo}`;
  if (!first) return "Deleted the entry";
  return `Has ${first}${others.length > 0 ? ` and ${count(others.length, "other")}` : ""} in its place`;
}

function Rendered({ text, path }: { text: string; path: string }) {
  const { data } = useReply<EntryList>("entries");
  return <Markdown text={text} path={path} notes={data?.entries} />;
}

function Preview({
  path,
  before,
  result,
  open,
  without,
  beside,
}: {
  path: string;
  before: string;
  result: string | null;
  open: number;
  /** What it means when there is no result. */
  without: string;
  /** A renamed copy, which stays whatever is chosen. */
  beside?: string;
}) {
  const [isRendered, setRendered] = useState(false);
  return (
    <section class="card" aria-label="Result">
      <header>
        <h3>Result</h3>
        <span class="muted small truncate where">
          {open > 0
            ? "Undecided hunks show the base"
            : beside
              ? `${beside} stays too`
              : "Edits that did not collide are all kept"}
        </span>
        <div class="segmented">
          <button type="button" aria-pressed={!isRendered} onClick={() => setRendered(false)}>
            Changes
          </button>
          <button type="button" aria-pressed={isRendered} onClick={() => setRendered(true)}>
            Rendered
          </button>
        </div>
      </header>
      {result === null ? (
        <p class="padded muted">{without} The text stays in the ledger.</p>
      ) : result === "" && before === "" ? (
        <p class="padded muted">There is no text yet.</p>
      ) : isRendered ? (
        <div class="padded">
          <Rendered text={result} path={path} />
        </div>
      ) : (
        <DiffView before={before} after={result} label="The resolved text" />
      )}
    </section>
  );
}

function Resolver({ conflict, item }: { conflict: ConflictHunks; item: InboxItem }) {
  const { id, path, hunks, whole, revision, renamedTo, inTheWay = [] } = conflict;
  const [decisions, setDecisions] = useState(() => readDraft<Decisions>("conflict", id) ?? {});
  const [current, setCurrent] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const disputes = disputesOf(hunks, decisions);
  const open = disputes.filter((dispute) => !choiceOf(dispute)).length;
  const result = resultOf(hunks, disputes);
  const [first] = disputes;
  const wholeChoice = whole && first ? choiceOf(first) : undefined;
  // Only `take` can say "deleted".
  const take = wholeChoice === "edit" ? undefined : wholeChoice;

  const decide = (index: number, choice: Choice, typed?: string): void => {
    const dispute = disputes[index];
    if (!dispute) return;
    const { hunk, key, decision } = dispute;
    const start = decision && decision.choice !== "edit" ? hunk[decision.choice] : hunk.both;
    const text = typed ?? decision?.typed ?? (choice === "edit" ? editable(start) : undefined);
    const next = { ...decisions, [key]: { choice, typed: text, seen: sidesOf(hunk) } };
    writeDraft("conflict", id, next);
    setDecisions(next);
  };
  const moveTo = (index: number): void => list.current?.querySelectorAll<HTMLElement>(".hunk")[index]?.focus();
  const decideAndMove = (choice: Choice) => (): void => {
    decide(current, choice);
    moveTo(current + 1);
  };
  useKeys({
    1: decideAndMove("ours"),
    2: decideAndMove("theirs"),
    b: decideAndMove("both"),
    e: () => decide(current, "edit"),
    n: () => moveTo(current + 1),
    p: () => moveTo(current - 1),
  });

  const resolve = async (andSync: boolean): Promise<void> => {
    const body = { revision, ...(take ? { take } : { content: result }) };
    const undoes = [path, ...inTheWay];
    if (!(await change(`conflicts/${id}/resolve`, body, `Resolved ${path}.`, { undoes }))) return;
    writeDraft("conflict", id, null);
    if (andSync) await syncKeepingUndo();
  };
  const hasRemote = overview.value?.hasRemote;
  return (
    <>
      <div class="scroll stack" ref={list}>
        {disputes.map((dispute, index) => (
          <HunkCard
            key={dispute.key}
            dispute={dispute}
            title={whole ? "The whole entry" : `Hunk ${index + 1} of ${disputes.length}`}
            place={whole ? "" : placeOf(hunks, dispute.hunk)}
            by={item.by}
            absence={absenceOf(conflict)}
            isCurrent={index === current}
            onFocus={() => setCurrent(index)}
            decide={(choice, typed) => decide(index, choice, typed)}
          />
        ))}
        {inTheWay.length > 0 && wholeChoice !== "theirs" && (
          <Note tone="warn">
            Keeping <bdi>{path}</bdi> deletes what has its place. To keep both,{" "}
            <a href={href("entries", path)}>open it</a> and rename it.
            <PathList paths={inTheWay} label="Entries that would be deleted" />
          </Note>
        )}
        <Preview
          path={path}
          before={conflict.base}
          result={take && first?.hunk[take] === null ? null : result}
          open={open}
          without={
            renamedTo
              ? `${path} will be gone, with the edit to it. ${renamedTo} stays as it is.`
              : inTheWay.length > 0
                ? `${path} will be gone, and what has its place stays.`
                : "The entry will be deleted."
          }
          beside={renamedTo}
        />
      </div>
      <footer class="inline pane-foot">
        <span class="muted" role="status">
          {open > 0 ? `${count(open, "hunk")} to decide` : "Ready to resolve"}
        </span>
        <div class="actions">
          <Action tone={hasRemote ? undefined : "primary"} disabled={open > 0} run={() => resolve(false)}>
            Resolve
          </Action>
          {hasRemote && (
            <Action tone="primary" disabled={open > 0} run={() => resolve(true)}>
              Resolve and sync
            </Action>
          )}
        </div>
      </footer>
    </>
  );
}

export function Conflict({ item }: { item: InboxItem }) {
  const { data, problem } = useReply<ConflictHunks>(`conflicts/${item.conflict}/hunks`, tick.value);
  if (data) return <Resolver conflict={data} item={item} />;
  // One that has just ended is about to leave the inbox.
  return problem && problem.code !== "not-found" ? <Failure problem={problem} /> : <Loading />;
}
