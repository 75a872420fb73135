// An item's due day and labels, as its card shows them and as a person types them.
import { CalendarDays } from "lucide-react";
import { Badge, useNow } from "neutron-ui";
import type { ReactNode } from "react";

import type { Card } from "./backend.ts";

export const LABELS_HINT = "Put a comma between two labels.";

/** One of `known` that has a comma in it stays whole. */
export function parseLabels(text: string, known: readonly string[] = []): string[] {
  const whole = known.filter((label) => label.includes(",") && text.includes(label));
  const rest = whole.reduce((left, label) => left.replace(label, ""), text).split(",");
  return [...whole, ...rest.map((label) => label.trim()).filter(Boolean)];
}

export function Marks({ due, labels = [], status }: Card): ReactNode {
  return (
    <>
      {due && <Due day={due} isOpen={status !== "done" && status !== "cancelled"} />}
      {labels.map((label) => (
        <Badge key={label}>{label}</Badge>
      ))}
    </>
  );
}

function Due({ day, isOpen }: { day: string; isOpen: boolean }): ReactNode {
  const now = new Date(useNow(60_000));
  // With a time and no zone, it is read as the person's own day.
  const end = new Date(`${day}T23:59:59`);
  const isOverdue = isOpen && end < now;
  const year = end.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return (
    <time className="due" dateTime={day} data-overdue={isOverdue || undefined}>
      <CalendarDays /> {isOverdue ? "Overdue:" : "Due"}{" "}
      {end.toLocaleDateString(undefined, { day: "numeric", month: "short", year })}
    </time>
  );
}
