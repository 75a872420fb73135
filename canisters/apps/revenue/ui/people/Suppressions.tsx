// The do-not-contact list, which holds in every campaign.
import { Ban, Plus } from "lucide-react";
import { Button, EmptyState, Time } from "neutron-ui";
import { ActionButton, ask, given, PagedTable, tell } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, usePages, write } from "../backend.ts";
import { startList } from "./ImportList.tsx";

export function suppress(address: string): void {
  ask({
    title: "Do not contact",
    intro: "No campaign writes to them again. Only an owner can undo this.",
    submit: "Suppress",
    danger: true,
    fields: {
      value: { label: "Address or domain", value: address },
      note: { label: "Why", optional: true },
    },
    async onSubmit({ value, note }) {
      const entry = await write("crm.suppressions.add", { value, note: given(note) });
      tell(`${entry.value} is on the do-not-contact list.`);
    },
  });
}

/** Someone whose import was undone is in no list, and history still has them. */
function eraseByAddress(): void {
  ask({
    title: "Erase someone",
    intro:
      "They leave every campaign and all history, and stay on this list without their address.",
    submit: "Erase",
    danger: true,
    fields: { email: { label: "Address" } },
    async onSubmit({ email }) {
      const { person_ids } = await write("crm.people.erase", { email });
      if (person_ids.length > 0) return tell(`${email} is erased.`);
      tell(
        `No campaign has or had ${email}, so check its spelling. Any mail from it is erased.`,
        "info",
      );
    },
  });
}

export function Suppressions(): ReactNode {
  const pages = usePages("crm.suppressions.list", "suppressions", {});
  const lift = ({ scope_kind: scope, value }: Output<"crm.suppressions.add">): ReactNode =>
    scope !== "hash" && (
      <ActionButton size="small" onAction={() => write("crm.suppressions.lift", { scope, value })}>
        Lift
      </ActionButton>
    );
  return (
    <>
      <div className="row">
        <p className="muted grow">A domain covers its subdomains too.</p>
        <Button variant="quiet" onPress={eraseByAddress}>
          Erase someone
        </Button>
        <Button icon={Plus} onPress={startList}>
          Add to the list
        </Button>
      </div>
      <PagedTable
        label="Do not contact"
        pages={pages}
        idOf={({ value }) => value}
        columns={[
          {
            title: "Who",
            cell: (it) => {
              if (it.scope_kind !== "hash") return it.value;
              return it.note ? "Someone whose address is not kept" : "Someone erased";
            },
          },
          { title: "Why", cell: (it) => it.note },
          { title: "Since", cell: (it) => <Time at={it.at_ms} /> },
          { title: "Actions", kind: "actions", cell: lift },
        ]}
        empty={<EmptyState icon={Ban} title="The list is empty" />}
      />
    </>
  );
}
