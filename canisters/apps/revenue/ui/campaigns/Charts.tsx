// How a campaign is doing, from kept counts alone.
import { Card, useNow } from "neutron-ui";
import { Facts, Loaded, words } from "neutron-ui/app";
import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, LabelList, Tooltip, XAxis, YAxis } from "recharts";

import { type Counts, type Output, STAGES, total, useRead } from "../backend.ts";
import { formatAmounts, formatMoney } from "../money.ts";

const DAYS = 30;
const DAY_MS = 86_400_000;
const ROW_PX = 32;
const AXIS = {
  axisLine: false,
  tickLine: false,
  tick: { fill: "var(--text-muted)", fontSize: 12 },
};
const BAR = { dataKey: "value", fill: "var(--accent-solid)", radius: 3, isAnimationActive: false };

interface Datum {
  readonly name: string;
  readonly value: number;
  readonly text: string;
}

function Figure({ data, children }: { data: Datum[]; children: ReactNode }): ReactNode {
  const label = data.map(({ name, text }) => `${name}: ${text}`).join(", ") || "Nothing";
  return (
    <div role="img" aria-label={label}>
      {children}
    </div>
  );
}

function Rows({ data }: { data: Datum[] }): ReactNode {
  const size = { width: "100%", height: data.length * ROW_PX } as const;
  return (
    <Figure data={data}>
      <BarChart
        {...size}
        responsive
        data={data}
        layout="vertical"
        margin={{ right: 80 }}
        accessibilityLayer={false}
      >
        <XAxis type="number" hide domain={[0, (most: number) => most || 1]} />
        <YAxis {...AXIS} type="category" dataKey="name" width={76} />
        <Bar {...BAR} minPointSize={2}>
          <LabelList dataKey="text" position="right" fill="var(--text)" />
        </Bar>
      </BarChart>
    </Figure>
  );
}

/** A person who has replied was also contacted, so each stage counts those beyond it. */
function Funnel({ people }: { people: Counts }): ReactNode {
  const data = STAGES.map((stage, index) => {
    const value = STAGES.slice(index).reduce((sum, later) => sum + (people[later] ?? 0), 0);
    return { name: words(stage), value, text: value.toLocaleString() };
  });
  return <Rows data={data} />;
}

function Replies({ id }: { id: string }): ReactNode {
  const now = useNow(3_600_000);
  const dayAt = (index: number): string =>
    new Date(now - (DAYS - 1 - index) * DAY_MS).toISOString().slice(0, 10);
  const days = useRead("crm.campaigns.replies", { id, since: dayAt(0) }).data?.days;
  const data = Array.from({ length: DAYS }, (_, index) => {
    const value = total(days?.[dayAt(index)]);
    const options = { month: "short", day: "numeric", timeZone: "UTC" } as const;
    return {
      name: new Date(dayAt(index)).toLocaleDateString(undefined, options),
      value,
      text: `${value}`,
    };
  });
  return (
    <Figure data={data.filter(({ value }) => value > 0)}>
      <BarChart
        width="100%"
        height={STAGES.length * ROW_PX}
        responsive
        data={data}
        accessibilityLayer={false}
      >
        <CartesianGrid vertical={false} stroke="var(--border)" />
        <XAxis {...AXIS} dataKey="name" minTickGap={32} />
        <YAxis {...AXIS} allowDecimals={false} width="auto" />
        <Tooltip
          cursor={{ fill: "var(--hover)" }}
          contentStyle={{ background: "var(--surface-raised)", borderColor: "var(--border)" }}
          itemStyle={{ color: "var(--text)" }}
        />
        <Bar {...BAR} name="Replies" />
      </BarChart>
    </Figure>
  );
}

function Spend({ spend }: Pick<Output<"crm.campaigns.overview">, "spend">): ReactNode {
  const { budget, spent_cents: spent } = spend;
  if (!budget) return <p>{formatAmounts(spent)} spent, and no budget is set.</p>;
  const { [budget.currency]: counted = 0, ...others } = spent;
  const row = (name: string, value: number): Datum => ({
    name,
    value: Math.max(value, 0),
    text: formatMoney(value, budget.currency),
  });
  return (
    <>
      <Rows data={[row("Spent", counted), row("Budget", budget.monthly_cap_cents)]} />
      {Object.keys(others).length > 0 && (
        <p className="muted small">
          Also {formatAmounts(others)}, which the budget does not count.
        </p>
      )}
    </>
  );
}

function listed(counts: Counts): string {
  const parts = Object.entries(counts).map(
    ([state, count]) => `${count} ${words(state).toLowerCase()}`,
  );
  return parts.join(", ") || "None";
}

export default function Charts({ id }: { id: string }): ReactNode {
  const pipeline = useRead("crm.campaigns.pipeline", { id });
  return (
    <Loaded read={useRead("crm.campaigns.overview", { id })}>
      {({ spend, letters, replies, verdicts, deals, won_cents: won, delays = [] }) => (
        <div className="columns wide-columns even">
          <Card title="Funnel" description="People who have reached each stage">
            <Loaded read={pipeline}>{({ people }) => <Funnel people={people} />}</Loaded>
          </Card>
          <Card title="Replies" description={`The last ${DAYS} days`}>
            <Replies id={id} />
          </Card>
          <Card title="Spend" description="This month">
            <Spend spend={spend} />
          </Card>
          <Card title="Counts">
            <Facts
              facts={{
                Addresses: listed(verdicts),
                Letters: listed(letters),
                Replies: listed(replies),
                Deals: listed(deals),
                Won: won && formatAmounts(won),
                Waiting: delays.map(({ sentence }) => sentence).join(" "),
              }}
            />
          </Card>
        </div>
      )}
    </Loaded>
  );
}
