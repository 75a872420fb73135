// Letters past their review: on their way, in doubt, or given up.
import { Send } from "lucide-react";
import { Card, EmptyState, Notice } from "neutron-ui";
import { ActionButton, DataTable, Loaded, Pager, tell } from "neutron-ui/app";
import type { ReactNode } from "react";

import { Advice } from "../Attention.tsx";
import { type ListedLetter, useOutbox, usePages, write } from "../backend.ts";
import { Unheard } from "../inbox/Unheard.tsx";
import { showPerson } from "../people/Person.tsx";
import { useCampaign } from "../place.ts";
import { MarkSent } from "./ByHand.tsx";
import { SENDERS, Sending } from "./Sending.tsx";

function settle({ id }: ListedLetter): ReactNode {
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

function retry({ id, way, status }: ListedLetter): ReactNode {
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

const GROUPS = {
  unknown: ["Of unknown fate", "None is sent again until you say whether it left.", settle],
  approved: [
    "Approved",
    "To send one by hand, download it, send it from your mail program, and mark it.",
    (letter: ListedLetter) => <Sending letter={letter} />,
  ],
  sending: ["On their way", "The mail relay or Resend has yet to say that these left.", () => null],
  failed: ["Failed", "These did not leave.", retry],
  rejected: ["Rejected", "Bringing one back restarts that person's sequence.", retry],
} as const;

function noteOn({ status, way, delay, problem }: ListedLetter): ReactNode {
  const where = way === "mailbox" ? "Look under Sent in its mailbox." : "Look it up at Resend.";
  const note = problem ?? delay?.sentence;
  return (
    <>
      {status === "approved" && way && way !== "hand" && <p>{SENDERS[way]}</p>}
      {note && (
        <p>
          <Advice text={note} />
        </p>
      )}
      {status === "unknown" && <p>{where}</p>}
    </>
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
  const outbox = useOutbox();
  const idle = !outbox?.sending && <EmptyState icon={Send} title="Nothing waits to leave" />;
  return (
    <>
      {outbox &&
        (outbox.connected || outbox.mailboxes > 0) &&
        outbox.why.map((line) => (
          <Notice key={line}>
            <Advice text={line} />
          </Notice>
        ))}
      <Unheard />
      <Letters status="unknown" />
      <Letters status="approved" empty={idle} />
      <Letters status="sending" />
      <Letters status="failed" />
      <Letters status="rejected" />
    </>
  );
}
