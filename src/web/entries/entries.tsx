import { useRef, useState } from "preact/hooks";
import type { EntryList } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { folderOf } from "../../markdown/link-graph.js";
import { draftedPaths } from "../editor/entry-drafts.js";
import { Dialog, IconButton } from "../parts/controls.js";
import { Empty, Failure, Pending } from "../parts/states.js";
import { useKeys } from "../state/keys.js";
import { tick } from "../state/live.js";
import { go, href, route } from "../state/route.js";
import { useReply } from "../state/use-reply.js";
import { EditEntry, ReadEntry } from "./entry.js";
import { Folder } from "./folder.js";
import { NameForm } from "./name-form.js";
import { SearchPanel } from "./search.js";
import { Tree } from "./tree.js";

function NewEntry({ folder, onClose }: { folder: string; onClose(): void }) {
  const create = (path: string): void => {
    onClose();
    go(href("entries", path, { edit: "1" }));
  };
  return (
    <Dialog title="New entry" onClose={onClose}>
      <NameForm initial={folder} action="Start writing" submit={create} />
    </Dialog>
  );
}

export function Entries() {
  const { item: path, query, memory } = route.value;
  const { data, problem } = useReply<EntryList>("entries", tick.value);
  const [isCreating, setCreating] = useState(false);
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.select(), n: () => setCreating(true) });

  const isEmpty = data?.entries.length === 0 && draftedPaths().length === 0;
  const newButton = (
    <button type="button" class="button" onClick={() => setCreating(true)}>
      New entry
    </button>
  );
  const dialog = isCreating && <NewEntry folder={folderOf(path)} onClose={() => setCreating(false)} />;
  if (!path && problem) return <Failure problem={problem} />;
  if (!path && isEmpty) {
    return (
      <Empty icon="file" title="No entries yet">
        <p>Write the first one, or put Markdown files in the folder.</p>
        {newButton}
        {dialog}
      </Empty>
    );
  }
  return (
    <div class={`split ${path ? "has-item" : ""}`}>
      <SearchPanel
        field={field}
        beside={<IconButton icon="plus" label="New entry" onClick={() => setCreating(true)} />}
      >
        {data ? <Tree entries={data.entries} selected={path} /> : <Pending problem={problem} />}
      </SearchPanel>
      {!path ? (
        <section class="pane">
          <Empty icon="file" title={data ? count(data.entries.length, "entry", "entries") : "Entries"}>
            <p>
              Choose one to read or edit it, or press <kbd>/</kbd> to search.
            </p>
            {newButton}
          </Empty>
        </section>
      ) : path.endsWith("/") ? (
        <Folder folder={path} entries={data?.entries} />
      ) : query.edit ? (
        // By the step and not the path, so that the editor stays open through a rename.
        <EditEntry key={memory} path={path} />
      ) : (
        <ReadEntry key={path} path={path} notes={data?.entries} />
      )}
      {dialog}
    </div>
  );
}
