// The imports that were written, and undoing one.
import { FileSpreadsheet } from "lucide-react";
import { Button, EmptyState, Time } from "neutron-ui";
import { ask, DataTable, Loaded, Pager, tell } from "neutron-ui/app";
import type { ReactNode } from "react";

import { usePages, write } from "../backend.ts";
import { useCampaign } from "../place.ts";

function undo(batch: number): void {
  ask({
    title: "Undo this import?",
    intro:
      "None of its people gets another letter. They are removed, except those who may have been written to.",
    submit: "Undo it",
    danger: true,
    fields: {},
    async onSubmit() {
      const { removed, kept } = await write("crm.people.import_delete", { batch });
      tell(`Removed: ${removed}. Kept: ${kept}.`);
    },
  });
}

export function Imports(): ReactNode {
  const pages = usePages("crm.people.imports", "imports", { campaign: useCampaign() });
  const action = ({ id, undone }: { id: number; undone: boolean }): ReactNode =>
    undone ? (
      <span className="muted">Undone</span>
    ) : (
      <Button size="small" onPress={() => undo(id)}>
        Undo
      </Button>
    );
  return (
    <>
      <Loaded read={pages}>
        {({ imports }) => (
          <DataTable
            label="Imports"
            rows={imports}
            idOf={({ id }) => id}
            columns={[
              { title: "File", cell: (it) => it.filename ?? "No name" },
              { title: "Campaign", cell: (it) => it.campaign },
              { title: "When", cell: (it) => <Time at={it.at_ms} /> },
              { title: "People", kind: "numeric", cell: (it) => it.imported.toLocaleString() },
              { title: "Actions", kind: "actions", cell: action },
            ]}
            empty={<EmptyState icon={FileSpreadsheet} title="No imports yet" />}
          />
        )}
      </Loaded>
      <Pager pages={pages} />
    </>
  );
}
