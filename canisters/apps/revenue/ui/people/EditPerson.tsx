// Correcting anything that is known of a person.
import { Plus, Trash2 } from "lucide-react";
import { Button, CancelButton, Dialog, Locked, Notice, TextField } from "neutron-ui";
import { openDialog, orHandOver, useAction } from "neutron-ui/app";
import { type ReactNode, useState } from "react";

import { type Person, write } from "../backend.ts";
import { changesOf, type Detail, DETAILS, type Draft, draftOf } from "./details.ts";

const EXAMPLES: Partial<Record<Detail, string>> = {
  country: "Such as Ireland",
  timezone: "Such as America/Chicago",
};

export function editPerson(person: Person): void {
  openDialog((close) => <EditPerson person={person} onClose={close} />);
}

function EditPerson({ person, onClose }: { person: Person; onClose(): void }): ReactNode {
  const [draft, setDraft] = useState(() => draftOf(person));
  const { run, isPending, failure, isInDoubt = false } = useAction();
  async function save(): Promise<void> {
    const changes = changesOf(draftOf(person), draft);
    await orHandOver(() => write("crm.people.update", { id: person.id, ...changes }));
    onClose();
  }

  const actions = (
    <>
      <CancelButton>Cancel</CancelButton>
      <Button variant="primary" isPending={isPending} onPress={() => run(save)}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog title={`Edit ${person.email}`} wide onClose={onClose} actions={actions}>
      <p className="muted">
        Their letters that have not left follow, and one that changes is reviewed again.
      </p>
      <Locked value={isPending || isInDoubt}>
        <div className="columns detail-columns">
          {(Object.keys(DETAILS) as Detail[]).map((name) => (
            <TextField
              key={name}
              label={DETAILS[name]}
              placeholder={EXAMPLES[name]}
              isFirst={name === "email"}
              value={draft.details[name]}
              onChange={(it) => setDraft({ ...draft, details: { ...draft.details, [name]: it } })}
            />
          ))}
        </div>
        <Others rows={draft.others} onChange={(others) => setDraft({ ...draft, others })} />
      </Locked>
      {failure && (
        <div key={failure} ref={bringIntoView}>
          <Notice tone="danger">{failure}</Notice>
        </div>
      )}
    </Dialog>
  );
}

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

interface OthersProps {
  rows: Draft["others"];
  onChange(rows: Draft["others"]): void;
}

function Others({ rows, onChange }: OthersProps): ReactNode {
  return (
    <>
      <h3>Other fields</h3>
      {rows.map((row, index) => (
        <div key={index} className="other-field">
          <TextField
            label={`Name of field ${index + 1}`}
            hideLabel
            placeholder="Name"
            value={row.name}
            onChange={(name) => onChange(rows.with(index, { ...row, name }))}
          />
          <TextField
            label={`Value of ${row.name || `field ${index + 1}`}`}
            hideLabel
            placeholder="Value"
            value={row.value}
            onChange={(value) => onChange(rows.with(index, { ...row, value }))}
          />
          <Button
            variant="quiet"
            icon={Trash2}
            aria-label={`Remove ${row.name || `field ${index + 1}`}`}
            onPress={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div className="row">
        <Button
          size="small"
          icon={Plus}
          onPress={() => onChange([...rows, { name: "", value: "" }])}
        >
          Add a field
        </Button>
        <span className="muted small">{"A letter can use one, as in {{city}}."}</span>
      </div>
    </>
  );
}
