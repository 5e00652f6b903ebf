import { useEffect, useRef, useState } from "preact/hooks";
import type { Document } from "../../core/types.generated.js";
import type { LinkedNote } from "../../markdown/link-graph.js";
import { type Draft, draftedPaths, type FoundDraft, findDraft } from "../editor/entry-drafts.js";
import { plain } from "../editor/setup.js";
import { Back } from "../parts/controls.js";
import { PathName } from "../parts/labels.js";
import { Markdown, scrollWithin } from "../parts/markdown.js";
import { Empty, Note, Pending, WarningNotes } from "../parts/states.js";
import { entryUrl } from "../state/api.js";
import { readDraft } from "../state/drafts.js";
import { useKeys } from "../state/keys.js";
import { tick } from "../state/live.js";
import { useScrollMemory } from "../state/remembered.js";
import { go, href, route } from "../state/route.js";
import { useReply } from "../state/use-reply.js";
import { Editor } from "./editor.js";
import { Delete, Rename } from "./move.js";
import { HomeBadge, NotShared, useAtHome } from "./personal.js";

const BLANK: Draft = { text: "", base: { hash: null, content: "" } };

export function EditEntry({ path }: { path: string }) {
  const start = useRef<Draft | null>(null);
  const [found, setFound] = useState<FoundDraft | null>(null);
  useEffect(() => void findDraft(path).then(setFound), []);
  start.current ??= found?.name ? readDraft<Draft>("entry", found.name) : null;
  const { data, problem } = useReply<Document>(entryUrl(path), start.current ? 0 : tick.value);
  if (found && data) start.current ??= { text: plain(data.content), base: { hash: data.hash, content: data.content } };
  if (found && problem?.code === "not-found") start.current ??= BLANK;
  if (found && start.current) return <Editor opened={path} start={start.current} found={found} />;
  return (
    <section class="pane">
      <Pending problem={found && problem}>
        <a href={href("entries")}>Back to the entries</a>
      </Pending>
    </section>
  );
}

export function ReadEntry({ path, notes }: { path: string; notes?: LinkedNote[] }) {
  const { data, problem } = useReply<Document>(entryUrl(path), tick.value);
  const { query } = route.value;
  const edit = href("entries", path, { edit: "1", line: query.line });
  // The version that was on the screen when the button was pressed.
  const [moving, setMoving] = useState<{ Ask: typeof Rename; entry: Document } | null>(null);
  const box = useRef<HTMLDivElement>(null);
  useScrollMemory(box, Boolean(data), () => box.current && scrollWithin(box.current, query));
  const home = useAtHome(path);
  const isMissing = problem?.code === "not-found";
  useKeys({ e: () => go(edit) });
  return (
    <section class="pane entry">
      <header class="inline pane-head">
        <Back to="entries" />
        <h2>
          <PathName path={path} />
        </h2>
        <HomeBadge path={path} />
        <div class="actions">
          {data && (
            <button type="button" class="button" onClick={() => setMoving({ Ask: Rename, entry: data })}>
              Rename
            </button>
          )}
          {data && !data.conflicts && (
            <button type="button" class="button" onClick={() => setMoving({ Ask: Delete, entry: data })}>
              Delete
            </button>
          )}
          <a class="button" href={href("ledger", "", { path })}>
            History
          </a>
          {(!problem || isMissing) && (
            <a class="button primary" href={edit}>
              {isMissing ? "Create" : "Edit"}
            </a>
          )}
        </div>
      </header>
      <div class="notes">
        <NotShared path={path} home={home} />
        <WarningNotes warnings={data?.warnings ?? []} />
        {draftedPaths().includes(path) && (
          <Note tone="info">
            You have unsaved changes to this entry. <a href={edit}>Carry on editing</a>
          </Note>
        )}
        {data?.conflicts?.map((id) => (
          <Note key={id} tone="warn">
            This entry is disputed. <a href={href("inbox", id)}>Review the conflict</a>
          </Note>
        ))}
        {data?.contradictions?.map(({ id }) => (
          <Note key={id} tone="warn">
            Something here contradicts another statement. <a href={href("inbox", id)}>Review the two</a>
          </Note>
        ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div class="scroll" tabIndex={0} ref={box}>
        {isMissing ? (
          <Empty icon="file" title="There is no such entry">
            <p>Create it, or restore an earlier version from its history.</p>
          </Empty>
        ) : data ? (
          <article class="reading">
            {data.content.trim() ? (
              <Markdown text={data.content} path={path} notes={notes} query={query.q} />
            ) : (
              <p class="muted">This entry is empty.</p>
            )}
          </article>
        ) : (
          <Pending problem={problem} />
        )}
      </div>
      {moving && <moving.Ask entry={moving.entry} notes={notes ?? []} onClose={() => setMoving(null)} />}
    </section>
  );
}
