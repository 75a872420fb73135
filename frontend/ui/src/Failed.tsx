// A failure that may pass, with the button that tries again.
import { type ReactNode, useTransition } from "react";

import { Button } from "./Button.tsx";
import { messageOf } from "./errors.ts";
import { Notice } from "./feedback.tsx";

interface FailedProps {
  /** Nothing shows while it is undefined. */
  error: unknown;
  title?: string;
  onRetry(): unknown;
}

export function Failed({ error, title, onRetry }: FailedProps): ReactNode {
  const [isPending, start] = useTransition();
  if (error === undefined) return null;
  // A failure of the retry comes back as `error`.
  const retry = (): void => start(async () => void (await Promise.allSettled([onRetry()])));
  const action = (
    <Button size="small" isPending={isPending} onPress={retry}>
      Try again
    </Button>
  );
  return (
    <Notice tone="danger" title={title} action={action}>
      {messageOf(error)}
    </Notice>
  );
}
