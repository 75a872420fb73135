// The form that renames a device, or adds one by its principal.
import { Principal } from "@icp-sdk/core/principal";
import { Notice, TextField, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { answer, type Device, type Person } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";
import { FormDialog } from "../parts.tsx";

interface DeviceDialogProps {
  person: Person;
  /** Absent for a new one. */
  device?: Device;
  onChange(): Promise<unknown>;
  onClose(): void;
}

export function DeviceDialog({ person, device, onChange, onClose }: DeviceDialogProps): ReactNode {
  const [{ actor }, saving] = [useKernel(), useAction()];
  const [typed, setTyped] = useState("");
  const [label, setLabel] = useState(device?.label ?? "Internet Identity");

  async function save(): Promise<void> {
    await answer(actor.device_put(person.id, device?.principal ?? parsePrincipal(typed), label));
    await onChange();
    onClose();
  }

  return (
    <FormDialog
      title={device ? "Rename this device" : `Add a device for ${person.name}`}
      button={device ? "Save" : "Add"}
      action={saving}
      isDisabled={label.trim() === ""}
      onSubmit={save}
      onClose={onClose}
    >
      {!device && (
        <TextField
          label="Principal"
          description="A browser that is not paired shows it, once it has signed in with Internet Identity."
          autoComplete="off"
          spellCheck="false"
          isFirst
          value={typed}
          onChange={setTyped}
        />
      )}
      <TextField label="Name" autoComplete="off" isFirst value={label} onChange={setLabel} />
      {!device && (
        <Notice tone="warning">Whoever holds that principal acts as {person.name}.</Notice>
      )}
    </FormDialog>
  );
}

function parsePrincipal(typed: string): Principal {
  try {
    return Principal.fromText(typed.replace(/[\s\p{Cf}]/gu, "").toLowerCase());
  } catch {
    throw new Error("That is not a principal. Copy the whole of it, with its dashes.");
  }
}
