// What stays on this machine, why, and the one way to share it: a yes to a question.
import { useState } from "preact/hooks";
import type { AtHome, LineAtHome } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { Action, Dialog } from "../parts/controls.js";
import { Note } from "../parts/states.js";
import { queryOf } from "../state/api.js";
import { change } from "../state/change.js";
import { overview, tick } from "../state/live.js";
import { homeReasons } from "../state/personal.js";
import { href } from "../state/route.js";
import { useReply } from "../state/use-reply.js";
import { HOME_BADGES } from "../state/wording.js";

export function HomeBadge({ path }: { path: string }) {
  const reason = homeReasons.value.get(path);
  return reason ? <span class="badge violet">{HOME_BADGES[reason] ?? "Not shared"}</span> : null;
}

/** Undefined when the team gets all of the entry. */
export function useAtHome(path: string): AtHome | undefined {
  const isKept = overview.value?.keptLocal?.some((kept) => kept.path === path);
  const { data, isStale } = useReply<AtHome>(isKept ? `home${queryOf({ path })}` : null, tick.value);
  return isStale ? undefined : data;
}

/** What was on the screen when Share was pressed. No lines means the whole note. */
interface Offer {
  hash?: string;
  lines?: LineAtHome[];
}

function AskToShare({ path, offer: { hash, lines }, onClose }: { path: string; offer: Offer; onClose(): void }) {
  const these = lines ? `${count(lines.length, "line")} of ${path}` : path;
  const body = { paths: [path], hash, lines: lines?.map(({ line }) => line) };
  const share = (): Promise<boolean> => change("share", body, `Committed ${these}. Sync to share it.`).finally(onClose);
  return (
    <Dialog title={`Share ${lines ? count(lines.length, "line") : "this note"} with the team?`} onClose={onClose}>
      <p>
        Once it is synced, every teammate and their agents can read <bdi>{lines ? "this" : path}</bdi>
        {!lines && " and its index line"}, and it stays in the history.
      </p>
      {lines && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <ul class="affected" tabIndex={0} aria-label="Lines to share">
          {lines.map(({ line, text }) => (
            <li key={line}>{text}</li>
          ))}
        </ul>
      )}
      <div class="actions">
        <button type="button" class="button" onClick={onClose}>
          Keep it here
        </button>
        <Action tone="primary" run={share}>
          Share it
        </Action>
      </div>
    </Dialog>
  );
}

/** Neighbours with one reason are told, and shared, together. */
function runsOf(lines: LineAtHome[]): [LineAtHome, ...LineAtHome[]][] {
  const runs: [LineAtHome, ...LineAtHome[]][] = [];
  for (const one of lines) {
    const run = runs.at(-1);
    if (run?.[0].why === one.why && run.at(-1)?.line === one.line - 1) run.push(one);
    else runs.push([one]);
  }
  return runs;
}

/** With `isUnsaved`, the screen shows another text than the one that a yes would share. */
export function NotShared({ path, home, isUnsaved }: { path: string; home?: AtHome; isUnsaved?: boolean }) {
  const [offer, setOffer] = useState<Offer | null>(null);
  const { hash, whole, lines = [] } = home ?? {};
  const shareButton = (label: string, some?: LineAtHome[]) =>
    isUnsaved ? (
      "To share it, save first."
    ) : (
      <button type="button" class="link" onClick={() => setOffer({ hash, lines: some })}>
        {label}
      </button>
    );
  const lineItem = (run: [LineAtHome, ...LineAtHome[]]) => {
    const { line, reason, why, from } = run[0];
    const numbers = run.length > 1 ? `lines ${line} to ${run.at(-1)?.line}` : `line ${line}`;
    return (
      <li key={line}>
        The text on {numbers} stays on this machine: it <bdi>{why}</bdi>. {/* Such a line goes with its note. */}
        {reason === "link" || reason === "pending" ? (
          <a href={href("entries", from)}>{reason === "link" ? "Open that note to share it" : "Write that note"}</a>
        ) : (
          shareButton(`Share ${numbers}…`, run)
        )}
      </li>
    );
  };
  return (
    <>
      {whole && (
        <Note tone="info">
          {whole.teamHas ? "The team keeps the version that it has. Yours stays" : "Only"} on this machine: it{" "}
          <bdi>{whole.why}</bdi>.{" "}
          {whole.reason === "marked" ? "To share it, first take the marker out of its header." : shareButton("Share…")}
        </Note>
      )}
      {lines.length > 0 && (
        <Note tone="info">
          <ul class="home-lines">{runsOf(lines).map(lineItem)}</ul>
        </Note>
      )}
      {offer && <AskToShare path={path} offer={offer} onClose={() => setOffer(null)} />}
    </>
  );
}
