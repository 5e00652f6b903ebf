import { useState } from "preact/hooks";
import { Action, Dialog } from "../parts/controls.js";
import { PathList } from "../parts/labels.js";
import type { Problem } from "../state/api.js";
import { takeProblem } from "../state/notices.js";
import { entries } from "../state/wording.js";

interface Props {
  paths: string[];
  author: string;
  decline(reason?: string): Promise<boolean>;
  onClose(): void;
}

/** A refusal is shown here, with the typed reason still in its field. */
export function Decline({ paths, author, decline, onClose }: Props) {
  const [reason, setReason] = useState("");
  const [refusal, setRefusal] = useState<Problem | null>(null);
  const these = entries(paths.length);
  const submit = async (): Promise<void> => {
    if (await decline(reason.trim() || undefined)) onClose();
    else setRefusal(takeProblem());
  };
  return (
    <Dialog title={`Decline ${these}?`} onClose={onClose}>
      <p>
        The text stays in <bdi>{author}</bdi>’s folder, and is not proposed again until it changes.
      </p>
      <form>
        <label class="field">
          Reason, if you want to give one
          <input maxLength={500} value={reason} onInput={(event) => setReason(event.currentTarget.value)} />
        </label>
        {refusal && (
          <p class="small verdict danger" role="alert">
            Nothing was declined. {refusal.message} {refusal.hint}
          </p>
        )}
        <PathList paths={paths} label="Entries to decline" />
        <div class="actions">
          <Action tone="danger" submits run={submit}>
            Decline {these}
          </Action>
        </div>
      </form>
    </Dialog>
  );
}
