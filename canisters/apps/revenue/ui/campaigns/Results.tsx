// What a campaign's letters have led to: by step, by mailbox and by day.
import { ChartColumn } from "lucide-react";
import { Card, EmptyState, Notice } from "neutron-ui";
import { DataTable, Loaded } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Campaign, type Output, useRead } from "../backend.ts";
import { State } from "../State.tsx";

type Counted = Output<"crm.campaigns.results">;
type Figures = Counted["other_letters"];
type Step = Counted["steps"][number];
type Saved = Campaign["steps"][number];
type Row = readonly [name: string, figures: Figures];

const PERCENT = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });

function replies({ sent, replied }: Figures): string {
  return `${replied.toLocaleString()}${sent > 0 ? ` (${PERCENT.format(replied / sent)})` : ""}`;
}

function rowsOf(figures: Counted["days"]): Row[] {
  return Object.entries(figures).flatMap(([name, it]) => (it ? [[name, it] as const] : []));
}

function Table({ by, rows }: { by: string; rows: readonly Row[] }): ReactNode {
  return (
    <DataTable
      label={`By ${by.toLowerCase()}`}
      rows={rows}
      idOf={([name]) => name}
      columns={[
        { title: by, cell: ([name]) => <span className="prose">{name}</span> },
        { title: "Sent", kind: "numeric", cell: ([, it]) => it.sent.toLocaleString() },
        { title: "Replied", kind: "numeric", cell: ([, it]) => replies(it) },
        { title: "Won", kind: "numeric", cell: ([, it]) => it.won.toLocaleString() },
      ]}
      empty={<p className="muted">No letter has left.</p>}
    />
  );
}

function Wordings({ step: { step, wordings }, text }: { step: Step; text?: Saved }): ReactNode {
  if (!wordings) return null;
  const subjects = { a: text?.subject, b: text?.b?.subject };
  return (
    <Card title={`The two wordings of letter ${step}`} description="Since either was last edited.">
      <div className="columns detail-columns even">
        {(["a", "b"] as const).map((arm) => (
          <article key={arm} className="turn" aria-label={`Wording ${arm.toUpperCase()}`}>
            <div className="row">
              <strong className="grow">Wording {arm.toUpperCase()}</strong>
              {wordings.better === arm && <State of="ok" label="More replies" />}
            </div>
            <p className="prose muted">{subjects[arm]}</p>
            <p>
              Sent: {wordings[arm].sent.toLocaleString()} · Replied: {replies(wordings[arm])} · Won:{" "}
              {wordings[arm].won.toLocaleString()}
            </p>
          </article>
        ))}
      </div>
      <Notice>{wordings.sentence}</Notice>
    </Card>
  );
}

function Breakdown({ counted, saved }: { counted: Counted; saved: Saved[] }): ReactNode {
  const { steps, other_letters, mailboxes, days } = counted;
  const bySteps = steps.map((it): Row => [`Letter ${it.step}`, it]);
  if (other_letters.sent > 0) bySteps.push(["Other letters", other_letters]);
  if (bySteps.every(([, { sent }]) => sent === 0)) {
    return (
      <EmptyState icon={ChartColumn} title="No results yet">
        They appear as letters leave.
      </EmptyState>
    );
  }
  return (
    <>
      <Card
        title="By step"
        description="A person counts once, for the last letter that they had before they answered. Absences and opt-outs are no replies."
      >
        <Table by="Step" rows={bySteps} />
      </Card>
      {steps.map((step, index) => (
        <Wordings key={step.step} step={step} text={saved[index]} />
      ))}
      <div className="columns wide-columns">
        <Card title="By mailbox">
          <Table by="Mailbox" rows={rowsOf(mailboxes)} />
        </Card>
        <Card title="By day" description="The last 30 days, by the day in UTC that a letter left.">
          <Table by="Day" rows={rowsOf(days).toReversed()} />
        </Card>
      </div>
    </>
  );
}

export function Results({ id, saved }: { id: string; saved: Saved[] }): ReactNode {
  const results = useRead("crm.campaigns.results", { id });
  return <Loaded read={results}>{(it) => <Breakdown counted={it} saved={saved} />}</Loaded>;
}
