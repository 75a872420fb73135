// The form for a person's name, role and apps.
import { Notice, TextField, useAction } from "neutron-ui";
import { type ReactNode, useId, useState } from "react";

import type { PersonInfo, Terms } from "../../kernel/client.ts";
import { isOwner, isUnnamed, roleTitle } from "../../kernel/roles.ts";
import { usePerson } from "../../state.ts";
import { FormDialog } from "../parts.tsx";
import { AppChoices } from "./AppChoices.tsx";

const ROLES = {
  member:
    "Uses the apps that you choose. What cannot be recalled, such as sending mail, goes to a reviewer first.",
  reviewer: "Uses the apps that you choose, and approves what cannot be recalled in them.",
  owner: "May do everything: read all data, install and remove apps, and remove you.",
};

interface TermsDialogProps {
  /** Absent for an invitation. */
  of?: PersonInfo;
  onSubmit(terms: Terms): Promise<unknown>;
  onClose(): void;
}

export function TermsDialog({ of: old, onSubmit, onClose }: TermsDialogProps): ReactNode {
  const [self, saving] = [usePerson(), useAction()];
  const [name, setName] = useState(old && !isUnnamed(old.person) ? old.person.name : "");
  // What is left alone follows the list, so that saving a name undoes nobody's change.
  const [edits, setEdits] = useState<Partial<Terms>>({});
  const { role = old?.person.role ?? "member", apps = old?.apps ?? [] } = edits;
  const givenName = name.trim() || old?.person.name;

  return (
    <FormDialog
      title={old ? `Change ${old.person.name}` : "Invite someone"}
      button={old ? "Save" : "Invite"}
      action={saving}
      isDisabled={!givenName}
      onSubmit={() => onSubmit({ name: givenName ?? "", role, apps })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        description="As Activity, the audit log and the apps will show it."
        placeholder={old?.person.name}
        autoComplete="off"
        isFirst
        value={name}
        onChange={setName}
      />
      {isOwner(self) && <Roles chosen={role} onChange={(role) => setEdits({ ...edits, role })} />}
      {isOwner(self) && role !== "owner" && (
        <fieldset className="stack">
          <legend>Apps</legend>
          <AppChoices chosen={apps} onChange={(apps) => setEdits({ ...edits, apps })} />
          <p className="muted small">
            They can read and change all that these apps hold.
            {old && " What you take away, their tokens lose for good."}
          </p>
        </fieldset>
      )}
      {isOwner(self) && old?.person.id === self.id && role !== "owner" && (
        <Notice tone="warning" title="This is you">
          Only another owner can make you an owner again.
        </Notice>
      )}
    </FormDialog>
  );
}

function Roles({ chosen, onChange }: { chosen: string; onChange(role: string): void }): ReactNode {
  const group = useId();
  return (
    <fieldset className="stack">
      <legend>Role</legend>
      {Object.entries(ROLES).map(([role, meaning]) => (
        <div key={role} className="checkbox">
          <input
            id={group + role}
            type="radio"
            name={group}
            checked={role === chosen}
            aria-describedby={`${group}${role}-meaning`}
            onChange={() => onChange(role)}
          />
          <label htmlFor={group + role}>{roleTitle({ role })}</label>
          <p id={`${group}${role}-meaning`} className="muted small">
            {meaning}
          </p>
        </div>
      ))}
    </fieldset>
  );
}
