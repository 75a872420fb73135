// Things that a person sets off, which take a while and may fail.
import type { ReactNode } from "react";

import { Button, type ButtonProps } from "../Button.tsx";
import { isAwaitingApproval, isUnanswered, messageOf } from "../errors.ts";
import { failureOf, useAction } from "../useAction.ts";
import { dismiss, tell } from "./root.tsx";

/** Shows a failure at the foot of the frame. */
export async function attempt(work: () => unknown): Promise<void> {
  dismiss();
  try {
    await orHandOver(work);
  } catch (error) {
    tell(failureOf(error), "danger", isUnanswered(error) ? () => attempt(work) : undefined);
  }
}

/** Work that now waits for someone's approval is over, as far as this screen goes. */
export async function orHandOver(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!isAwaitingApproval(error)) throw error;
    tell(messageOf(error), "info");
  }
}

export function ActionButton({
  onAction,
  ...props
}: ButtonProps & { onAction(): unknown }): ReactNode {
  const { run, isPending } = useAction();
  return <Button {...props} isPending={isPending} onPress={() => run(() => attempt(onAction))} />;
}
