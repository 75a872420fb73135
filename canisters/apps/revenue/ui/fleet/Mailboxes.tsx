// The mailboxes: how each stands, and the pace at which it sends.
import { Mailbox as MailboxIcon, Plus } from "lucide-react";
import { Button, Card, EmptyState, Time } from "neutron-ui";
import { ActionButton, ask, PagedTable } from "neutron-ui/app";
import type { ReactNode } from "react";

import { Advice } from "../Attention.tsx";
import { type Output, usePages, write } from "../backend.ts";
import { State } from "../State.tsx";
import { ifChanged } from "./changes.ts";

type Mailbox = Output<"crm.fleet.mailbox_put">;

export const CONNECT = <code>neutron mail add you@example.com</code>;

const WARMTH = {
  label: "Warm-up",
  options: [
    { value: "cold", label: "New: begin at 10 letters a day" },
    { value: "warm", label: "Warm: send up to the cap" },
  ],
};

function record(): void {
  ask({
    title: "Record a mailbox",
    intro: <>This keeps its name and its pace. To send from it, run {CONNECT}.</>,
    submit: "Save",
    fields: { address: { label: "Address", hint: "On one of your domains." }, warmth: WARMTH },
    onSubmit: ({ address, warmth }) =>
      write("crm.fleet.mailbox_put", { address, warm: warmth === "warm" }),
  });
}

function edit({ address, daily_cap, gap_seconds, warm, heard_at_ms }: Mailbox): void {
  ask({
    title: address,
    submit: "Save",
    fields: {
      cap: { label: "Letters a day, at most", type: "number", max: 2000, value: daily_cap },
      gap: {
        label: "Seconds between letters, at least",
        type: "number",
        max: 86_400,
        value: gap_seconds,
      },
      warmth: { ...WARMTH, value: warm ? "warm" : "cold" },
    },
    remove: heard_at_ms
      ? { label: "Disconnect", onRemove: () => write("crm.fleet.mailbox_disconnect", { address }) }
      : { label: "Delete", onRemove: () => write("crm.fleet.mailbox_delete", { address }) },
    onSubmit: ({ cap, gap, warmth }) =>
      write("crm.fleet.mailbox_put", {
        address,
        daily_cap: ifChanged(Number(cap), daily_cap),
        gap_seconds: ifChanged(Number(gap), gap_seconds),
        warm: ifChanged(warmth === "warm", warm),
      }),
  });
}

function actions(mailbox: Mailbox): ReactNode {
  const { address, state } = mailbox;
  const tool = state === "paused" ? "crm.fleet.mailbox_resume" : "crm.fleet.mailbox_pause";
  return (
    <>
      <ActionButton size="small" onAction={() => write(tool, { address })}>
        {state === "paused" ? "Resume" : "Pause"}
      </ActionButton>
      {/* Last, or it would move under the pointer as the other changes its width. */}
      <Button size="small" variant="quiet" onPress={() => edit(mailbox)}>
        Edit
      </Button>
    </>
  );
}

function named({ address, fleet, trouble }: Mailbox): ReactNode {
  return (
    <>
      {address} {fleet && <span className="muted small">in {fleet}</span>}
      {trouble && (
        <p className="muted small">
          <Advice text={trouble} />
        </p>
      )}
    </>
  );
}

function pace({ sent_today, cap_today, daily_cap = cap_today }: Mailbox): string {
  const ramp = cap_today < daily_cap ? `, rising to ${daily_cap}` : "";
  return `${sent_today} of ${cap_today} today${ramp}`;
}

function heard({ heard_at_ms }: Mailbox): ReactNode {
  return heard_at_ms ? (
    <>
      Heard <Time at={heard_at_ms} />
    </>
  ) : null;
}

export function Mailboxes({ fleets }: Pick<Output<"crm.fleet.get">, "fleets">): ReactNode {
  const pages = usePages("crm.fleet.mailboxes", "mailboxes", {});
  const summary = fleets.map((it) => `${it.name}: ${it.warm} of ${it.mailboxes} warm`).join(" · ");
  const action = (
    <Button icon={Plus} onPress={record}>
      Record a mailbox
    </Button>
  );
  return (
    <Card title="Mailboxes" description={summary} actions={action}>
      <PagedTable
        label="Mailboxes"
        pages={pages}
        idOf={({ address }) => address}
        onOpen={edit}
        columns={[
          { title: "Address", cell: named },
          { title: "State", cell: (it) => <State of={it.state} /> },
          { title: "Sent", cell: pace },
          { title: "Relay", cell: heard },
          { title: "Actions", kind: "actions", cell: actions },
        ]}
        empty={
          <EmptyState icon={MailboxIcon} title="Send from your own mailbox">
            An owner runs {CONNECT} in a terminal. Its password stays on that machine.
          </EmptyState>
        }
      />
    </Card>
  );
}
