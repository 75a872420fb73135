// The people who have written back.
import { ClipboardPaste, Inbox as InboxIcon, MessagesSquare } from "lucide-react";
import { Button, Checkbox, EmptyState, Select, Time } from "neutron-ui";
import { ActionButton, Loaded, optionsOf, Pager } from "neutron-ui/app";
import { type ReactNode, useState } from "react";

import { type Output, usePages, useRead, write } from "../backend.ts";
import { refer, snooze } from "../people/forms.ts";
import { nameOf, showPerson } from "../people/Person.tsx";
import { Snoozed } from "../people/Snoozed.tsx";
import { suppress } from "../people/Suppressions.tsx";
import { useCampaign } from "../place.ts";
import { State } from "../State.tsx";
import { compose, pasteReply, recordAnswer } from "./forms.ts";
import { OpenLetters } from "./OpenLetters.tsx";
import { READINGS, Timeline } from "./Timeline.tsx";
import { Unheard } from "./Unheard.tsx";
import { Unmatched } from "./Unmatched.tsx";

type Thread = Output<"crm.inbox.list">["threads"][number];

export function Inbox(): ReactNode {
  const campaign = useCampaign();
  const [label, setLabel] = useState<Thread["label"] | "">("");
  const [onlyOpen, setOnlyOpen] = useState(true);
  const [open, setOpen] = useState<number>();
  const filters = { campaign, label: label || undefined, unanswered: onlyOpen || undefined };
  const pages = usePages("crm.inbox.list", "threads", filters);
  const isEmpty = pages.data?.threads.length === 0;
  return (
    <>
      <Unheard />
      <div className="row">
        <Select
          label="Read as"
          hideLabel
          value={label}
          onChange={setLabel}
          options={[
            { value: "", label: "Any reading" },
            ...optionsOf(["TO_TRIAGE", ...READINGS] as const),
          ]}
        />
        <Checkbox isSelected={onlyOpen} onChange={setOnlyOpen}>
          Unanswered only
        </Checkbox>
        <span className="grow" />
        <Button icon={ClipboardPaste} onPress={() => pasteReply("", campaign)}>
          Paste a reply
        </Button>
      </div>
      {isEmpty && !open && !pages.onNext && !pages.onPrevious ? (
        <EmptyState icon={InboxIcon} title="No replies here">
          They arrive from your connected mailboxes, or through Resend. Paste any other.
        </EmptyState>
      ) : (
        <div className="split">
          <nav className="stack" aria-label="Threads">
            <Loaded read={pages}>
              {({ threads }) => (
                <div className="picks">
                  {threads.map((it) => (
                    <Entry
                      key={it.id}
                      thread={it}
                      isOpen={it.id === open}
                      onOpen={() => setOpen(it.id)}
                    />
                  ))}
                </div>
              )}
            </Loaded>
            <Pager pages={pages} />
          </nav>
          {open ? (
            <Conversation key={open} id={open} />
          ) : (
            <EmptyState icon={MessagesSquare} title="Pick a thread" />
          )}
        </div>
      )}
      <Unmatched />
    </>
  );
}

function Entry(props: { thread: Thread; isOpen: boolean; onOpen(): void }): ReactNode {
  const { person, company, label, first_line, at_ms } = props.thread;
  return (
    <button className="pick" aria-current={props.isOpen} onClick={props.onOpen}>
      <span className="row">
        <strong className="grow truncate">{person}</strong>
        <State of={label} />
      </span>
      <span className="muted small truncate">
        {company && `${company} · `}
        <Time at={at_ms} />
      </span>
      <span className="small truncate">{first_line}</span>
    </button>
  );
}

function Conversation({ id }: { id: number }): ReactNode {
  const person = useRead("crm.people.get", { id }).data;
  if (!person) return null;
  return (
    <section className="stack" aria-label="Thread">
      <div className="row">
        <h2 className="grow truncate">{nameOf(person)}</h2>
        {person.thread_closed && <State of="closed" />}
        <Button variant="quiet" onPress={() => showPerson(id)}>
          Details
        </Button>
        {person.suppressed ? (
          <State of="suppressed" />
        ) : (
          <>
            <Button onPress={() => suppress(person.email)}>Suppress</Button>
            <ActionButton variant="primary" onAction={() => compose(id)}>
              Answer
            </ActionButton>
          </>
        )}
      </div>
      <div className="row">
        <ActionButton
          size="small"
          onAction={() => write("crm.inbox.close", { id, reopen: person.thread_closed })}
        >
          {person.thread_closed ? "Reopen the thread" : "Close the thread"}
        </ActionButton>
        <Button size="small" onPress={() => snooze(person)}>
          Snooze
        </Button>
        <Button size="small" onPress={() => refer(person, showPerson)}>
          Add a referral
        </Button>
        <Button size="small" onPress={() => recordAnswer(id)}>
          Answered elsewhere
        </Button>
      </div>
      <Snoozed person={person} />
      <Timeline personId={id} />
      <OpenLetters personId={id} />
    </section>
  );
}
