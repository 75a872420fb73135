// What letters are sent through, from and as.
import { Card, Notice } from "neutron-ui";
import { Loaded } from "neutron-ui/app";
import type { ReactNode } from "react";

import { useRead } from "../backend.ts";
import { State } from "../State.tsx";
import { Domains } from "./Domains.tsx";
import { Identities } from "./Identities.tsx";
import { Mailboxes } from "./Mailboxes.tsx";

function Provider(): ReactNode {
  const outbox = useRead("crm.sends.outbox", {}).data;
  if (!outbox) return null;
  return outbox.connected ? (
    <Card
      title="Provider"
      description="Approved letters leave through Resend."
      actions={<State of="ok" label="Key stored" />}
    />
  ) : (
    <Card
      title="Provider"
      description="You send each approved letter by hand. To send through Resend, an owner pastes its key under Settings → Connections."
      actions={<State of="none" label="Not connected" />}
    />
  );
}

export function Fleet(): ReactNode {
  return (
    <Loaded read={useRead("crm.fleet.get", {})}>
      {({ attention, domains, fleets }) => (
        <>
          {attention.length > 0 && (
            <Notice tone="warning" title="Needs attention">
              {attention.map((line) => (
                <p key={line}>{line}</p>
              ))}
            </Notice>
          )}
          <Provider />
          <Domains domains={domains} />
          <div className="columns wide-columns">
            <Identities />
            <Mailboxes fleets={fleets} />
          </div>
        </>
      )}
    </Loaded>
  );
}
