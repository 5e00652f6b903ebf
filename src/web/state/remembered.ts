// What Back and Forward bring back, beside the address.
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { route } from "./route.js";

/** State that belongs to this step of the browser's history. */
export function useRemembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const { memory } = route.value;
  const [, redraw] = useState({});
  const set = (value: T): void => {
    memory.set(name, value);
    redraw({});
  };
  return [memory.has(name) ? (memory.get(name) as T) : initial, set];
}

const OWN_MOVES = ["wheel", "touchstart", "pointerdown", "keydown"];

/** Scrolls `box` back to where it was at this step. On a first visit it starts at the top, and `arrive` may move it. */
export function useScrollMemory(box: RefObject<HTMLElement | null>, isReady: boolean, arrive?: () => void): void {
  const { memory } = route.value;
  useLayoutEffect(() => {
    const element = box.current;
    if (!element || !isReady) return;
    const top = memory.get("scroll") as number | undefined;
    const restore = (): void => element.scrollTo({ top: top ?? 0 });
    restore();
    if (top === undefined) arrive?.();
    // Diffs load one by one, so the place is held against them until the person moves.
    const growth = new ResizeObserver(restore);
    if (top) for (const child of element.children) growth.observe(child);
    const listening = new AbortController();
    for (const type of OWN_MOVES) addEventListener(type, () => growth.disconnect(), { signal: listening.signal });
    // A signal tells its subscribers before the next step is drawn.
    const unsubscribe = route.subscribe((next) => {
      if (next.memory !== memory) memory.set("scroll", element.scrollTop);
    });
    return () => {
      growth.disconnect();
      listening.abort();
      unsubscribe();
    };
  }, [memory, isReady]);
}
