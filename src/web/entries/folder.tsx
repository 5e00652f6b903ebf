import { useRef } from "preact/hooks";
import type { EntryList } from "../../core/types.generated.js";
import { Back } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { Empty, Loading } from "../parts/states.js";
import { useScrollMemory } from "../state/remembered.js";
import { href } from "../state/route.js";
import { HomeBadge } from "./personal.js";
import { treeOf } from "./tree-rows.js";

/** Where a link to a folder leads. A narrow window has no room for the tree beside it. */
export function Folder({ folder, entries }: { folder: string; entries?: EntryList["entries"] }) {
  const box = useRef<HTMLDivElement>(null);
  useScrollMemory(box, Boolean(entries));
  const nodes = treeOf(
    entries?.flatMap(({ path }) => (path.startsWith(folder) ? path.slice(folder.length) : [])) ?? [],
  );
  return (
    <section class="pane entry">
      <header class="inline pane-head">
        <Back to="entries" />
        <h2>
          <bdi class="path">{folder}</bdi>
        </h2>
        <div class="actions">
          <a class="button" href={href("ledger", "", { path: folder.slice(0, -1) })}>
            History
          </a>
        </div>
      </header>
      <div class="scroll" ref={box}>
        {!entries ? (
          <Loading />
        ) : nodes.length === 0 ? (
          <Empty icon="file" title="This folder has no entries" />
        ) : (
          <ul class="items" aria-label={`Entries in ${folder}`}>
            {nodes.map(({ path, children }) => (
              <li key={path}>
                <a href={href("entries", folder + path)}>
                  <span class="inline">
                    <Icon name={children ? "right" : "file"} />
                    <bdi>{path}</bdi>
                    <HomeBadge path={folder + path} />
                  </span>
                </a>
              </li>
            ))}
          </ul>
        )}
      </div>
    </section>
  );
}
