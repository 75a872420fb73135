// What was sent to a person and what came back, oldest first.
import { Button, Time } from "neutron-ui";
import { ask, Loaded, optionsOf, Pager } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Touch, usePages, write } from "../backend.ts";
import { State } from "../State.tsx";
import { tellReading } from "./forms.ts";

export const READINGS = [
  "INTERESTED",
  "QUESTION",
  "NOT_NOW",
  "REFERRAL",
  "NOT_INTERESTED",
  "UNSUBSCRIBE",
  "OUT_OF_OFFICE",
] as const;

const HEADINGS = { inbound: "They wrote", outbound: "You wrote", bounce: "It bounced" };

function correct({ id, label }: Touch): void {
  ask({
    title: "Correct the reading",
    intro:
      "Interested opens a deal, and Unsubscribe suppresses them. A later correction undoes neither. Out of office lets their sequence go on.",
    submit: "Correct it",
    fields: {
      to: { label: "Reading", options: optionsOf(READINGS.filter((it) => it !== label)) },
    },
    onSubmit: async ({ to }) =>
      tellReading(
        await write("crm.inbox.touch_label", { id, label: to as (typeof READINGS)[number] }),
      ),
  });
}

export function Timeline({ personId }: { personId: number }): ReactNode {
  const pages = usePages("crm.people.touches", "touches", { id: personId });
  return (
    <>
      <Loaded read={pages}>
        {({ touches }) =>
          touches.length === 0 ? (
            <p className="muted">Nothing has been sent or received.</p>
          ) : (
            touches.map((touch) => <Turn key={touch.id} touch={touch} />)
          )
        }
      </Loaded>
      <Pager pages={pages} />
    </>
  );
}

function Turn({ touch }: { touch: Touch }): ReactNode {
  return (
    <article className="turn" data-direction={touch.direction}>
      <div className="row">
        <strong className="prose">
          {touch.from ? `${touch.from} wrote` : HEADINGS[touch.direction]}
        </strong>
        <span className="muted small grow">
          <Time at={touch.at_ms} />
        </span>
        {touch.label && (
          <>
            <State of={touch.label} />
            <Button size="small" variant="quiet" onPress={() => correct(touch)}>
              Correct
            </Button>
          </>
        )}
      </div>
      {touch.subject && <p className="prose muted">{touch.subject}</p>}
      <p className="prose">{touch.body_text}</p>
    </article>
  );
}
