// One step of a sequence. The canister renders the preview, with the code that makes real letters.
import { Plus } from "lucide-react";
import {
  Button,
  Checkbox,
  messageOf,
  Notice,
  numberProblem,
  TextArea,
  TextField,
} from "neutron-ui";
import { ask, given, useSettled } from "neutron-ui/app";
import { type ReactNode, useMemo } from "react";
import useSWR from "swr";

import { type Input, type Person, read, useAll } from "../backend.ts";
import { LetterView } from "../LetterView.tsx";

export type Step = Input<"crm.campaigns.sequence_put">["steps"][number] & {
  /** What stands in the field, while that is no number of days. */
  mistypedDays?: string;
};
type Wording = Pick<Step, "subject" | "body_text">;

const MAX_DAYS = 365;
const FIELDS_NAMED = 6;
const THREAD = '"Re:" alone continues the thread of the letter before.';

function fieldsHint(sample?: Person): string {
  const own = Object.keys(sample?.fields ?? {}).slice(0, FIELDS_NAMED);
  const others = (own[0] ? own : ["city"]).map((name) => `{{${name}}}`).join(", ");
  return `Fields: {{first_name}}, {{last_name}}, {{company}}, {{title}}, {{sender_name}}, and your file's other columns, such as ${others}. A fallback follows a bar: {{company|your firm}}.`;
}

interface EditorProps {
  step: Step;
  isFirst: boolean;
  /** Whose letter the preview shows. */
  sample?: Person;
  onChange(step: Step): void;
}

export function StepEditor(props: EditorProps): ReactNode {
  const { step, isFirst, sample, onChange } = props;
  const { b, subject, body_text } = step;
  const removeB = (): void =>
    ask({
      title: "Remove wording B?",
      intro: "Once the sequence is saved, everyone gets wording A.",
      submit: "Remove it",
      danger: true,
      fields: {},
      onSubmit: () => onChange({ ...step, b: undefined }),
    });
  return (
    <>
      {b && <h3>Wording A</h3>}
      <div className="columns">
        <div className="stack">
          <Words
            wording={step}
            hints={isFirst ? { text: fieldsHint(sample) } : { subject: THREAD }}
            onChange={(it) => onChange({ ...step, ...it })}
          />
          <Terms {...props} />
        </div>
        <Preview wording={step} claims={step.claim_ids} person={sample} />
      </div>
      {b ? (
        <section className="stack" aria-label="Wording B">
          <div className="row">
            <h3>Wording B</h3>
            <span className="muted small grow">
              About half of the people get it. Editing either begins the comparison anew.
            </span>
            <Button size="small" variant="quiet" onPress={removeB}>
              Remove wording B
            </Button>
          </div>
          <div className="columns">
            <div className="stack">
              <Words wording={b} onChange={(it) => onChange({ ...step, b: { ...b, ...it } })} />
            </div>
            <Preview wording={b} claims={step.claim_ids} person={sample} />
          </div>
        </section>
      ) : (
        <div className="row">
          <Button
            size="small"
            variant="quiet"
            icon={Plus}
            onPress={() => onChange({ ...step, b: { subject, body_text } })}
          >
            Try a second wording
          </Button>
        </div>
      )}
    </>
  );
}

interface WordsProps {
  wording: Wording;
  hints?: { subject?: string; text?: string };
  onChange(change: Partial<Wording>): void;
}

function Words({ wording, hints, onChange }: WordsProps): ReactNode {
  return (
    <>
      <TextField
        label="Subject"
        description={hints?.subject}
        value={wording.subject}
        onChange={(subject) => onChange({ subject })}
      />
      <TextArea
        label="Text"
        rows={7}
        description={hints?.text}
        value={wording.body_text}
        onChange={(body_text) => onChange({ body_text })}
      />
    </>
  );
}

/** What both wordings share. */
function Terms({ step, isFirst, onChange }: EditorProps): ReactNode {
  const cited = step.claim_ids ?? [];
  const claims = useAll("crm.claims.list", "claims").data ?? [];
  const offered = claims.filter(({ id, status }) => status !== "retired" || cited.includes(id));
  const cite = (id: number, isOn: boolean): void =>
    onChange({ ...step, claim_ids: isOn ? [...cited, id] : cited.filter((it) => it !== id) });
  function setDays(text: string): void {
    const offset_days = given(text) ? Number(text) : undefined;
    if (given(text) && numberProblem(text, MAX_DAYS)) onChange({ ...step, mistypedDays: text });
    else onChange({ ...step, offset_days, mistypedDays: undefined });
  }
  return (
    <>
      <TextField
        label={isFirst ? "Days after enrolment" : "Days after the letter before"}
        type="number"
        placeholder={isFirst ? "0" : "3"}
        value={step.mistypedDays ?? String(step.offset_days ?? "")}
        error={step.mistypedDays && numberProblem(step.mistypedDays, MAX_DAYS)}
        onChange={setDays}
      />
      {offered.length > 0 && (
        <fieldset className="choices">
          <legend>Claims that it makes</legend>
          {offered.map(({ id, claim, citable }) => (
            <Checkbox
              key={id}
              description={
                !citable && "A letter that makes it is held until you approve it under Claims."
              }
              isSelected={cited.includes(id)}
              onChange={(isOn) => cite(id, isOn)}
            >
              {claim}
            </Checkbox>
          ))}
        </fieldset>
      )}
    </>
  );
}

interface PreviewProps {
  wording: Wording;
  claims: Step["claim_ids"];
  person?: Person;
}

function Preview({ wording: { subject, body_text }, claims, person }: PreviewProps): ReactNode {
  const step = useSettled(
    useMemo(() => ({ subject, body_text, claim_ids: claims }), [subject, body_text, claims]),
  );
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
