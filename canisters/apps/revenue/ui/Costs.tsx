// This month's spend, and the budgets.
import { Plus } from "lucide-react";
import { Badge, Button, Card, Time } from "neutron-ui";
import { ActionButton, ask, DataTable, Facts, given, Loaded, Pager, words } from "neutron-ui/app";
import type { ReactNode } from "react";

import {
  campaignOptions,
  type Campaigns,
  type Output,
  readAll,
  useAll,
  useCampaigns,
  usePages,
  write,
} from "./backend.ts";
import { editableAmount, formatAmounts, formatMoney, parseAmount } from "./money.ts";

type Budget = Output<"crm.budgets.put">;
type Cost = Output<"crm.costs.record">;

function editCost(campaigns: Campaigns, old?: Cost): void {
  ask({
    title: old ? "Correct the cost" : "Record a cost",
    submit: old ? "Save" : "Record",
    fields: {
      vendor: { label: "Vendor", value: old?.vendor },
      amount: {
        label: "Amount",
        hint: "A negative one is a refund.",
        value: old && editableAmount(old.cents, old.currency),
      },
      currency: { label: "Currency", value: old?.currency ?? "EUR" },
      campaign: {
        label: "For",
        options: [{ value: "", label: "No campaign" }, ...campaignOptions(campaigns)],
        value: old?.campaign,
      },
    },
    onSubmit({ vendor, amount, currency, campaign }) {
      const cents = parseAmount(amount, currency);
      const fields = { vendor, cents, currency, campaign: given(campaign) };
      return old
        ? write("crm.costs.update", { id: old.id, ...fields, clear_campaign: true })
        : write("crm.costs.record", fields);
    },
  });
}

/** As the canister spells a vendor's name. */
const idOf = (name: string): string =>
  name
    .toLowerCase()
    .match(/[\p{Alphabetic}\p{N}]+/gu)
    ?.join("-") ?? name;

function nameOf(
  { scope_kind, scope_id }: Partial<Budget>,
  campaigns: Campaigns,
): string | undefined {
  return campaigns.find(({ id }) => scope_kind === "campaign" && id === scope_id)?.name ?? scope_id;
}

/** For a campaign or a vendor. With no `scope_id`, it asks which. */
export function setBudget(old: Partial<Budget>, campaigns: Campaigns): void {
  const { monthly_cap_cents: cap, currency: code = "EUR", scope_kind, scope_id } = old;
  const options = campaignOptions(campaigns);
  const whose = scope_kind === "vendor" ? { label: "Vendor" } : { label: "Campaign", options };
  ask<string>({
    title: scope_id ? `The monthly budget of ${nameOf(old, campaigns)}` : "Set a monthly budget",
    intro:
      scope_kind === "vendor"
        ? "A vendor's budget is only reported."
        : "Once it is spent, the campaign's letters wait for the next month.",
    submit: "Save",
    fields: {
      ...(scope_id === undefined && { whose }),
      amount: { label: "Amount", value: cap === undefined ? "" : editableAmount(cap, code) },
      currency: { label: "Currency", value: code },
    },
    async onSubmit({ whose = "", amount = "", currency = "" }) {
      const scope = { scope_kind, scope_id: scope_id ?? idOf(whose) };
      const others = scope_id ? [] : await readAll("crm.budgets.get", "budgets");
      if (others.some((it) => it.scope_kind === scope_kind && it.scope_id === scope.scope_id))
        throw new Error(`${nameOf(scope, campaigns)} has a budget already. Edit that one.`);
      const monthly_cap_cents = parseAmount(amount, currency);
      if (monthly_cap_cents < 0) throw new Error("A budget cannot be negative.");
      return write("crm.budgets.put", { ...scope, monthly_cap_cents, currency });
    },
  });
}

