// One person: what is known of them, their timeline, and what can be recorded by hand.
import { Pencil } from "lucide-react";
import { Button, Dialog, messageOf, Time } from "neutron-ui";
import {
  ActionButton,
  ask,
  Facts,
  given,
  hasCode,
  Loaded,
  openDialog,
  words,
} from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Input, type Person, useRead, write } from "../backend.ts";
import { compose, pasteReply } from "../inbox/forms.ts";
import { OpenLetters } from "../inbox/OpenLetters.tsx";
import { Timeline } from "../inbox/Timeline.tsx";
import { State } from "../State.tsx";
import { draftOf } from "./details.ts";
import { editPerson } from "./EditPerson.tsx";
import { refer, snooze } from "./forms.ts";
import { Notes } from "./Notes.tsx";
import { Snoozed } from "./Snoozed.tsx";
import { suppress } from "./Suppressions.tsx";

export function nameOf(lead: Pick<Person, "first_name" | "last_name" | "email">): string {
  return [lead.first_name, lead.last_name].filter(Boolean).join(" ") || lead.email;
}

export function showPerson(id: number): void {
  openDialog((close) => <PersonDialog id={id} onClose={close} />);
}

export function recordConsent(id: number): void {
  const options = [
    { value: "opt_in", label: "They opted in" },
    { value: "existing_relationship", label: "They are a customer" },
    { value: "legitimate_interest", label: "Legitimate interest, where the law allows it" },
    { value: "withdrawn", label: "They withdrew their consent" },
  ];
  ask({
    title: "Why you may write to them",
    submit: "Record",
    fields: {
      evidence: { label: "Evidence", hint: "Where and when it was given." },
      basis: { label: "Basis", options },
      country: { label: "Their country", hint: "Only if it is not known yet.", optional: true },
    },
    onSubmit: ({ basis, evidence, country }) =>
      write("crm.people.consent", {
        id,
        basis: basis as Input<"crm.people.consent">["basis"],
        evidence,
        country: given(country),
      }),
  });
}

function PersonDialog({ id, onClose }: { id: number; onClose(): void }): ReactNode {
  const read = useRead("crm.people.get", { id });
  const person = read.data;
  const actions = person && (
    <>
      <ActionButton variant="quiet" onAction={() => (onClose(), write("crm.people.erase", { id }))}>
        Erase
      </ActionButton>
      <span className="grow" />
      <Button onPress={() => suppress(person.email)}>Suppress</Button>
      <Button onPress={() => recordConsent(id)}>Record consent</Button>
      <Button onPress={() => pasteReply(person.email, person.campaign)}>Paste a reply</Button>
      <ActionButton onAction={() => compose(id)}>Write</ActionButton>
    </>
  );
  return (
    <Dialog title={person ? nameOf(person) : "Person"} wide onClose={onClose} actions={actions}>
      <Loaded read={read}>
        {(it) => (
          <>
            <div className="row">
              <Button size="small" icon={Pencil} onPress={() => editPerson(it)}>
                Edit details
              </Button>
              <Button size="small" onPress={() => snooze(it)}>
                Snooze
              </Button>
              <Button size="small" onPress={() => refer(it, showPerson)}>
                Add a referral
              </Button>
            </div>
            <Snoozed person={it} />
            <Details person={it} />
          </>
        )}
      </Loaded>
      <Notes personId={id} />
      <h3>Timeline</h3>
      <Timeline personId={id} />
      <OpenLetters personId={id} />
    </Dialog>
  );
}

function Referrer({ id }: { id: number }): ReactNode {
  const { data, error } = useRead("crm.people.get", { id });
  if (hasCode(error, "not_found")) return "Someone who has been removed";
  return data && `${nameOf(data)}${data.company ? `, ${data.company}` : ""}`;
}

function Details({ person: it }: { person: Person }): ReactNode {
  const { id } = it;
  const others = draftOf(it).others.map(({ name, value }) => [words(name), value] as const);
  return (
    <>
      <Facts
        facts={{
          Address: (
            <>
              {it.email} <State of={it.suppressed ? "suppressed" : it.verdict} />
            </>
          ),
          "Former addresses": it.former_emails?.join("\n"),
          Company: [it.title, it.company].filter(Boolean).join(", "),
          Links: [it.website, it.linkedin_url].filter(Boolean).join("\n"),
          Country: it.country,
          "Time zone": it.timezone,
          "Referred by": it.referred_by && <Referrer id={it.referred_by} />,
          Campaign: (
            <>
              {it.campaign} <State of={it.state} />
            </>
          ),
          Consent: it.consent && `${words(it.consent.basis)}: ${it.consent.evidence}`,
          "Consent recorded": it.consent && (
            <>
              <Time at={it.consent.at_ms} />
              {it.consent.by && `, by ${it.consent.by}`}
              {it.consent.first_recorded &&
                `, from a file that says it was recorded ${it.consent.first_recorded}`}
            </>
          ),
          "Next letter": it.due_at_ms && <Time at={it.due_at_ms} />,
          "Sequence stopped": it.stopped && (
            <span className="row">
              {messageOf(it.stopped.reason)}
              {it.enrolled && !it.suppressed && (
                <ActionButton size="small" onAction={() => write("crm.people.restart", { id })}>
                  Restart
                </ActionButton>
              )}
            </span>
          ),
        }}
      />
      {others.length > 0 && (
        <>
          <h3>Other fields</h3>
          <Facts facts={Object.fromEntries(others)} />
        </>
      )}
    </>
  );
}
