// Every key that an app declares or still holds.
import { answer, type Kernel, type KeySlot, type Resource } from "../../kernel/client.ts";
import type { InstalledApp } from "../../kernel/installed.ts";
import { isOwner } from "../../kernel/roles.ts";

export interface Key {
  readonly app: InstalledApp;
  readonly id: string;
  readonly purpose: string;
  readonly isDeclared: boolean;
  /** Absent until it is reserved. */
  readonly slot?: KeySlot;
  /** Off by the switch that every resource has. */
  readonly isSwitchedOff: boolean;
}

/** By principal, each owner's device in words. */
export type Owners = ReadonlyMap<string, string>;

export interface Records {
  readonly slots: readonly KeySlot[];
  readonly resources: readonly Resource[];
  readonly owners: Owners;
}

export async function readRecords({ actor }: Kernel): Promise<Records> {
  const [slots, resources, people] = await Promise.all([
    answer(actor.vetkey_list()),
    answer(actor.resource_list()),
    answer(actor.person_list()),
  ]);
  const owners = people
    .filter(({ person }) => isOwner(person))
    .flatMap(({ person, devices }) =>
      devices.map((it) => [it.principal.toText(), `${person.name}: ${it.label}`] as const),
    );
  return { slots, resources, owners: new Map(owners) };
}

export function keysOf(app: InstalledApp, { slots, resources }: Records): Key[] {
  const declared = app.manifest.capabilities?.vetkeys?.slots ?? [];
  const reserved = slots.filter((slot) => slot.app === app.id);
  const dropped = reserved
    .filter(({ slot }) => !declared.some(({ id }) => id === slot))
    .map(({ slot, purpose }) => ({ id: slot, purpose }));
  const switchedOff = resources
    .filter(({ name, enabled }) => !enabled && name.app === app.id && name.kind === "vetkeys")
    .map(({ name }) => name.id);
  return [...declared, ...dropped].map((key) => ({
    ...key,
    app,
    isDeclared: declared.includes(key),
    slot: reserved.find(({ slot }) => slot === key.id),
    isSwitchedOff: switchedOff.includes(key.id),
  }));
}
