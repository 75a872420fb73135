// A frame's root. Dialogs open here, so that a refresh of the screen below never closes one.
import "../theme.css";
import "./app.css";

import { setUnsaved } from "neutron-tools/app";
import { Fragment, type ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { create } from "zustand";

import { Button, CloseButton } from "../Button.tsx";
import { Failed } from "../Failed.tsx";
import { Notice, type Tone } from "../feedback.tsx";
import { useUnsaved } from "../unsaved.ts";
import { reread } from "./backend.ts";

const MESSAGE_MS = 6_000;

interface Overlays {
  readonly dialogs: readonly { key: number; dialog: ReactNode }[];
  readonly message?: { text: string; tone: Tone; retry?(): unknown };
  /** The failures of the reads that got no answer. */
  readonly unanswered: readonly { error: unknown }[];
}

const useOverlays = create<Overlays>(() => ({ dialogs: [], unanswered: [] }));
let lastKey = 0;

export function openDialog(render: (close: () => void) => ReactNode): void {
  const key = ++lastKey;
  const close = (): void =>
    useOverlays.setState(({ dialogs }) => ({ dialogs: dialogs.filter((it) => it.key !== key) }));
  useOverlays.setState(({ dialogs }) => ({
    dialogs: [...dialogs, { key, dialog: render(close) }],
  }));
}

/** Gives the function that takes it back. */
export function noteUnanswered(error: unknown): () => void {
  const read = { error };
  useOverlays.setState(({ unanswered }) => ({ unanswered: [...unanswered, read] }));
  return () =>
    useOverlays.setState(({ unanswered }) => ({
      unanswered: unanswered.filter((it) => it !== read),
    }));
}

/** Good news goes away by itself. */
export function tell(text: string, tone: Tone = "success", retry?: () => unknown): void {
  const message = { text, tone, retry };
  useOverlays.setState({ message });
  if (tone !== "success") return;
  setTimeout(() => useOverlays.getState().message === message && dismiss(), MESSAGE_MS);
}

export function dismiss(): void {
  useOverlays.setState({ message: undefined });
}

/** A retry repeats what was on the screen when it failed, so any other act ends the offer. */
function withdrawRetry({ target }: Event): void {
  const { message } = useOverlays.getState();
  if (!message?.retry || (target instanceof Element && target.closest(".message"))) return;
  useOverlays.setState({ message: { ...message, retry: undefined } });
}

function raise(popover: HTMLElement | null): void {
  popover?.showPopover();
}

function Root({ children }: { children: ReactNode }): ReactNode {
  const { dialogs, message, unanswered } = useOverlays();
  const actions = (
    <>
      {message?.retry && (
        <Button size="small" onPress={message.retry}>
          Try again
        </Button>
      )}
      <CloseButton aria-label="Dismiss" onPress={dismiss} />
    </>
  );
  return (
    <>
      {unanswered[0] && (
        <aside className="offline" aria-label="Connection">
          <Failed error={unanswered[0].error} onRetry={reread} />
        </aside>
      )}
      {children}
      {message && (
        // A popover, shown anew for each message, lies above an open dialog.
        <aside
          ref={raise}
          key={message.text}
          popover="manual"
          className="message prose"
          aria-label="Outcome"
        >
          <Notice tone={message.tone} action={actions}>
            {message.text}
          </Notice>
        </aside>
      )}
      {dialogs.map(({ key, dialog }) => (
        <Fragment key={key}>{dialog}</Fragment>
      ))}
    </>
  );
}

export function mount(app: ReactNode): void {
  for (const act of ["click", "input"]) addEventListener(act, withdrawRetry, { capture: true });
  useUnsaved.subscribe(({ size }) => void setUnsaved(size > 0).catch(console.error));
  createRoot(document.getElementById("root") as HTMLElement).render(<Root>{app}</Root>);
}
