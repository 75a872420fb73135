// The imports that were written, and removing the people of one.
import { FileSpreadsheet } from "lucide-react";
import { EmptyState, Time } from "neutron-ui";
import { ActionButton, PagedTable, tell } from "neutron-ui/app";
import type { ReactNode } from "react";

import { usePages, write } from "../backend.ts";
import { useCampaign } from "../place.ts";

async function undo(batch: number): Promise<void> {
  const { removed, kept } = await write("crm.people.import_delete", { batch });
  const why = kept > 0 ? " They may have been written to, and get no more letters." : "";
  tell(`Removed: ${removed}. Kept: ${kept}.${why}`);
}

export function Imports(): ReactNode {
  const pages = usePages("crm.people.imports", "imports", { campaign: useCampaign() });
  const action = ({ id, undone }: { id: number; undone: boolean }): ReactNode =>
    undone ? (
      <span className="muted">Removed</span>
    ) : (
      <ActionButton size="small" onAction={() => undo(id)}>
        Remove its people
      </ActionButton>
    );
  return (
    <PagedTable
      label="Imports"
      pages={pages}
      columns={[
        { title: "File", cell: (it) => it.filename ?? "No name" },
        { title: "Campaign", cell: (it) => it.campaign },
        { title: "When", cell: (it) => <Time at={it.at_ms} /> },
        { title: "People", kind: "numeric", cell: (it) => it.imported.toLocaleString() },
        { title: "Actions", kind: "actions", cell: action },
      ]}
      empty={<EmptyState icon={FileSpreadsheet} title="No imports yet" />}
    />
  );
}
