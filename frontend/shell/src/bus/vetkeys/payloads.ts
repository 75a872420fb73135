// What a frame may send. No payload names an app: the port does.
import { Principal } from "@icp-sdk/core/principal";
import * as shape from "neutron-tools/src/frame/vetkeys_shapes.js";
import { exactly, type Guard, oneOf } from "neutron-tools/src/json/shape.js";

import type { KeyAction } from "../../kernel/client.ts";
import { refusal } from "./errors.ts";

export interface KeyName {
  readonly slot: string;
  readonly generation: string;
}

const keyName = { slot: shape.isSlot, generation: shape.isGeneration };

export const isEmpty = exactly<Record<never, never>>({});
export const isKeyName = exactly<KeyName>(keyName);
export const isApproval = exactly({ challengeId: shape.isChallengeId });
export const isDeriveRequest = exactly({
  ...keyName,
  transportPublicKey: shape.bytes(48),
  requestNonce: shape.bytes(32),
});

export function read<T>(guard: Guard<T>, payload: unknown): T {
  if (!guard(payload)) throw refusal("invalid_request");
  return payload;
}

const PLAIN_ACTIONS = {
  reserve: { reserve: null },
  enable: { enable: null },
  disable: { disable: null },
  rotate: { rotate: null },
  retireSlot: { retire_slot: null },
} satisfies Record<string, KeyAction>;

const isPlainChange = exactly({
  action: oneOf("reserve", "enable", "disable", "rotate", "retireSlot"),
  slot: shape.isSlot,
});
const isRetirement = exactly({ ...keyName, action: oneOf("retireGeneration") });
const isTransfer = exactly({
  action: oneOf("transfer"),
  slot: shape.isSlot,
  newHolder: shape.isPrincipalText,
});

export function readChange(payload: unknown): { slot: string; action: KeyAction } {
  if (isPlainChange(payload)) return { slot: payload.slot, action: PLAIN_ACTIONS[payload.action] };
  if (isRetirement(payload)) {
    return { slot: payload.slot, action: { retire_generation: BigInt(payload.generation) } };
  }
  const { slot, newHolder } = read(isTransfer, payload);
  try {
    return { slot, action: { transfer: Principal.fromText(newHolder) } };
  } catch {
    throw refusal("invalid_request");
  }
}
