// Key slots, their derivation and its errors.
import type { isChallenge, isPublicInfo, isSummary } from "../frame/vetkeys_shapes.ts";
import type { Guarded } from "../json/shape.ts";

export const VET_KEYS_ERROR_CODES = [
  "not_declared",
  "not_reserved",
  "manifest_suspended",
  "disabled",
  "generation_unavailable",
  "invalid_request",
  "challenge_expired",
  "challenge_consumed",
  "busy",
  "low_cycles",
  "management_failure",
  "source_gone",
  "owner_required",
  "key_unavailable",
] as const;

export type VetKeysErrorCode = (typeof VET_KEYS_ERROR_CODES)[number];
export type VetKeysError = Error & { code: VetKeysErrorCode };

export function isVetKeysError(value: unknown): value is VetKeysError {
  return (
    value instanceof Error &&
    "code" in value &&
    VET_KEYS_ERROR_CODES.some((code) => code === value.code) &&
    !("retryAfterSeconds" in value)
  );
}

export type VetKeySlotSummary = Guarded<typeof isSummary>;
export type VetKeysEnvironment = VetKeySlotSummary["environment"];
export type VetKeySlotStatus = VetKeySlotSummary["status"];
export type VetKeyGenerationSummary = VetKeySlotSummary["generations"][number];
export type VetKeyGenerationStatus = VetKeyGenerationSummary["status"];
export type VetKeyPublicInfo = Guarded<typeof isPublicInfo>;

export type VetKeysLifecycleRequest =
  | { action: "reserve" | "enable" | "disable" | "rotate" | "retireSlot"; slot: string }
  | { action: "retireGeneration"; slot: string; generation: string | bigint }
  | { action: "transfer"; slot: string; newHolder: string };

export type VetKeysLifecycleResult = { slot: VetKeySlotSummary | null; retired: boolean };
export type VetKeysListResult = { slots: VetKeySlotSummary[] };

export type VetKeyDeriveRequest = {
  slot: string;
  generation: string | bigint;
  transportPublicKey: Uint8Array | number[];
  requestNonce: Uint8Array | number[];
};
export type VetKeyDeriveChallenge = Guarded<typeof isChallenge>;
export type VetKeyDeriveOptions = {
  /** Must call `approveVetKeyDerivation` at once. If it fails, so does the derivation. */
  onChallenge(challenge: VetKeyDeriveChallenge): unknown;
  timeout?: number;
};
export type VetKeyDeriveResult = { encryptedKey: number[]; publicInfo: VetKeyPublicInfo };
