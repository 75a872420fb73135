// Who letters go out as.
import { Plus } from "lucide-react";
import { Button, Card } from "neutron-ui";
import { ActionButton, ask, given, PagedTable } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, usePages, write } from "../backend.ts";
import { State } from "../State.tsx";

type Identity = Output<"crm.identities.create">;

function edit(old?: Identity): void {
  ask({
    title: old ? "Edit the identity" : "New identity",
    submit: "Save",
    fields: {
      address: { label: "Address", value: old?.address },
      name: { label: "Sender's name", value: old?.display_name },
      signature: { label: "Signature", rows: 3, optional: true, value: old?.signature },
    },
    remove: old && {
      label: "Delete",
      onRemove: () => write("crm.identities.delete", { address: old.address }),
    },
    onSubmit({ address, name, signature }) {
      const fields = { display_name: name, signature: given(signature) };
      if (!old) return write("crm.identities.create", { address, ...fields });
      return write("crm.identities.update", {
        address: old.address,
        new_address: address.trim().toLowerCase() === old.address ? undefined : address,
        clear_signature: true,
        ...fields,
      });
    },
  });
}

export function Identities(): ReactNode {
  const pages = usePages("crm.identities.list", "identities", {});
  const action = (
    <Button icon={Plus} onPress={() => edit()}>
      New identity
    </Button>
  );
  const toggle = ({ address, active }: Identity): ReactNode => (
    <ActionButton
      size="small"
      onAction={() => write("crm.identities.update", { address, active: !active })}
    >
      {active ? "Switch off" : "Switch on"}
    </ActionButton>
  );
  return (
    <Card title="Identities" actions={action}>
      <PagedTable
        label="Identities"
        pages={pages}
        idOf={({ address }) => address}
        onOpen={edit}
        columns={[
          { title: "Sends as", cell: (it) => `${it.display_name} <${it.address}>` },
          { title: "State", cell: (it) => <State of={it.active ? "active" : "off"} /> },
          { title: "Actions", kind: "actions", cell: toggle },
        ]}
        empty={<p className="muted">A campaign needs an address and a name to send as.</p>}
      />
    </Card>
  );
}
