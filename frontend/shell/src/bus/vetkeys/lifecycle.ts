// A tile's request to change one of its slots, which the owner answers once.
import type { VetKeysLifecycleResult } from "neutron-tools/protocol";

import { whileCurrent } from "../../canisters/frame.ts";
import { answer, type KeyAction, type KeySlot } from "../../kernel/client.ts";
import { isOwner } from "../../kernel/roles.ts";
import type { Parts } from "../parts.ts";
import type { Session } from "../session.ts";
import { refusal } from "./errors.ts";
import { readChange } from "./payloads.ts";
import { summaryOf } from "./replies.ts";
import { declaredPurpose, findSlot } from "./slots.ts";
import { KEYS_TOPIC } from "./topic.ts";

export async function requestChange(
  { host: { kernel }, prompts, state }: Parts,
  caller: Session,
  payload: unknown,
): Promise<VetKeysLifecycleResult> {
  const { slot, action } = readChange(payload);
  if (!isOwner(caller.person)) throw refusal("owner_required");
  const requireNoPrompt = (): void => {
    if (prompts.isAsking) throw refusal("busy");
  };
  requireNoPrompt();
  if (!caller.isFocused() && !(await caller.hasGesture())) throw refusal("source_gone");

  const shown = await findSlot(kernel, caller, slot);
  const purpose = declaredPurpose(caller, slot) ?? shown?.purpose;
  if (purpose === undefined) throw refusal("not_declared");
  requirePossible(action, shown);
  requireNoPrompt();
  await caller.ask({ kind: "key_change", slot, purpose, action });

  // The owner agreed to change that slot, and not one that has since taken its name.
  if (shown && (await findSlot(kernel, caller, slot))?.uid !== shown.uid) {
    throw refusal("not_reserved");
  }
  const pending = answer(kernel.actor.vetkey_change(caller.app.id, slot, action));
  const [changed] = await whileCurrent(caller, pending);
  state.publish(caller.app.id, KEYS_TOPIC, String(Date.now()));
  return changed ? { slot: summaryOf(changed), retired: false } : { slot: null, retired: true };
}

/** Spares the owner a question whose answer the kernel would refuse. */
function requirePossible(action: KeyAction, slot: KeySlot | undefined): void {
  if ("reserve" in action) return;
  if (!slot) throw refusal("not_reserved");
  const previous = slot.previous[0]?.generation;
  if ("rotate" in action) {
    if (slot.status === "manifest_suspended") throw refusal("manifest_suspended");
    if (slot.status !== "enabled") throw refusal("disabled");
    if (previous !== undefined) throw refusal("generation_unavailable");
  }
  if ("retire_generation" in action && action.retire_generation !== previous) {
    throw refusal("generation_unavailable");
  }
}
