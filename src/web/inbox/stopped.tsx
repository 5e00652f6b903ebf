// What a guard stopped: rejections and holds.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isRejected, REJECTIONS } from "../../core/rejections.js";
import type { EntryChange, InboxItem } from "../../core/types.generated.js";
import { pathWord } from "../../core/words.js";
import { Texts } from "../parts/change-card.js";
import { Action } from "../parts/controls.js";
import { Byline, PathList, sentence } from "../parts/labels.js";
import { Pending } from "../parts/states.js";
import { change } from "../state/change.js";
import { overview, sync, tick } from "../state/live.js";
import { settle } from "../state/notices.js";
import { useReply } from "../state/use-reply.js";
import { HOLDS, nameOrCount } from "../state/wording.js";

function Card({
  item,
  children,
  actions,
  diff,
}: {
  item: InboxItem;
  children: ComponentChildren;
  actions?: ComponentChildren;
  diff?: ComponentChildren;
}) {
  return (
    <div class="scroll stack">
      <section class="card prose">
        <header>
          {item.by.map((actor, index) => (
            <Byline key={index} actor={actor} />
          ))}
        </header>
        <div class="padded">{children}</div>
        {diff && <div class="inset">{diff}</div>}
        {actions && <footer class="actions">{actions}</footer>}
      </section>
    </div>
  );
}

export function Incoming({ item }: { item: InboxItem }) {
  const actions = (
    <Action tone="primary" run={sync}>
      Sync now
    </Action>
  );
  return (
    <Card item={item} actions={actions}>
      <p>This arrives with the next sync, and can be decided then. Your file stays as it is.</p>
    </Card>
  );
}

export function Rejection({ item }: { item: InboxItem }) {
  const { conflict, kind, path } = item;
  const falseAlarm = kind === "rejected-secret" && (
    <p class="muted">
      If it is a false alarm, accept it for the team in a terminal: <code>tmem allow {pathWord(path)}</code>
    </p>
  );
  if (!conflict) {
    const fix = isRejected(kind) && REJECTIONS[kind].fix;
    const cure = falseAlarm
      ? "Take the secret out of the file, and replace the credential if it is real."
      : fix && sentence(fix(item));
    return (
      <Card item={item}>
        <p>This edit is only on this machine: it was not committed or shared. {cure}</p>
        {falseAlarm}
      </Card>
    );
  }
  return <RejectedVersion item={item}>{falseAlarm}</RejectedVersion>;
}

/** It can be taken only once its text is on the screen, and that is withheld for as long as a guard refuses it. */
function RejectedVersion({ item, children }: { item: InboxItem; children: ComponentChildren }) {
  const { conflict, kind, path } = item;
  const { data, problem } = useReply<EntryChange>(`conflicts/${conflict}/change`, overview.value?.head);
  const end = (take: string, done: string) => () =>
    change(`conflicts/${conflict}/resolve`, { take }, done, { undoes: [path] });
  const isUnsigned = kind === "rejected-untrusted";
  const isShown = data && !data.withheld && kind !== "rejected-unsafe-path";
  const actions = (
    <>
      <Action tone="primary" run={end("ours", "Dropped the incoming version.")}>
        Drop the incoming version
      </Action>
      {isShown && (
        <Action run={end("theirs", `${isUnsigned ? "Vouched for" : "Took in"} this version of ${path}.`)}>
          {isUnsigned ? "Vouch for it and take it" : "Take this version"}
        </Action>
      )}
    </>
  );
  const diff = isShown ? <Texts change={data} path={path} /> : !data && <Pending problem={problem} />;
  return (
    <Card item={item} actions={data || problem ? actions : undefined} diff={diff}>
      <p>
        This {isShown && data.after === null ? "deletion" : "version"} came from the remote and was never applied here.
        The last good version stands.
        {kind === "rejected-secret" && " The secret is still in the remote’s history, so replace the credential."}
      </p>
      {isUnsigned && (
        <p>
          Anyone who can push could have written it, under any name. Taking it signs it with your key, and every
          teammate’s agents will then read it.
        </p>
      )}
      {children}
    </Card>
  );
}

/** What is left of a cut comes first: in the diff it would stand below all that was cut, out of sight. */
function HeldChange({ id, path, isCut }: { id: string; path: string; isCut: boolean }) {
  const { data, problem, isStale } = useReply<EntryChange>(`holds/${id}/change`, tick.value);
  // The file may be cut again while its diff is being read.
  const first = useRef(data);
  first.current ??= data;
  useLayoutEffect(() => void (data?.after !== first.current?.after && settle()), [data?.after]);
  if (!data || isStale || problem) return <Pending problem={problem} />;
  return (
    <>
      {isCut && !data.withheld && (
        <p class="padded left-over">
          <span class="muted">What is left: </span>
          {data.after?.trim() || <span class="muted">nothing</span>}
        </p>
      )}
      <Texts change={data} path={path} />
    </>
  );
}

export function Hold({ item }: { item: InboxItem }) {
  const { key: id, rule = "", path, paths = [] } = item;
  const these = nameOrCount(paths);
  const actions = (
    <>
      <Action
        tone="primary"
        run={() => change("holds", { action: "restore", id }, `Restored ${these}.`, { undoes: paths })}
      >
        Restore {paths.length > 1 ? these : "the entry"}
      </Action>
      <Action
        tone="danger"
        run={() => change("holds", { action: "confirm", id }, `Confirmed the change to ${these}.`, { undoes: paths })}
      >
        {HOLDS[rule]?.[1](paths.length > 1 ? these : "the entry") ?? "Confirm the change"}
      </Action>
    </>
  );
  const diff = !rule.startsWith("mass-") && paths.length === 1 && (
    <HeldChange id={id} path={path} isCut={rule === "wipe"} />
  );
  return (
    <Card item={item} actions={actions} diff={diff}>
      <p>This looks like an accident, so it waits for a person. Everything else still syncs.</p>
      {!diff && <PathList paths={paths} label="Held entries" />}
    </Card>
  );
}
