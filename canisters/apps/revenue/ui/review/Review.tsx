// Letters on their way out: queued, held, and approved.
import { Tabs } from "neutron-ui/app";
import type { ReactNode } from "react";

import { total, useOutbox, useRead } from "../backend.ts";
import { pileNamed, usePlace } from "../place.ts";
import { Held } from "./Held.tsx";
import { Outbox } from "./Outbox.tsx";
import { Queue } from "./Queue.tsx";

const BATCH = 50;

export function Review(): ReactNode {
  const { campaign, pile = "queue" } = usePlace();
  const pending = useRead("crm.sends.pending", { campaign, only_queued: true, limit: BATCH });
  const outbox = useOutbox();
  const { queued, held = {} } = pending.data ?? {};
  const leaving = outbox && outbox.by_hand + outbox.waiting + outbox.sending + outbox.unknown;
  return (
    <Tabs
      label="Letters"
      selected={pile}
      onSelect={(name) => usePlace.setState({ pile: pileNamed(name) })}
      tabs={{
        queue: {
          title: "To review",
          count: queued,
          content: <Queue pending={pending} outbox={outbox} />,
        },
        held: { title: "Held", count: total(held), content: <Held counts={held} /> },
        outbox: { title: "To send", count: campaign ? undefined : leaving, content: <Outbox /> },
      }}
    />
  );
}
