// The outside services that apps name, and the keys that the kernel holds for them.
import { Plug } from "lucide-react";
import { Card, EmptyState, Facts } from "neutron-ui";
import type { ReactNode } from "react";

import { Loaded } from "../parts.tsx";
import { useConnections } from "./accounts.ts";
import { ConnectionRow } from "./ConnectionRow.tsx";

const WHO_CAN_SEE = {
  "The app": "Only if its entry above says that it is given the key.",
  "Other apps and agents": "Never. A key belongs to one app, and is in no audit row.",
  Owners: "Not on this page. An owner can still fetch a key that its app is given.",
  "The kernel's controllers": "Yes: they can replace its code, or copy its memory.",
  "Node operators": "Yes: a key is stored unencrypted, and travels in the requests that they run.",
};

export function ConnectionsPage(): ReactNode {
  const read = useConnections();
  const { mutate } = read;
  return (
    <>
      <Card
        title="Connections"
        description="Your accounts at outside services. Each app has a key of its own."
      >
        <Loaded read={read} what="the connections">
          {(connections) =>
            connections.length === 0 ? (
              <EmptyState icon={Plug} title="No app needs a connection">
                When you install one that uses an outside service, it appears here.
              </EmptyState>
            ) : (
              <ul className="items">
                {connections.map((connection) => (
                  <ConnectionRow
                    key={`${connection.app} ${connection.installation} ${connection.provider.id} ${connection.account}`}
                    connection={connection}
                    reread={mutate}
                  />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
      <Card
        title="Who can see a key"
        description="Make a key for each app, with the least access and a spending limit, so that you can revoke it alone."
      >
        <Facts facts={WHO_CAN_SEE} />
      </Card>
    </>
  );
}