function rowActions(edit: () => void, remove: () => unknown): ReactNode {
  return (
    <>
      <Button size="small" variant="quiet" onPress={edit}>
        Edit
      </Button>
      <ActionButton size="small" variant="quiet" onAction={remove}>
        Delete
      </ActionButton>
    </>
  );
}

function Budgets({ campaigns }: { campaigns: Campaigns }): ReactNode {
  const budgets = useAll("crm.budgets.get", "budgets");
  const usage = (it: Budget): ReactNode => (
    <span className="row">
      {it.spent_cents < it.monthly_cap_cents ? (
        <meter aria-label="Spent" value={it.spent_cents} max={it.monthly_cap_cents} />
      ) : (
        <Badge tone="danger">{it.spent_cents > it.monthly_cap_cents ? "Overspent" : "Spent"}</Badge>
      )}
      {formatMoney(it.spent_cents, it.currency)} of {formatMoney(it.monthly_cap_cents, it.currency)}
    </span>
  );
  const edit = (it: Budget): void => setBudget(it, campaigns);
  const remove = ({ scope_kind, scope_id }: Budget): unknown =>
    write("crm.budgets.delete", { scope_kind, scope_id });
  const actions = (
    <>
      <Button
        isDisabled={campaigns.length === 0}
        onPress={() => setBudget({ scope_kind: "campaign" }, campaigns)}
      >
        For a campaign
      </Button>
      <Button onPress={() => setBudget({ scope_kind: "vendor" }, campaigns)}>For a vendor</Button>
    </>
  );
  return (
    <Card title="Budgets" actions={actions}>
      <Loaded read={budgets}>
        {(rows) => (
          <DataTable
            label="Budgets"
            rows={rows}
            idOf={(it) => `${it.scope_kind}/${it.scope_id}`}
            onOpen={edit}
            columns={[
              { title: "For", cell: (it) => `${words(it.scope_kind)} ${nameOf(it, campaigns)}` },
              { title: "This month", cell: usage },
              {
                title: "Actions",
                kind: "actions",
                cell: (it) =>
                  rowActions(
                    () => edit(it),
                    () => remove(it),
                  ),
              },
            ]}
            empty={<p className="muted">None is set.</p>}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Costs(): ReactNode {
  const pages = usePages("crm.costs.get", "costs", {});
  const campaigns = useCampaigns();
  const add = (
    <Button variant="primary" icon={Plus} onPress={() => editCost(campaigns)}>
      Record a cost
    </Button>
  );
  return (
    <Loaded read={pages}>
      {({ month, totals, vendors, costs }) => (
        <>
          <div className="columns">
            <Card title="This month" description={`${month}, in UTC`} actions={add}>
              <p className="figure">{formatAmounts(totals)}</p>
              <Facts
                facts={Object.fromEntries(
                  Object.entries(vendors).map(([name, spent = {}]) => [name, formatAmounts(spent)]),
                )}
              />
            </Card>
            <Budgets campaigns={campaigns} />
          </div>
          <Card title="Every cost">
            <DataTable
              label="Costs"
              rows={costs}
              onOpen={(it) => editCost(campaigns, it)}
              columns={[
                { title: "Vendor", cell: (it) => it.vendor },
                {
                  title: "Campaign",
                  cell: (it) =>
                    nameOf(
                      { scope_kind: "campaign", scope_id: it.campaign ?? undefined },
                      campaigns,
                    ),
                },
                { title: "Recorded", cell: (it) => <Time at={it.at_ms} /> },
                {
                  title: "Amount",
                  kind: "numeric",
                  cell: (it) => formatMoney(it.cents, it.currency),
                },
                {
                  title: "Actions",
                  kind: "actions",
                  cell: (it) =>
                    rowActions(
                      () => editCost(campaigns, it),
                      () => write("crm.costs.delete", { id: it.id }),
                    ),
                },
              ]}
              empty={<p className="muted">None is recorded.</p>}
            />
            <Pager pages={pages} />
          </Card>
        </>
      )}
    </Loaded>
  );
}
