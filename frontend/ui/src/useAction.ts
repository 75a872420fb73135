// Work that a person sets off: whether it is under way, and why it failed.
import { useRef, useState } from "react";

import { hasCode, isUnanswered, messageOf } from "./errors.ts";

export interface Action {
  /** Does nothing while an earlier run is under way. */
  run(work: () => unknown): Promise<void>;
  /** Forgets the failure. */
  clear(): void;
  readonly isPending: boolean;
  readonly failure?: string;
  /** It may have been done. Only the very same again is sure not to do it twice. */
  readonly isInDoubt?: boolean;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run" | "clear">>({ isPending: false });
  const isRunning = useRef(false);
  async function run(work: () => unknown): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isPending: true });
    try {
      await work();
      setState({ isPending: false });
    } catch (error) {
      const isInDoubt = isUnanswered(error) || hasCode(error, "outcome_unknown");
      setState({ isPending: false, failure: failureOf(error), isInDoubt });
    } finally {
      isRunning.current = false;
    }
  }
  return { ...state, run, clear: () => setState(({ isPending }) => ({ isPending })) };
}

export function failureOf(error: unknown): string {
  const message = messageOf(error);
  return message === "User rejected." ? "You did not approve it, so nothing was done." : message;
}
