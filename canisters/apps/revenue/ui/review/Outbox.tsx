// Letters past their review: on their way, in doubt, or given up.
import { Send } from "lucide-react";
import { Card, EmptyState, messageOf, Notice } from "neutron-ui";
import { ActionButton, DataTable, Loaded, Pager, tell } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, usePages, useRead, write } from "../backend.ts";
import { Unheard } from "../inbox/Unheard.tsx";
import { showPerson } from "../people/Person.tsx";
import { useCampaign } from "../place.ts";
import { ByHand, MarkSent } from "./ByHand.tsx";

type Summary = Output<"crm.sends.list">["sends"][number];

function settle({ id }: Summary): ReactNode {
  return [true, false].map((sent) => (
    <ActionButton
      key={`${sent}`}
      size="small"
      onAction={() => write("crm.sends.resolve", { id, sent })}
    >
      {sent ? "It left" : "It did not"}
    </ActionButton>
  ));
}

function retry({ id, way, status }: Summary): ReactNode {
  async function bringBack(): Promise<void> {
    const letter = await write("crm.sends.retry", { id });
    tell(letter.status === "queued" ? "It is back under To review." : `It is ${letter.status}.`);
  }
  return (
    <>
      {way === "hand" && <MarkSent id={id} />}
      <ActionButton size="small" onAction={bringBack}>
        {status === "failed" ? "Try again" : "Bring it back"}
      </ActionButton>
    </>
  );
}

function ThroughProvider({ letter: { id, revision } }: { letter: Summary }): ReactNode {
  const approve = { id, expected_revision: revision, by_hand: false };
  return (
    useRead("crm.sends.outbox", {}).data?.connected && (
      <ActionButton
        size="small"
        variant="quiet"
        onAction={() => write("crm.sends.approve", approve)}
      >
        Let Resend send it
      </ActionButton>
    )
  );
}

function byHand(letter: Summary): ReactNode {
  return (
    letter.way === "hand" && (
      <>
        <ThroughProvider letter={letter} />
        <ByHand letter={letter} />
      </>
    )
  );
}

const GROUPS = {
  unknown: ["Of unknown fate", "Look each up at your provider.", settle],
  approved: [
    "Approved",
    "To send one by hand, download it, send it from your mail program, and mark it.",
    byHand,
  ],
  sending: ["With the provider", "It has yet to say clearly that these left.", () => null],
  failed: ["Failed", "These did not leave.", retry],
  rejected: ["Rejected", "Bringing one back restarts that person's sequence.", retry],
} as const;

function noteOn({ status, way, delay, problem }: Summary): string | undefined {
  if (problem) return messageOf(problem);
  return (
    delay?.sentence ??
    (status === "approved" && way === "provider" ? "Resend sends it." : undefined)
  );
}

function Letters({ status, empty }: { status: keyof typeof GROUPS; empty?: ReactNode }): ReactNode {
  const pages = usePages("crm.sends.list", "sends", { campaign: useCampaign(), status });
  const [title, description, actions] = GROUPS[status];
  if (pages.data?.sends.length === 0 && !pages.onPrevious) return empty;
  return (
    <Loaded read={pages}>
      {({ sends }) => (
        <Card title={title} description={description}>
          <DataTable
            label={title}
            rows={sends}
            onOpen={({ person_id }) => showPerson(person_id)}
            columns={[
              { title: "To", cell: (it) => it.to },
              { title: "Subject", cell: (it) => it.subject },
              { title: "Note", cell: noteOn },
              { title: "Actions", kind: "actions", cell: actions },
            ]}
            empty={null}
          />
          <Pager pages={pages} />
        </Card>
      )}
    </Loaded>
  );
}

export function Outbox(): ReactNode {
  const outbox = useRead("crm.sends.outbox", {}).data;
  const idle = !outbox?.sending && <EmptyState icon={Send} title="Nothing waits to leave" />;
  return (
    <>
      {outbox?.connected && outbox.why.map((line) => <Notice key={line}>{line}</Notice>)}
      <Unheard />
      <Letters status="unknown" />
      <Letters status="approved" empty={idle} />
      <Letters status="sending" />
      <Letters status="failed" />
      <Letters status="rejected" />
    </>
  );
}
