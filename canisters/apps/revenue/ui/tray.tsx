// The tray: what waits, and the way to it.
import "./revenue.css";

import { CheckCheck } from "lucide-react";
import { dismissTray, openAppTile } from "neutron-tools/app";
import { Button, EmptyState } from "neutron-ui";
import { attempt, Loaded, mount } from "neutron-ui/app";
import type { ReactNode } from "react";
import useSWR from "swr";

import { readWaiting, type Waiting } from "./waiting.ts";

const LINES: [keyof Waiting, string, string][] = [
  ["queued", "Letters to review", "review"],
  ["byHand", "Letters to send by hand", "outbox"],
  ["unknown", "Letters of unknown fate", "outbox"],
  ["unanswered", "Replies to answer", "inbox"],
  ["unmatched", "Mail that matches nobody", "inbox"],
];

function open(view: string): Promise<void> {
  return attempt(async () => {
    await openAppTile({ appId: "revenue", tileId: "main", view });
    // The shell closes this frame before it can answer.
    dismissTray().catch(() => undefined);
  });
}

function Lines({ waiting }: { waiting: Waiting }): ReactNode {
  const lines = LINES.filter(([kind]) => waiting[kind] > 0);
  if (lines.length === 0) return <EmptyState icon={CheckCheck} title="Nothing waits for you" />;
  return lines.map(([kind, label, view]) => (
    <Button key={kind} className="tray-line" onPress={() => open(view)}>
      {label} <span className="tally">{waiting[kind].toLocaleString()}</span>
    </Button>
  ));
}

function Tray(): ReactNode {
  return (
    <main className="screen stack">
      <h1 className="visually-hidden">What waits</h1>
      <Loaded read={useSWR("waiting", readWaiting)}>{(it) => <Lines waiting={it} />}</Loaded>
    </main>
  );
}

mount(<Tray />);
