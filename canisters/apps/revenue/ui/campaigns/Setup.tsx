// A campaign's settings, each with its own form.
import { Button } from "neutron-ui";
import { ActionButton, attempt, DataTable, words } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Campaign, useRead, write } from "../backend.ts";
import { setBudget } from "../Costs.tsx";
import { formatMoney } from "../money.ts";
import { usePlace } from "../place.ts";
import {
  chooseSenders,
  describe,
  removeBudget,
  sendAnyTime,
  setAddress,
  setHours,
  setReview,
} from "./forms.ts";

type Act = (it: Campaign) => unknown;
type Row = [
  name: string,
  value: string | null | undefined,
  change: Act,
  undo?: [label: string, act: Act] | null,
];

function hoursOf({ send_window: window, timezone, in_lead_timezone }: Campaign["setup"]): string {
  if (!window) return "Any time";
  const days = window.days?.map(words).join(", ") ?? "Every day";
  const zone = `${in_lead_timezone ? "each lead's own time zone, or else " : ""}${timezone ?? "UTC"}`;
  return `${days}, ${window.start} to ${window.end} (${zone})`;
}

async function remove({ id }: Campaign): Promise<void> {
  await write("crm.campaigns.delete", { id });
  usePlace.setState({ campaign: undefined });
}

export function Setup({ campaign }: { campaign: Campaign }): ReactNode {
  const { id, setup } = campaign;
  const budget = useRead("crm.campaigns.setup", { id }).data?.budget;
  const rows: Row[] = [
    ["Name and brief", [campaign.name, campaign.brief].filter(Boolean).join(": "), describe],
    ["Postal address", setup.postal_address, setAddress],
    ["Senders", setup.identity_pool.join(", "), chooseSenders],
    ["Hours", hoursOf(setup), setHours, setup.send_window && ["Send at any time", sendAnyTime]],
    [
      "Monthly budget",
      budget && formatMoney(budget.monthly_cap_cents, budget.currency),
      () => setBudget({ scope_kind: "campaign", scope_id: id, ...budget }, [campaign]),
      budget && ["Remove", removeBudget],
    ],
    ["Review", setup.review_policy === "none" ? "Letters leave unread" : "Every letter", setReview],
  ];
  const change = ([, , open, undo]: Row): ReactNode => (
    <>
      {undo && (
        <ActionButton size="small" variant="quiet" onAction={() => undo[1](campaign)}>
          {undo[0]}
        </ActionButton>
      )}
      <Button size="small" onPress={() => attempt(() => open(campaign))}>
        Change
      </Button>
    </>
  );
  return (
    <>
      <DataTable
        label="Setup"
        rows={rows}
        idOf={([name]) => name}
        columns={[
          { title: "Setting", cell: ([name]) => name },
          { title: "Value", cell: ([, value]) => value || <span className="muted">Not set</span> },
          { title: "Actions", kind: "actions", cell: change },
        ]}
        empty={null}
      />
      <div className="row">
        {campaign.status !== "archived" && (
          <ActionButton onAction={() => write("crm.campaigns.archive", { id })}>
            Archive this campaign
          </ActionButton>
        )}
        <ActionButton onAction={() => remove(campaign)}>Delete this campaign</ActionButton>
      </div>
      <p className="muted small">
        Archiving holds its letters, and it takes no more people. It can be deleted once it has no
        people and no costs.
      </p>
    </>
  );
}
