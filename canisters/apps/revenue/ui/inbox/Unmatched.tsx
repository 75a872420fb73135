// Mail that matches nobody.
import { Button, Card, Time } from "neutron-ui";
import { ActionButton, ask, Pager } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, usePages, write } from "../backend.ts";
import { suppress } from "../people/Suppressions.tsx";
import { useCampaign } from "../place.ts";
import { State } from "../State.tsx";
import { personAt, tellReading } from "./forms.ts";

type Mail = Output<"crm.inbox.unmatched">["mails"][number];

function assign({ id, from }: Mail, campaign?: string): void {
  ask({
    title: "Whose reply is it?",
    submit: "File it",
    fields: { address: { label: "The address that you wrote to", value: from } },
    async onSubmit({ address }) {
      const person_id = await personAt(address, campaign);
      tellReading(await write("crm.inbox.assign", { id, person_id }));
    },
  });
}

export function Unmatched(): ReactNode {
  const campaign = useCampaign();
  const pages = usePages("crm.inbox.unmatched", "mails", { limit: 5 });
  if (!pages.data?.mails.length && !pages.onPrevious) return null;
  return (
    <Card title="Mail that matches nobody" description="It may be a lead, from another address.">
      {pages.data?.mails.map((mail) => (
        <article key={mail.id} className="turn" aria-label={`Mail from ${mail.from ?? "nobody"}`}>
          <div className="row">
            <strong className="prose">{mail.from ?? "No sender"}</strong>
            <span className="muted small grow">
              <Time at={mail.at_ms} />
            </span>
            {mail.suppressed && <State of="suppressed" />}
            {!mail.suppressed && mail.from && (
              <Button size="small" variant="quiet" onPress={() => suppress(mail.from ?? "")}>
                Suppress the sender
              </Button>
            )}
            <ActionButton
              size="small"
              variant="quiet"
              onAction={() => write("crm.inbox.dismiss", { id: mail.id })}
            >
              Delete
            </ActionButton>
            <Button size="small" onPress={() => assign(mail, campaign)}>
              Say whose it is
            </Button>
          </div>
          <p className="prose muted">{mail.subject}</p>
          <p className="prose">{mail.body_text}</p>
        </article>
      ))}
      <Pager pages={pages} />
    </Card>
  );
}
