// The mailboxes on the domains. They are a record, and give no right to send.
import { Plus } from "lucide-react";
import { Button, Card } from "neutron-ui";
import { ask, optionsOf, PagedTable } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, usePages, write } from "../backend.ts";
import { State } from "../State.tsx";

function edit(old?: Output<"crm.fleet.mailbox_put">): void {
  ask<string>({
    title: old?.address ?? "Mailbox",
    submit: "Save",
    fields: {
      ...(!old && { address: { label: "Address", hint: "On one of your domains." } }),
      state: {
        label: "State",
        options: optionsOf(["cold", "warm"]),
        value: old?.warm ? "warm" : "cold",
      },
    },
    remove: old && {
      label: "Delete",
      onRemove: () => write("crm.fleet.mailbox_delete", { address: old.address }),
    },
    onSubmit: ({ address = old?.address ?? "", state }) =>
      write("crm.fleet.mailbox_put", { address, warm: state === "warm" }),
  });
}

export function Mailboxes({ fleets }: Pick<Output<"crm.fleet.get">, "fleets">): ReactNode {
  const pages = usePages("crm.fleet.mailboxes", "mailboxes", {});
  const summary = fleets.map((it) => `${it.name}: ${it.warm} of ${it.mailboxes} warm`).join(" · ");
  const action = (
    <Button icon={Plus} onPress={() => edit()}>
      Add a mailbox
    </Button>
  );
  return (
    <Card title="Mailboxes" description={summary} actions={action}>
      <PagedTable
        label="Mailboxes"
        pages={pages}
        idOf={({ address }) => address}
        onOpen={edit}
        columns={[
          { title: "Address", cell: (it) => it.address },
          { title: "Fleet", cell: (it) => it.fleet },
          { title: "State", cell: (it) => <State of={it.warm ? "warm" : "cold"} /> },
        ]}
        empty={<p className="muted">None is recorded.</p>}
      />
    </Card>
  );
}
