import type { LedgerCommit, LedgerEntry } from "../../core/types.generated.js";
import { count, short } from "../../core/words.js";
import { ChangeCard, Diff } from "../parts/change-card.js";
import { Action } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { Avatar, Badge, ChangeKind } from "../parts/labels.js";
import { queryOf } from "../state/api.js";
import { change } from "../state/change.js";
import { useRemembered } from "../state/remembered.js";
import { href } from "../state/route.js";
import { Revert } from "./revert.js";

export type ListedCommit = LedgerCommit & { moreEntries?: number };

const OPEN_DIFFS = 3;
const ROUTINE = ["local-only", "remote-only"];
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

function Change({ commit, entry, startsOpen }: { commit: LedgerCommit; entry: LedgerEntry; startsOpen: boolean }) {
  const { path, state, rule, change: kind } = entry;
  const from = kind === "deleted" ? commit.parents[0] : commit.id;
  const hasText = !state.startsWith("rejected-") && state !== "declined";
  const canRestore = from && state !== "both-changed" && !commit.untrusted;
  const beside = (
    <>
      {ROUTINE.includes(state) ? <ChangeKind kind={kind} /> : <Badge state={state} />}
      {hasText && (
        <div class="actions">
          <a class="button small" href={href("entries", path)}>
            Open
          </a>
          {canRestore && (
            <Action tone="small" run={() => change("restore", { path, from }, `Restored ${path}.`, { undoes: [path] })}>
              {kind === "deleted" ? "Restore the entry" : "Restore this version"}
            </Action>
          )}
        </div>
      )}
    </>
  );
  return (
    <ChangeCard path={path} within={commit.id} startsOpen={startsOpen} beside={beside}>
      {hasText ? (
        <Diff url={`log/${commit.id}/change${queryOf({ path })}`} path={path} />
      ) : (
        <p class="padded muted">{rule ? `Stopped by the rule ${rule}.` : "Declined."} Its text is not shown.</p>
      )}
    </ChangeCard>
  );
}

function signatureOf({ signer }: LedgerCommit): string | undefined {
  return signer ? `signed by ${signer.email ?? "a key that the team does not list"}` : undefined;
}

export function Commit({ commit }: { commit: ListedCommit }) {
  const { id, author, agent, time, message, entries, parents, moreEntries = 0 } = commit;
  const [isOpen, setOpen] = useRemembered(`open ${id}`, false);
  const [subject, ...body] = message.split("\n");
  const notable = [...new Set(entries.map(({ state }) => state))].filter((state) => !ROUTINE.includes(state));
  const signature = signatureOf(commit);
  const isAtHome = commit.op === "home";
  const total = entries.length + moreEntries;
  return (
    <li class="commit">
      <button type="button" class="inline summary" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Avatar name={author.name} />
        <span class="titles">
          <bdi class="subject truncate">{subject?.replace(/\b[0-9a-f]{40}\b/g, short) || commit.op}</bdi>
          <span class="muted small truncate">
            <bdi>{author.name}</bdi>
            {agent && (
              <>
                {" via "}
                <bdi>{agent}</bdi>
              </>
            )}
            {signature && <bdi title={commit.signer?.fingerprint}> · {signature}</bdi>}
            {total > 0 && " · "}
            {total > 1 ? count(total, "entry", "entries") : <bdi>{entries[0]?.path}</bdi>}
          </span>
        </span>
        <span class="badges">
          {isAtHome && <span class="badge violet">Only here</span>}
          {commit.untrusted && <span class="badge danger">{signature ? "Untrusted key" : "Unsigned"}</span>}
          {notable.map((state) => (
            <Badge key={state} state={state} />
          ))}
        </span>
        <time class="muted small" dateTime={time}>
          {Number.isNaN(Date.parse(time)) ? "" : clock.format(new Date(time))}
        </time>
        <Icon name="right" />
      </button>
      {isOpen && (
        <div class="details">
          {body.join("").trim() && <p class="message">{body.join("\n").trim()}</p>}
          {entries.map((entry, index) => (
            <Change
              key={`${entry.state} ${entry.path}`}
              commit={commit}
              entry={entry}
              startsOpen={index < OPEN_DIFFS}
            />
          ))}
          {moreEntries > 0 && <p class="muted small">And {count(moreEntries, "other")}. Filter by entry to see one.</p>}
          <div class="row">
            <span class="muted small">
              <code title={id}>{short(id)}</code> · {commit.op} · <bdi>{author.email}</bdi>
            </span>
            {parents.length === 1 && !isAtHome && !commit.untrusted && entries.some((entry) => entry.change) && (
              <Revert id={id} shown={moreEntries > 0 ? [] : entries.map(({ path }) => path)} />
            )}
          </div>
        </div>
      )}
    </li>
  );
}
