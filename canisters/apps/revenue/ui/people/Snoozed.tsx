// That a person is put off, or that the day has come.
import { Notice } from "neutron-ui";
import { ActionButton } from "neutron-ui/app";
import type { ReactNode } from "react";

import type { Person } from "../backend.ts";
import { formatDay } from "../moments.ts";
import { endSnooze } from "./forms.ts";

export function Snoozed({ person: { id, snooze } }: { person: Person }): ReactNode {
  if (!snooze) return null;
  const end = (
    <ActionButton size="small" onAction={() => endSnooze(id)}>
      {snooze.is_over ? "Done" : "End the snooze"}
    </ActionButton>
  );
  return (
    <Notice action={end}>
      {snooze.is_over ? "A reminder for" : "Snoozed until"} {formatDay(snooze.until_ms)}
      {snooze.reason ? `: ${snooze.reason}` : "."}
    </Notice>
  );
}
