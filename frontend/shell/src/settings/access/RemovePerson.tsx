// Shows what ends with a person, and removes them.
import { Notice } from "neutron-ui";
import type { ReactNode } from "react";

import { answer, type PersonInfo } from "../../kernel/client.ts";
import { toast, useKernel, usePerson } from "../../state.ts";
import { ConfirmRemoval, Loaded } from "../parts.tsx";
import { useTokens } from "./lists.ts";

interface RemovePersonProps {
  of: PersonInfo;
  onRemoved(): Promise<unknown>;
  onClose(): void;
}

export function RemovePerson({ of: { person, devices }, ...props }: RemovePersonProps): ReactNode {
  const [{ actor }, self, tokens] = [useKernel(), usePerson(), useTokens()];

  async function remove(): Promise<void> {
    await answer(actor.person_remove(person.id));
    toast(`${person.name} is removed.`);
    await Promise.all([props.onRemoved(), tokens.mutate()]);
  }

  return (
    <ConfirmRemoval of={person.name} onConfirm={remove} onClose={props.onClose}>
      <Ending title="Devices that are signed out" names={devices.map(({ label }) => label)} />
      <Loaded read={tokens} what="the tokens">
        {(all) => (
          <Ending
            title="Tokens that stop working"
            names={all.filter((it) => it.person[0]?.id === person.id).map(({ name }) => name)}
          />
        )}
      </Loaded>
      <p>Their waiting requests end too. What they have made in the apps stays.</p>
      {person.id === self.id && (
        <Notice tone="warning" title="This is you">
          To get back in, you will need an invitation from another owner.
        </Notice>
      )}
    </ConfirmRemoval>
  );
}

function Ending({ title, names }: { title: string; names: readonly string[] }): ReactNode {
  return (
    <div className="ending">
      <h3>{title}</h3>
      {names.length === 0 ? (
        <p className="muted">None</p>
      ) : (
        <ul aria-label={title}>
          {names.map((name, index) => (
            <li key={index}>{name}</li>
          ))}
        </ul>
      )}
    </div>
  );
}
