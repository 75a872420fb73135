// The sequence editor. The canister renders the preview, with the code that makes real letters.
import { Plus, Trash2 } from "lucide-react";
import {
  Button,
  Card,
  Checkbox,
  messageOf,
  noteUnsaved,
  Notice,
  TextArea,
  TextField,
} from "neutron-ui";
import { ActionButton, ask, tell, useSettled } from "neutron-ui/app";
import type { ReactNode } from "react";
import useSWR from "swr";
import { create } from "zustand";

import { type Input, type Person, read, useRead, write } from "../backend.ts";
import { LetterView } from "../LetterView.tsx";
import { effectsOf } from "./effects.ts";

type Step = Input<"crm.campaigns.sequence_put">["steps"][number];

const MAX_STEPS = 10;
const FIRST: Step[] = [{ subject: "", body_text: "" }];
const FIELDS =
  "Fields: {{first_name}}, {{last_name}}, {{company}}, {{title}}, {{sender_name}}. A fallback follows a bar: {{company|your firm}}.";

/** Unsaved steps by campaign, with the saved ones that they began from. They outlive the screen. */
const useDrafts = create(() => new Map<string, { steps: Step[]; base: string } | undefined>());
useDrafts.subscribe((all) => noteUnsaved("sequences", [...all.values()].some(Boolean)));

export function Sequence({ id, saved }: { id: string; saved: Step[] }): ReactNode {
  const draft = useDrafts().get(id);
  const sample = useRead("crm.people.list", { campaign: id, limit: 1 }).data?.people[0];
  const [stored, steps] = [JSON.stringify(saved), draft?.steps ?? (saved[0] ? saved : FIRST)];
  const change = (to?: Step[]): void =>
    useDrafts.setState(
      (all) => new Map(all).set(id, to && { steps: to, base: draft?.base ?? stored }),
      true,
    );

  async function store(): Promise<void> {
    await write("crm.campaigns.sequence_put", { id, steps });
    if (useDrafts.getState().get(id)?.steps === steps) change(undefined);
    tell("The sequence is saved.");
  }

  async function save(): Promise<void> {
    const effects = await effectsOf(id, steps);
    if (effects.length === 0) return store();
    const intro = effects.map((effect) => <p key={effect}>{effect}</p>);
    ask({
      title: "Change a running sequence?",
      intro,
      submit: "Save it",
      fields: {},
      onSubmit: store,
    });
  }

  const discard = (): void =>
    ask({
      title: "Discard your changes?",
      submit: "Discard them",
      danger: true,
      fields: {},
      onSubmit: () => change(undefined),
    });

  return (
    <>
      {draft && draft.base !== stored && (
        <Notice tone="warning">
          Someone changed the sequence while you were writing. Saving replaces their version, and
          Discard shows it.
        </Notice>
      )}
      {steps.map((step, index) => (
        <Card
          key={index}
          title={`Letter ${index + 1}`}
          actions={
            steps.length > 1 && (
              <Button
                variant="quiet"
                icon={Trash2}
                aria-label={`Remove letter ${index + 1}`}
                onPress={() => change(steps.toSpliced(index, 1))}
              />
            )
          }
        >
          <div className="columns">
            <Editor
              step={step}
              isFirst={index === 0}
              onChange={(it) => change(steps.with(index, it))}
            />
            <Preview step={step} person={sample} />
          </div>
        </Card>
      ))}
      <div className="row">
        <Button
          icon={Plus}
          isDisabled={steps.length >= MAX_STEPS}
          onPress={() => change([...steps, ...FIRST])}
        >
          Add a follow-up
        </Button>
        <span className="grow" />
        <Button variant="quiet" isDisabled={!draft} onPress={discard}>
          Discard
        </Button>
        <ActionButton variant="primary" isDisabled={!draft} onAction={save}>
          Save the sequence
        </ActionButton>
      </div>
    </>
  );
}

interface EditorProps {
  step: Step;
  isFirst: boolean;
  onChange(step: Step): void;
}

function Editor({ step, isFirst, onChange }: EditorProps): ReactNode {
  const cited = step.claim_ids ?? [];
  const claims = useRead("crm.claims.list", { limit: 200 }).data?.claims ?? [];
  const offered = claims.filter(({ id, status }) => status !== "retired" || cited.includes(id));
  const cite = (id: number, isOn: boolean): void =>
    onChange({ ...step, claim_ids: isOn ? [...cited, id] : cited.filter((it) => it !== id) });
  return (
    <div className="stack">
      <TextField
        label="Subject"
        value={step.subject}
        onChange={(subject) => onChange({ ...step, subject })}
      />
      <TextArea
        label="Text"
        rows={7}
        description={isFirst && FIELDS}
        value={step.body_text}
        onChange={(body_text) => onChange({ ...step, body_text })}
      />
      <TextField
        label={isFirst ? "Days after enrolment" : "Days after the letter before"}
        type="number"
        placeholder={isFirst ? "0" : "3"}
        value={String(step.offset_days ?? "")}
        onChange={(days) => onChange({ ...step, offset_days: days ? Number(days) : undefined })}
      />
      {offered.length > 0 && (
        <fieldset className="choices">
          <legend>Claims that it makes</legend>
          {offered.map(({ id, claim }) => (
            <Checkbox key={id} isSelected={cited.includes(id)} onChange={(isOn) => cite(id, isOn)}>
              {claim}
            </Checkbox>
          ))}
        </fieldset>
      )}
    </div>
  );
}

function Preview({ step: typed, person }: { step: Step; person?: Person }): ReactNode {
  const step = useSettled(typed);
  const isWritten = step.subject.trim() !== "" && step.body_text.trim() !== "";
  const { data, error } = useSWR(
    person && isWritten ? { person_id: person.id, step } : null,
    (args) => read("crm.campaigns.preview", args),
    { keepPreviousData: true, shouldRetryOnError: false },
  );
  if (!person || !isWritten) {
    const advice = person ? "Write a subject and a text" : "Import people";
    return <p className="letter muted">{advice}, and the letter appears here as it will leave.</p>;
  }
  return (
    <div className="stack">
      {error && <Notice tone="danger">{messageOf(error)}</Notice>}
      {data && <LetterView letter={data} to={person.email} />}
      {data?.missing_fields?.length ? (
        <Notice tone="warning">
          This letter would be held, since{" "}
          {data.missing_fields.includes("postal_address")
            ? "the campaign has no postal address"
            : `nothing fills ${data.missing_fields.join(", ")}`}
          .
        </Notice>
      ) : null}
    </div>
  );
}
