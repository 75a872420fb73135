// The tile uses the same tools as agents do, and reads again whenever anyone writes.
import { ListChecks, Plus } from "lucide-react";
import { Button, EmptyState } from "neutron-ui";
import { ActionButton, ask, DataTable, Loaded, mount } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, useRead, write } from "./backend.ts";

function add(): void {
  ask({
    title: "New item",
    submit: "Add",
    fields: { text: { label: "Text" } },
    onSubmit: (item) => write("MY_APP_add", item),
  });
}

function Items({ items }: Output<"MY_APP_list">): ReactNode {
  const remove = ({ id }: { id: number }): ReactNode => (
    <ActionButton size="small" onAction={() => write("MY_APP_remove", { id })}>
      Remove
    </ActionButton>
  );
  return (
    <DataTable
      label="Items"
      rows={items}
      idOf={({ id }) => id}
      columns={[
        { title: "Item", cell: ({ text }) => text },
        { title: "Actions", kind: "actions", cell: remove },
      ]}
      empty={<EmptyState icon={ListChecks} title="The list is empty" />}
    />
  );
}

function Page(): ReactNode {
  return (
    <main className="screen stack">
      <div className="row">
        <h1 className="grow">MY_APP_NAME</h1>
        <Button variant="primary" icon={Plus} onPress={add}>
          New item
        </Button>
      </div>
      <Loaded read={useRead("MY_APP_list", {})}>{(list) => <Items {...list} />}</Loaded>
    </main>
  );
}

mount(<Page />);
