// Things that a person sets off, which take a while and may fail.
import { type ReactNode, useRef, useState } from "react";

import { Button, type ButtonProps } from "../Button.tsx";
import { isUnanswered, messageOf } from "../errors.ts";
import { hasCode } from "./backend.ts";
import { dismiss, tell } from "./root.tsx";

interface Action {
  /** Does nothing while an earlier run is under way. */
  run(work: () => unknown): Promise<void>;
  readonly isPending: boolean;
  readonly failure?: string;
  /** It may have been done. Only the very same again is sure not to do it twice. */
  readonly isInDoubt?: boolean;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isPending: false });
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
  return { ...state, run };
}

/** Shows a failure at the foot of the frame. */
export async function attempt(work: () => unknown): Promise<void> {
  dismiss();
  try {
    await work();
  } catch (error) {
    tell(failureOf(error), "danger", isUnanswered(error) ? () => attempt(work) : undefined);
  }
}

function failureOf(error: unknown): string {
  const message = messageOf(error);
  return message === "User rejected." ? "You did not approve it, so nothing was done." : message;
}

export function ActionButton({
  onAction,
  ...props
}: ButtonProps & { onAction(): unknown }): ReactNode {
  const { run, isPending } = useAction();
  return <Button {...props} isPending={isPending} onPress={() => run(() => attempt(onAction))} />;
}
