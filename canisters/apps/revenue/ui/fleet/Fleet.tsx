// What letters are sent through, from and as.
import { Card } from "neutron-ui";
import { Facts, Loaded } from "neutron-ui/app";
import type { ReactNode } from "react";

import { Attention } from "../Attention.tsx";
import { useOutbox, useRead } from "../backend.ts";
import { State } from "../State.tsx";
import { Domains } from "./Domains.tsx";
import { Identities } from "./Identities.tsx";
import { CONNECT, Mailboxes } from "./Mailboxes.tsx";

function Provider(): ReactNode {
  const outbox = useOutbox();
  if (!outbox) return null;
  const { mailboxes, connected } = outbox;
  const others = connected ? "through Resend" : "by hand";
  const description =
    mailboxes > 0
      ? `Approved letters leave from their sender's mailbox if it is connected, and otherwise ${others}.`
      : `Approved letters leave ${others}.`;
  return (
    <Card title="Provider" description={description}>
      <Facts
        facts={{
          "Your own mailbox": (
            <>
              {mailboxes > 0 && <State of="ok" label={`${mailboxes} connected`} />} To connect{" "}
              {mailboxes > 0 ? "another" : "one"}, an owner runs {CONNECT}. Replies come in from it
              too.
            </>
          ),
          Resend: (
            <>
              {connected && <State of="ok" label="Key stored" />} It forbids cold mail, so it is for
              people who have asked to hear from you.
              {!connected && " An owner pastes its key under Settings → Connections."}
            </>
          ),
        }}
      />
    </Card>
  );
}

export function Fleet(): ReactNode {
  return (
    <Loaded read={useRead("crm.fleet.get", {})}>
      {({ attention, domains, fleets }) => (
        <>
          <Attention lines={attention} />
          <Mailboxes fleets={fleets} />
          <Domains domains={domains} />
          <div className="columns wide-columns">
            <Identities />
            <Provider />
          </div>
        </>
      )}
    </Loaded>
  );
}
