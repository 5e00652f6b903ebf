import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isSettling } from "../state/notices.js";
import { href, type View } from "../state/route.js";
import { Icon, type IconName } from "./icon.js";

interface ActionProps {
  run(): Promise<unknown>;
  tone?: "primary" | "danger" | "small";
  disabled?: boolean;
  /** Enter in a field of its form presses it. */
  submits?: boolean;
  children: ComponentChildren;
}

/** A button that cannot be pressed twice, nor by a click that was meant for what it replaced. It keeps the focus. */
export function Action({ run, tone, disabled, submits, children }: ActionProps) {
  const [isRunning, setBusy] = useState(false);
  const isBusy = isRunning || isSettling.value;
  const press = (event: MouseEvent): void => {
    event.preventDefault();
    if (isBusy || event.detail > 1) return;
    setBusy(true);
    void run().finally(() => setBusy(false));
  };
  return (
    <button
      type={submits ? "submit" : "button"}
      class={`button ${tone ?? ""}`}
      disabled={disabled}
      aria-disabled={isBusy}
      onClick={press}
    >
      {children}
    </button>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick(): void }) {
  return (
    <button type="button" class={`button quiet for-${icon}`} aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

interface SearchFieldProps {
  label: string;
  placeholder: string;
  field: RefObject<HTMLInputElement | null>;
  value: string;
  onInput(typed: string): void;
}

export function SearchField({ label, placeholder, field, value, onInput }: SearchFieldProps) {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        ref={field}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}

/** Shown only where the window is too narrow for a list beside its item. */
export function Back({ to }: { to: View }) {
  return (
    <a class="button quiet back" href={href(to)} aria-label={`Back to ${to}`}>
      <Icon name="left" />
    </a>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
    </dialog>
  );
}
