// How a vetKeys action fails: a code, a fixed message, and nothing of the cause.
import type { VetKeysErrorCode } from "neutron-tools/protocol";
import { isUnanswered, messageOf } from "neutron-ui/errors";

import { WireError } from "../contract.ts";

const MESSAGES: Record<VetKeysErrorCode, string> = {
  not_declared: "The app's manifest does not declare this key.",
  not_reserved: "No owner has reserved this key for the app.",
  manifest_suspended: "An update dropped this key from the app's manifest.",
  disabled: "An owner has disabled this key.",
  generation_unavailable: "That generation of the key is not available.",
  invalid_request: "The request for a key is malformed.",
  challenge_expired: "The request for a key was not approved in time.",
  challenge_consumed: "The challenge was already used, or is unknown.",
  busy: "Another request is under way. Try again when it has ended.",
  low_cycles: "This Neutron has too few cycles to pay for the key.",
  management_failure: "The network did not provide the key.",
  source_gone: "This frame may not make that request for a key now.",
  owner_required: "It takes an owner to reserve a key, and its holder to change it.",
  key_unavailable: "The key is not available.",
};

/** The codes of the kernel and of the bus that go by another name here. */
const RENAMED = new Map<unknown, VetKeysErrorCode>([
  ["invalid_arguments", "invalid_request"],
  ["invalid_principal", "invalid_request"],
  ["owner_only", "owner_required"],
  ["unauthenticated", "owner_required"],
  ["APP_PAUSED", "source_gone"],
  ["REQUEST_CANCELLED", "source_gone"],
  ["REQUEST_EXPIRED", "challenge_expired"],
  ["UI_BUSY", "busy"],
]);

export function refusal(code: VetKeysErrorCode, message = MESSAGES[code]): WireError {
  return new WireError({ name: "VetKeysError", message, code });
}

export function asRefusal(error: unknown): WireError {
  if (error instanceof WireError) return error;
  if (isUnanswered(error)) return refusal("key_unavailable", messageOf(error));
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return refusal(isCode(code) ? code : (RENAMED.get(code) ?? "key_unavailable"));
}

function isCode(code: unknown): code is VetKeysErrorCode {
  return typeof code === "string" && Object.hasOwn(MESSAGES, code);
}
