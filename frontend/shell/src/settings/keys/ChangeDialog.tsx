// The question asked before a key is changed.
import { Principal } from "@icp-sdk/core/principal";
import { Confirm, Select } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { KEYS_TOPIC } from "../../bus/vetkeys/topic.ts";
import { Consequences, describeChange } from "../../bus/vetkeys/wording.tsx";
import { answer, type KeyAction } from "../../kernel/client.ts";
import { Visible } from "../../prompts/Visible.tsx";
import { useBus, useKernel } from "../../state.ts";
import type { Key, Owners } from "./keys.ts";

interface ChangeDialogProps {
  of: Key;
  action: KeyAction;
  /** The devices to which it could be transferred. */
  heirs: Owners;
  onChange(): Promise<unknown>;
  onClose(): void;
}

export function ChangeDialog(props: ChangeDialogProps): ReactNode {
  const { app, id } = props.of;
  const { actor } = useKernel();
  const bus = useBus();
  const [action, setAction] = useState(props.action);
  const { title, verb, loss } = describeChange(action);

  async function change(): Promise<void> {
    await answer(actor.vetkey_change(app.id, id, action)).finally(props.onChange);
    bus.publishState(app.id, KEYS_TOPIC, String(Date.now()));
  }

  return (
    <Confirm
      title={title}
      confirmLabel={verb}
      danger={loss !== undefined}
      onConfirm={change}
      onClose={props.onClose}
    >
      <p>
        <strong>
          <Visible text={app.name} />
        </strong>{" "}
        <code>
          {app.id}/{id}
        </code>
      </p>
      {"transfer" in action && (
        <Select
          label="New holder"
          options={Array.from(props.heirs, ([value, name]) => ({
            value,
            label: `${name} (${value.slice(0, 5)})`,
          }))}
          value={action.transfer.toText()}
          onChange={(heir) => setAction({ transfer: Principal.fromText(heir) })}
        />
      )}
      <Consequences action={action} />
    </Confirm>
  );
}
