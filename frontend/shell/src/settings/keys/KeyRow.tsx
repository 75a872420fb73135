// One key: how it stands, and the changes that are open to this owner.
import { Principal } from "@icp-sdk/core/principal";
import { Badge, Button, Notice, type Tone, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { describeChange } from "../../bus/vetkeys/wording.tsx";
import { answer, type KeyAction } from "../../kernel/client.ts";
import { Visible } from "../../prompts/Visible.tsx";
import { useKernel, usePrincipal } from "../../state.ts";
import { Failure } from "../parts.tsx";
import { ChangeDialog } from "./ChangeDialog.tsx";
import { KeyFacts } from "./KeyFacts.tsx";
import type { Key, Owners } from "./keys.ts";

interface KeyRowProps {
  of: Key;
  owners: Owners;
  onChange(): Promise<unknown>;
}

export function KeyRow({ of: key, owners, onChange }: KeyRowProps): ReactNode {
  const self = usePrincipal();
  const [asking, setAsking] = useState<KeyAction>();
  const { app, id, purpose, slot } = key;
  const holder = slot?.key_holder.toText();
  const isAnothers = holder !== undefined && holder !== self && owners.has(holder);
  const heirs = new Map([...owners].filter(([device]) => device !== holder));
  const [tone, status] = statusOf(key);

  return (
    <li className="key stack" aria-label={`${app.name}: ${id}`}>
      <div>
        <p className="row">
          <strong>
            <Visible text={app.name} />
          </strong>
          <code>
            {app.id}/{id}
          </code>
          <Badge tone={tone}>{status}</Badge>
        </p>
        <p className="muted">
          <Visible text={purpose} />
        </p>
      </div>
      {slot && <KeyFacts slot={slot} owners={owners} />}
      {slot?.status === "manifest_suspended" && (
        <Notice tone="warning" title="An update dropped this key from the app">
          Nothing is lost. The key can be enabled while the app declares it.
        </Notice>
      )}
      {key.isSwitchedOff && <SwitchedOff of={key} onChange={onChange} />}
      {isAnothers ? (
        <p className="muted small">Only its holder can change this key.</p>
      ) : (
        <div className="row">
          {actionsFor(key, [...heirs.keys()]).map((action) => {
            const { verb, loss } = describeChange(action);
            return (
              <Button
                key={verb}
                size="small"
                className={loss && "loses-data"}
                onPress={() => setAsking(action)}
              >
                {"retire_generation" in action ? `${verb} ${action.retire_generation}` : verb}
              </Button>
            );
          })}
        </div>
      )}
      {asking && (
        <ChangeDialog
          of={key}
          action={asking}
          heirs={heirs}
          onChange={onChange}
          onClose={() => setAsking(undefined)}
        />
      )}
    </li>
  );
}

function statusOf({ slot, isSwitchedOff }: Key): [Tone, string] {
  if (!slot) return ["neutral", "Not reserved"];
  if (slot.status === "manifest_suspended") return ["warning", "Suspended"];
  if (slot.status !== "enabled") return ["warning", "Disabled"];
  return isSwitchedOff ? ["warning", "Switched off"] : ["success", "Enabled"];
}

function actionsFor({ slot, isDeclared }: Key, [heir]: readonly string[]): KeyAction[] {
  if (!slot) return [{ reserve: null }];
  const [previous] = slot.previous;
  const isEnabled = slot.status === "enabled";
  const actions: KeyAction[] = [];
  if (isDeclared) {
    if (isEnabled && !previous) actions.push({ rotate: null });
    actions.push(isEnabled ? { disable: null } : { enable: null });
    if (heir) actions.push({ transfer: Principal.fromText(heir) });
    if (previous) actions.push({ retire_generation: previous.generation });
  }
  return [...actions, { retire_slot: null }];
}

function SwitchedOff({ of: { app, id }, onChange }: Omit<KeyRowProps, "owners">): ReactNode {
  const { actor } = useKernel();
  const switching = useAction();
  async function switchOn(): Promise<void> {
    await answer(actor.resource_switch({ app: app.id, kind: "vetkeys", id }, true));
    await onChange();
  }
  const button = (
    <Button size="small" isPending={switching.isPending} onPress={() => switching.run(switchOn)}>
      Switch on
    </Button>
  );
  return (
    <>
      <Notice tone="warning" action={button}>
        An owner has switched this key off, so the app cannot get it.
      </Notice>
      <Failure of={switching} />
    </>
  );
}
