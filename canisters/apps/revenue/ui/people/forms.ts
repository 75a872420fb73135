// The forms that put a person off, and that add someone whom they point to.
import { ask, given, tell } from "neutron-ui/app";

import { type Person, write } from "../backend.ts";
import { momentAhead, typedDay } from "../moments.ts";

export function snooze({ id, snooze: old }: Person): void {
  const running = old?.is_over ? undefined : old;
  ask({
    title: "Snooze them",
    intro:
      "Until then their sequence waits, and their thread needs no answer. That day they are under Today. A reply ends it sooner.",
    submit: "Snooze",
    fields: {
      day: { label: "Until", type: "date", value: typedDay(running?.until_ms) },
      reason: { label: "Why", optional: true, value: old?.reason },
    },
    onSubmit: ({ day, reason }) =>
      write("crm.people.snooze", { id, until: momentAhead(day), reason: given(reason) }),
  });
}

export function endSnooze(id: number): Promise<Person> {
  return write("crm.people.snooze", { id });
}

export function refer({ id }: Person, onAdded: (id: number) => void): void {
  ask({
    title: "Add a referral",
    intro: "They join the same campaign. A colleague gets the same company and country.",
    submit: "Add them",
    fields: {
      email: { label: "Address" },
      first_name: { label: "First name", optional: true },
      last_name: { label: "Last name", optional: true },
      title: { label: "Title", optional: true },
      company: { label: "Company", optional: true },
      country: { label: "Country", optional: true },
    },
    async onSubmit({ email, ...details }) {
      const known = Object.entries(details).map(([name, typed]) => [name, given(typed)] as const);
      const added = await write("crm.people.refer", { id, email, ...Object.fromEntries(known) });
      tell(`${added.email} is added. No letter goes until you write to them, or enrol them.`);
      onAdded(added.id);
    },
  });
}
