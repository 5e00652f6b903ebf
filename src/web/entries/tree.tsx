import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { EntryList } from "../../core/types.generated.js";
import { folderOf } from "../../markdown/link-graph.js";
import { draftedPaths } from "../editor/entry-drafts.js";
import { Icon } from "../parts/icon.js";
import { go, href } from "../state/route.js";
import { HomeBadge } from "./personal.js";
import { parentOf, type TreeNode, treeOf, visibleRows } from "./tree-rows.js";

/** In pixels. Rows are all alike, so that only those in sight need to exist. */
const ROW = 30;
const SPARE_ROWS = 10;
const OPEN_UP_TO = 40;

export function Tree({ entries, selected }: { entries: EntryList["entries"]; selected: string }) {
  const drafts = draftedPaths();
  const nodes = useMemo(
    () => treeOf(new Set([...entries.map(({ path }) => path), ...drafts])),
    [entries, drafts.join()],
  );
  const disputed = useMemo(() => new Set(entries.flatMap(({ path, conflicts }) => (conflicts ? path : []))), [entries]);
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  const isOpen = (path: string): boolean => toggled.get(path) ?? entries.length <= OPEN_UP_TO;
  const rows = useMemo(() => visibleRows(nodes, isOpen), [nodes, toggled]);
  const [cursor, setCursor] = useState(selected);
  const [top, setTop] = useState(0);
  const box = useRef<HTMLDivElement>(null);
  const at = Math.max(
    0,
    rows.findIndex(({ path }) => path === cursor),
  );

  useLayoutEffect(() => {
    const next = new Map(toggled);
    for (let folder = folderOf(selected); /[^/]\/$/.test(folder); folder = parentOf(folder)) next.set(folder, true);
    setToggled(next);
    if (selected) setCursor(selected);
  }, [selected]);
  useLayoutEffect(() => {
    const list = box.current;
    if (list) list.scrollTop = Math.min(at * ROW, Math.max(list.scrollTop, (at + 2) * ROW - list.clientHeight));
  }, [at]);

  const toggle = (path: string): void => setToggled(new Map(toggled).set(path, !isOpen(path)));
  const choose = ({ path, children }: TreeNode): void => {
    setCursor(path);
    if (children) toggle(path);
    else go(href("entries", path, { edit: drafts.includes(path) ? "1" : undefined }));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[at];
    if (!row) return;
    const moveTo = (index: number): void => setCursor((rows[index] ?? row).path);
    const action = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      ArrowRight: () => row.children && (isOpen(row.path) ? moveTo(at + 1) : toggle(row.path)),
      ArrowLeft: () =>
        row.children && isOpen(row.path) ? toggle(row.path) : setCursor(parentOf(row.path) || row.path),
      Enter: () => choose(row),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };

  const first = Math.max(0, Math.floor(top / ROW) - SPARE_ROWS);
  const shown = rows.slice(first, first + Math.ceil(screen.height / ROW) + 2 * SPARE_ROWS);
  return (
    <div
      class="tree scroll"
      role="tree"
      aria-label="Entries"
      aria-activedescendant={at >= first && at < first + shown.length ? `row-${at}` : undefined}
      tabIndex={0}
      ref={box}
      onKeyDown={onKeyDown}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
    >
      <div style={{ height: `${rows.length * ROW}px`, paddingTop: `${first * ROW}px` }}>
        {shown.map((row, index) => (
          // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the tree has the focus and the keys
          <div
            key={row.path}
            id={`row-${first + index}`}
            role="treeitem"
            class={`inline ${first + index === at ? "at" : ""}`}
            aria-level={row.depth}
            aria-selected={row.path === selected}
            aria-expanded={row.children && isOpen(row.path)}
            title={row.path}
            style={{ height: `${ROW}px`, paddingLeft: `${row.depth * 16 - 8}px` }}
            onClick={() => choose(row)}
          >
            <Icon name={row.children ? "right" : "file"} />
            <bdi class="truncate">{row.name}</bdi>
            <HomeBadge path={row.path} />
            {drafts.includes(row.path) && <span class="badge info">Unsaved</span>}
            {disputed.has(row.path) && <span class="badge warn">Disputed</span>}
          </div>
        ))}
      </div>
    </div>
  );
}
