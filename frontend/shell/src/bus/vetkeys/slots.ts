// An app's own slots. The kernel shows a person those of all their apps, so here they are narrowed.
import { whileCurrent } from "../../canisters/frame.ts";
import { answer, type Kernel, type KeySlot } from "../../kernel/client.ts";
import type { Caller } from "../contract.ts";
import { refusal } from "./errors.ts";
import type { KeyName } from "./payloads.ts";

export async function slotsOf({ actor }: Kernel, caller: Caller): Promise<KeySlot[]> {
  const slots = await whileCurrent(caller, answer(actor.vetkey_list()));
  return slots.filter(({ app }) => app === caller.app.id);
}

export async function findSlot(
  kernel: Kernel,
  caller: Caller,
  id: string,
): Promise<KeySlot | undefined> {
  return (await slotsOf(kernel, caller)).find(({ slot }) => slot === id);
}

export function declaredPurpose({ app }: Caller, slot: string): string | undefined {
  return app.manifest.capabilities?.vetkeys?.slots.find(({ id }) => id === slot)?.purpose;
}

/** Throws unless the slot is declared, reserved and enabled, and has that generation. */
export async function usableSlot(kernel: Kernel, caller: Caller, key: KeyName): Promise<KeySlot> {
  const slot = await findSlot(kernel, caller, key.slot);
  if (slot?.status === "manifest_suspended") throw refusal("manifest_suspended");
  if (declaredPurpose(caller, key.slot) === undefined) throw refusal("not_declared");
  if (!slot) throw refusal("not_reserved");
  if (slot.status !== "enabled") throw refusal("disabled");
  const kept = [slot.current, ...slot.previous].map(({ generation }) => String(generation));
  if (!kept.includes(key.generation)) throw refusal("generation_unavailable");
  return slot;
}
