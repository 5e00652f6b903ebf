import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { EditSession } from "../editor/edit-session.js";
import type { Draft, FoundDraft } from "../editor/entry-drafts.js";
import { markHomeLines } from "../editor/home-lines.js";
import { Action, Back, Dialog } from "../parts/controls.js";
import { PathName } from "../parts/labels.js";
import { Note, WarningNotes } from "../parts/states.js";
import { useKeys } from "../state/keys.js";
import { tick } from "../state/live.js";
import { go, href, route } from "../state/route.js";
import { HomeBadge, NotShared, useAtHome } from "./personal.js";

function statusOf({ isDirty, tookInEdit }: EditSession, isNew: boolean): string {
  const state = isDirty.value ? "Unsaved changes" : isNew ? "New entry" : "Saved";
  return tookInEdit.value ? `${state} · merged an outside edit` : state;
}

const MOST_COLLISIONS = 3;
/** Warnings of a save that have a note of their own here. */
const TOLD_APART = ["version-kept", "kept-home", "personal-was-shared"];

function Divergence({ session, discard }: { session: EditSession; discard(): void }) {
  const { deleted, disputed } = session.divergence.value ?? {};
  return (
    <Note tone="warn">
      {deleted ? (
        <>
          <strong>This entry was deleted or moved while you had it open.</strong> Save to bring it back with your text.
        </>
      ) : disputed ? (
        <>
          <strong>Another edit collides with yours.</strong> When you save, only those lines become a conflict.
        </>
      ) : (
        <>
          <strong>The file now holds text that cannot be shown.</strong> Saving keeps yours, and a copy of the other.
        </>
      )}{" "}
      Until then, nothing of yours is written or shared.{" "}
      <button type="button" class="link" onClick={discard}>
        Discard my changes
      </button>
      {disputed?.slice(0, MOST_COLLISIONS).map(({ line, theirs }) => (
        <p key={line} class="collision clamp">
          At line {line}, the file now has {theirs.trim() ? <code>{theirs.trim()}</code> : "nothing"}
        </p>
      ))}
    </Note>
  );
}

function Notes({ session, discard }: { session: EditSession; discard(): void }) {
  const [problem, saved] = [session.problem.value, session.saved.value];
  const collision = saved && (saved.conflict || saved.keptAt) ? saved : null;
  const line = session.refusedLine;
  const home = useAtHome(session.path.value);
  useLayoutEffect(
    () => session.view.dispatch({ effects: markHomeLines.of(home?.lines ?? []) }),
    [JSON.stringify(home), saved],
  );
  return (
    <div class="notes">
      {problem && (
        <Note tone="danger">
          <strong>Not saved. {problem.message}</strong> {problem.hint}{" "}
          {line > 0 && (
            <button type="button" class="link" onClick={() => session.showLine(line)}>
              Show line {line}
            </button>
          )}
        </Note>
      )}
      {collision && (
        <Note tone="warn">
          <strong>Your text is saved, but another edit collided with it.</strong>{" "}
          {collision.conflict && <a href={href("inbox", collision.conflict)}>Review the conflict</a>}{" "}
          {collision.keptAt && (
            <>
              The other version is in <code>{collision.keptAt}</code>
            </>
          )}
        </Note>
      )}
      {session.divergence.value && <Divergence session={session} discard={discard} />}
      <NotShared path={session.path.value} home={home} isUnsaved={session.isDirty.value} />
      <WarningNotes warnings={saved?.warnings.filter(({ code }) => !TOLD_APART.includes(code)) ?? []} />
      {!session.isKeptInBrowser.value && (
        <Note tone="warn">This browser has no room to keep unsaved text. Save before you leave the page.</Note>
      )}
    </div>
  );
}

export function Editor({ opened, start, found }: { opened: string; start: Draft; found: FoundDraft }) {
  const session = useMemo(() => new EditSession(opened, start, found.name), []);
  const path = session.path.value;
  useLayoutEffect(() => void (path !== opened && go(href("entries", path, { edit: "1" }), { replace: true })), [path]);
  const host = useRef<HTMLDivElement>(null);
  const [isAsking, setAsking] = useState(false);
  const [wasSaved, setSaved] = useState(false);
  const isNew = start.base.hash === null && !wasSaved;
  const save = async (): Promise<boolean> => {
    // Before the wait, so that the next key is text and not a shortcut.
    session.view.focus();
    const isSaved = await session.save();
    setAsking(false);
    if (isSaved) setSaved(true);
    else if (session.refusedLine) session.showLine(session.refusedLine);
    return isSaved;
  };
  const leave = (): void => go(href("entries", isNew || session.divergence.value?.deleted ? "" : path));

  useLayoutEffect(() => {
    host.current?.append(session.view.dom);
    session.showLine(Number(route.peek().query.line) || 1);
    const listening = new AbortController();
    const { signal } = listening;
    const keep = (): void => void (session.isDirty.value && session.keep());
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      void save();
    };
    addEventListener("keydown", onKey, { signal });
    addEventListener("pagehide", keep, { signal });
    addEventListener("beforeunload", (event) => session.isKeptInBrowser.value || event.preventDefault(), { signal });
    return () => {
      listening.abort();
      keep();
      session.close();
      session.view.destroy();
    };
  }, []);
  // While a text is open, an "s" that misses it must not sync.
  useKeys({ s: () => session.view.focus() });
  useLayoutEffect(() => void (isAsking || session.view.focus()), [isAsking]);
  useEffect(() => void session.catchUp(), [tick.value]);

  // A save that has something to say leaves the editor open to say it.
  const saveAndClose = async (): Promise<void> => {
    if ((await save()) && !session.saved.value?.warnings.length) go(href("entries", path));
  };
  const discard = (): void => {
    session.discard();
    leave();
  };
  return (
    <section class="pane editing">
      <header class="inline pane-head">
        <Back to="entries" />
        <h2>
          <PathName path={path} />
        </h2>
        <HomeBadge path={path} />
        <span class="muted small" role="status">
          {statusOf(session, isNew)}
        </span>
        <div class="actions">
          <button type="button" class="button" onClick={() => (session.isDirty.value ? setAsking(true) : leave())}>
            Close
          </button>
          <button type="button" class="button primary" onClick={() => save()}>
            Save
          </button>
        </div>
      </header>
      {found.isOpenElsewhere && !wasSaved && (
        <Note tone="info">
          Another tab has unsaved changes to this entry. They stay there until you save them there.
        </Note>
      )}
      <Notes session={session} discard={() => setAsking(true)} />
      <div class="editor" ref={host} />
      {isAsking && (
        <Dialog title="You have unsaved changes" onClose={() => setAsking(false)}>
          <p>Discarded text cannot be brought back.</p>
          <div class="actions">
            <Action tone="primary" run={saveAndClose}>
              Save and close
            </Action>
            <button type="button" class="button danger" onClick={discard}>
              Discard
            </button>
          </div>
        </Dialog>
      )}
    </section>
  );
}
