// Deals, which only move forward.
import { Handshake } from "lucide-react";
import { Button, EmptyState } from "neutron-ui";
import { ask, type FormSpec, given, optionsOf, PagedTable } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, usePages, write } from "./backend.ts";
import { editableAmount, formatMoney, parseAmount } from "./money.ts";
import { showPerson } from "./people/Person.tsx";
import { useCampaign } from "./place.ts";
import { State } from "./State.tsx";

type Deal = Output<"crm.deals.get">;

const STAGES = ["QUALIFIED", "MEETING", "PROPOSAL", "NEGOTIATION", "WON", "LOST"] as const;

function valueFields({
  value_cents: value,
  currency: code,
}: Deal): FormSpec<"amount" | "currency">["fields"] {
  const old = typeof value === "number" && code ? editableAmount(value, code) : "";
  return {
    amount: { label: "Value", value: old },
    currency: { label: "Currency", value: code ?? "EUR" },
  };
}

function setValue(deal: Deal): void {
  ask({
    title: `The value of ${deal.company}`,
    submit: "Save",
    fields: valueFields(deal),
    onSubmit: ({ amount, currency }) =>
      write("crm.deals.update", {
        id: deal.id,
        value_cents: parseAmount(amount, currency),
        currency,
      }),
  });
}

function advance(deal: Deal): void {
  const { id, company, state: now } = deal;
  const { amount, currency } = valueFields(deal);
  ask({
    title: `Advance ${company}`,
    intro: "A deal only moves forward. To take back a mistake, undo it under Activity.",
    submit: "Advance",
    fields: {
      state: { label: "To", options: optionsOf(STAGES.slice(STAGES.indexOf(now) + 1)) },
      amount: { ...amount, optional: true },
      currency,
    },
    onSubmit: ({ state, amount, currency }) =>
      write("crm.deals.advance", {
        id,
        state: state as Deal["state"],
        ...(given(amount) && { value_cents: parseAmount(amount, currency), currency }),
      }),
  });
}

export function Deals(): ReactNode {
  const pages = usePages("crm.deals.list", "deals", { campaign: useCampaign() });
  const valueOf = ({ value_cents: value, currency }: Deal): ReactNode =>
    typeof value === "number" && currency && formatMoney(value, currency);
  const actionOf = (deal: Deal): ReactNode => (
    <>
      <Button size="small" variant="quiet" onPress={() => setValue(deal)}>
        Set the value
      </Button>
      {!["WON", "LOST"].includes(deal.state) && (
        <Button size="small" onPress={() => advance(deal)}>
          Advance
        </Button>
      )}
    </>
  );
  return (
    <PagedTable
      label="Deals"
      pages={pages}
      onOpen={({ id }) => showPerson(id)}
      columns={[
        { title: "Company", cell: (it) => it.company },
        { title: "Campaign", cell: (it) => it.campaign },
        { title: "State", cell: (it) => <State of={it.state} /> },
        { title: "Value", kind: "numeric", cell: valueOf },
        { title: "Actions", kind: "actions", cell: actionOf },
      ]}
      empty={
        <EmptyState icon={Handshake} title="No deals yet">
          One opens when a reply reads as Interested.
        </EmptyState>
      }
    />
  );
}
