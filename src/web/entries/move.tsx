// Renaming and deleting. Each names the other entries that it will change.
import type { AtHome, Backlinks, Document } from "../../core/types.generated.js";
import type { LinkedNote } from "../../markdown/link-graph.js";
import { followRename } from "../editor/entry-drafts.js";
import { Action, Dialog } from "../parts/controls.js";
import { PathList } from "../parts/labels.js";
import { Pending } from "../parts/states.js";
import { queryOf } from "../state/api.js";
import { change } from "../state/change.js";
import { homeReasons } from "../state/personal.js";
import { go, href, route } from "../state/route.js";
import { useReply } from "../state/use-reply.js";
import { NameForm } from "./name-form.js";

interface Props {
  entry: Document;
  notes: LinkedNote[];
  onClose(): void;
}

function Listed({ title, paths }: { title: string; paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <>
      <p>{title}</p>
      <PathList paths={paths} label={title} />
    </>
  );
}

export function Rename({ entry: { path: from, hash, conflicts }, notes, onClose }: Props) {
  const { data, problem } = useReply<Backlinks>(`links${queryOf({ path: from })}`);
  const links = data?.entries.map(({ path }) => path) ?? [];
  const follow = (old: string, now: string): void => {
    followRename(notes, old, now);
    // An open editor follows by itself.
    if (route.value.item === old && !route.value.query.edit) go(href("entries", now), { replace: true });
  };
  const rename = (to: string): Promise<boolean> =>
    change("move", { from, to, hash }, `Renamed ${from} to ${to}.`, {
      undoes: conflicts || homeReasons.value.has(from) ? undefined : [from, to],
      onDone: () => follow(from, to),
      onUndone: () => follow(to, from),
    }).finally(onClose);
  return (
    <Dialog title="Rename" onClose={onClose}>
      <NameForm initial={from} from={from} action="Rename" isReady={Boolean(data)} submit={rename}>
        {data ? <Listed title="The links to it are updated in:" paths={links} /> : <Pending problem={problem} />}
      </NameForm>
    </Dialog>
  );
}

export function Delete({ entry: { path: from, hash }, onClose }: Props) {
  const { data, problem } = useReply<Backlinks>(`links${queryOf({ path: from })}`);
  const having = (wanted: boolean): string[] =>
    data?.entries.flatMap(({ path, isIndexed }) => (isIndexed === wanted ? path : [])) ?? [];
  const links = having(true);
  const { data: home, problem: homeProblem } = useReply<AtHome>(`home${queryOf({ path: from })}`);
  const { whole } = home ?? {};
  const remove = (): Promise<boolean> =>
    change(
      "move",
      { from, to: null, hash, links },
      whole?.teamHas ? `Deleted your copy of ${from}. This is the team’s version.` : `Deleted ${from}.`,
      { undoes: whole ? undefined : [from, ...links], onDone: () => whole?.teamHas || go(href("entries")) },
    ).finally(onClose);
  return (
    <Dialog title={`Delete ${whole?.teamHas ? "your copy of " : ""}${from}?`} onClose={onClose}>
      {!data || !home ? (
        <Pending problem={problem ?? homeProblem} />
      ) : (
        <>
          <p>
            {!whole
              ? "It goes for the whole team at the next sync, and stays in the ledger."
              : whole.teamHas
                ? "The team has its own version of this note. That stays, and takes the place of yours here. To delete it for the team, delete it again."
                : "This note is only on this machine."}
          </p>
          {whole && <p>Your text stays on this machine, under History, where you can restore it.</p>}
          {!whole?.teamHas && (
            <>
              <Listed title="Its line is taken out of:" paths={links} />
              <Listed title="These link to it, and are left as they are:" paths={having(false)} />
            </>
          )}
        </>
      )}
      <div class="actions">
        <Action tone="danger" disabled={!data || !home} run={remove}>
          {whole?.teamHas ? "Delete my copy" : "Delete the entry"}
        </Action>
      </div>
    </Dialog>
  );
}
