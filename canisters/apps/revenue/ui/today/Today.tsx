// What is due today, and the way to each.
import { CheckCheck } from "lucide-react";
import { Button, Card, EmptyState } from "neutron-ui";
import { ActionButton, DataTable, Loaded, words } from "neutron-ui/app";
import type { ReactNode } from "react";

import { Attention, OpenFleet } from "../Attention.tsx";
import { type Output, total, useRead } from "../backend.ts";
import { formatDay, formatTime, HERE } from "../moments.ts";
import { endSnooze } from "../people/forms.ts";
import { showPerson } from "../people/Person.tsx";
import { go, goToLetters, useCampaign } from "../place.ts";

type Day = Output<"crm.inbox.today">;
type Due = Day["reminders"][number];
type Task = [count: number, what: string, detail: string, open: () => void];

/** The app counts no further. */
const MOST_FOLLOW_UPS = 1000;

function tasksOf({ unanswered, queued, held, unknown }: Day): Task[] {
  const readings = Object.entries(unanswered).filter(([, count]) => count);
  const byReading = readings.map(([label, count]) => `${words(label)}: ${count}`).join(" · ");
  const tasks: Task[] = [
    [total(unanswered), "Replies to answer", byReading, () => go("inbox")],
    [queued, "Letters to review", "None leaves before that.", () => goToLetters("queue")],
    [held, "Letters that are held", "Each says what it needs.", () => goToLetters("held")],
    [unknown, "Letters of unknown fate", "Say whether each left.", () => goToLetters("outbox")],
  ];
  return tasks.filter(([count]) => count > 0);
}

export function Today(): ReactNode {
  const today = useRead("crm.inbox.today", { campaign: useCampaign(), timezone: HERE });
  return <Loaded read={today}>{(day) => <Agenda day={day} />}</Loaded>;
}

function Agenda({ day }: { day: Day }): ReactNode {
  const { reminders, scheduled, follow_ups, attention } = day;
  const tasks = tasksOf(day);
  return (
    <>
      <Attention lines={attention} action={<OpenFleet />} />
      {tasks.length + reminders.length + scheduled.length + follow_ups === 0 && (
        <EmptyState icon={CheckCheck} title="Nothing is due today">
          Replies, letters to review and reminders appear here.
        </EmptyState>
      )}
      {tasks.length > 0 && (
        <div className="tasks">
          {tasks.map(([count, what, detail, open]) => (
            <button key={what} className="card pick" onClick={open}>
              <span className="figure">{count.toLocaleString()}</span>
              <strong>{what}</strong>
              <span className="muted small">{detail}</span>
            </button>
          ))}
        </div>
      )}
      {reminders.length > 0 && <Reminders rows={reminders} />}
      {scheduled.length + follow_ups > 0 && <Later rows={scheduled} followUps={follow_ups} />}
    </>
  );
}

function Reminders({ rows }: { rows: Due[] }): ReactNode {
  const actions = ({ person_id }: Due): ReactNode => (
    <>
      <Button size="small" variant="quiet" onPress={() => showPerson(person_id)}>
        Open
      </Button>
      <ActionButton size="small" onAction={() => endSnooze(person_id)}>
        Done
      </ActionButton>
    </>
  );
  return (
    <Card title="Reminders" description="Each stays until you write to them, or mark it done.">
      <DataTable
        label="Reminders"
        rows={rows}
        idOf={({ person_id }) => person_id}
        onOpen={({ person_id }) => showPerson(person_id)}
        columns={[
          { title: "Who", cell: (it) => it.name ?? it.email },
          { title: "Why", cell: (it) => it.about },
          { title: "Snoozed until", cell: (it) => formatDay(it.at_ms) },
          { title: "Actions", kind: "actions", cell: actions },
        ]}
        empty={null}
      />
    </Card>
  );
}

function Later({ rows, followUps }: { rows: Due[]; followUps: number }): ReactNode {
  const count = `${followUps.toLocaleString()}${followUps >= MOST_FOLLOW_UPS ? " or more" : ""}`;
  return (
    <Card title="Later today" description={followUps > 0 && `Follow-ups that come due: ${count}.`}>
      <DataTable
        label="Letters for later today"
        rows={rows.map((row, id) => ({ ...row, id }))}
        onOpen={({ person_id }) => showPerson(person_id)}
        columns={[
          { title: "To", cell: (it) => it.name ?? it.email },
          { title: "Subject", cell: (it) => it.about },
          { title: "Send at", cell: (it) => formatTime(it.at_ms) },
        ]}
        empty={null}
      />
    </Card>
  );
}
