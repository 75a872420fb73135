// One person's devices, and the two ways to add one.
import { Link } from "lucide-react";
import { Badge, Button, Notice, Time, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import {
  answer,
  type Device,
  type Pairing,
  type Person,
  type PersonInfo,
} from "../../kernel/client.ts";
import { toast, useKernel, usePerson, usePrincipal } from "../../state.ts";
import { ConfirmRemoval, Failure, RowButton } from "../parts.tsx";
import { DeviceDialog } from "./DeviceDialog.tsx";
import { LinkDialog } from "./LinkDialog.tsx";

interface DevicesProps {
  of: PersonInfo;
  onChange(): Promise<unknown>;
}

export function Devices({ of: { person, devices }, onChange }: DevicesProps): ReactNode {
  const [{ actor }, self, linking] = [useKernel(), usePerson(), useAction()];
  const [adding, setAdding] = useState<"principal" | Pairing>();
  const close = (): void => setAdding(undefined);
  const link = async (): Promise<void> => setAdding(await answer(actor.pair_begin([person.id])));
  return (
    <div className="devices stack">
      {devices.length > 0 && (
        <ul className="stack" aria-label="Devices">
          {devices.map((device) => (
            <DeviceRow key={device.principal.toText()} {...{ person, device, onChange }} />
          ))}
        </ul>
      )}
      <div className="row">
        <Button
          size="small"
          icon={Link}
          isPending={linking.isPending}
          onPress={() => linking.run(link)}
        >
          {person.id === self.id ? "Make a pairing link" : "Make a new link"}
        </Button>
        <Button variant="quiet" size="small" onPress={() => setAdding("principal")}>
          Add by principal
        </Button>
      </div>
      <Failure of={linking} />
      {adding === "principal" && <DeviceDialog {...{ person, onChange }} onClose={close} />}
      {typeof adding === "object" && <LinkDialog pairing={adding} onClose={close} />}
    </div>
  );
}

interface DeviceRowProps {
  person: Person;
  device: Device;
  onChange(): Promise<unknown>;
}

function DeviceRow(props: DeviceRowProps): ReactNode {
  const {
    principal,
    label,
    added_at_ms,
    used_at_ms: [usedAt],
  } = props.device;
  const { actor } = useKernel();
  const isThis = usePrincipal() === principal.toText();
  const [asking, setAsking] = useState<"rename" | "remove">();
  const close = (): void => setAsking(undefined);

  async function remove(): Promise<void> {
    await answer(actor.device_remove(principal));
    toast(`${label} is signed out.`);
    await props.onChange();
  }

  return (
    <li className="item" aria-label={label}>
      <div className="grow">
        <p className="row">
          {label}
          {isThis && <Badge tone="info">This browser</Badge>}
        </p>
        <p className="muted small">
          Added <Time at={added_at_ms} />
          {usedAt !== undefined && (
            <>
              {" "}
              · Last used <Time at={usedAt} />
            </>
          )}{" "}
          · <code title={principal.toText()}>{principal.toText().slice(0, 11)}…</code>
        </p>
      </div>
      <div className="row">
        <RowButton verb="Rename" of={label} onPress={() => setAsking("rename")} />
        <RowButton verb="Remove" of={label} onPress={() => setAsking("remove")} />
      </div>
      {asking === "rename" && <DeviceDialog {...props} onClose={close} />}
      {asking === "remove" && (
        <ConfirmRemoval of={label} onConfirm={remove} onClose={close}>
          <code>{principal.toText()}</code>
          <p>
            It is signed out at once. {props.person.name}'s other devices and tokens keep working.
          </p>
          {isThis && (
            <Notice tone="warning" title="This is the browser that you are using">
              To get back in here, you will need a new pairing link.
            </Notice>
          )}
        </ConfirmRemoval>
      )}
    </li>
  );
}
