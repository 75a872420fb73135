// The exact shapes of vetKeys messages.
import {
  between,
  exactly,
  isText,
  listOf,
  matching,
  nullable,
  oneOf,
  type Guard,
  type Guarded,
} from "../json/shape.ts";

const KEY_NAMES = { production: "key_1", local: "test_key_1" } as const;

const isKeyName = oneOf(...Object.values(KEY_NAMES));
const isDecimal = matching(/^(0|[1-9]\d{0,38})$/);
export const isPrincipalText = matching(/^[a-z0-9-]{5,63}$/);
export const isSlot = matching(/^[a-z][a-z0-9_]{0,39}$/);
export const isChallengeId = matching(/^vkc_[0-9a-f]{32}$/);

export function isGeneration(value: unknown): value is string {
  return isDecimal(value) && value !== "0" && BigInt(value) < 2n ** 64n;
}

export function bytes(length: number): Guard<number[]> {
  return listOf(between(0, 255), length, length);
}

export const isChallenge = exactly({
  type: oneOf("challenge"),
  challengeId: isChallengeId,
  expiresAt: isDecimal,
});

export const isPublicInfo = exactly({
  canisterPrincipal: isPrincipalText,
  slot: isText,
  generation: isText,
  suite: oneOf("bls12_381_g2"),
  keyName: isKeyName,
  publicKey: bytes(96),
  publicFingerprint: bytes(32),
  derivationInput: bytes(32),
});

/** Public material, and for the key that was asked for. */
export function publicInfoOf(key: { slot: string; generation: string }): typeof isPublicInfo {
  return (value): value is Guarded<typeof isPublicInfo> =>
    isPublicInfo(value) && value.slot === key.slot && value.generation === key.generation;
}

const hasSummaryShape = exactly({
  slot: isSlot,
  purpose: isText,
  keyHolder: isPrincipalText,
  status: oneOf("enabled", "disabled", "manifest_suspended"),
  environment: oneOf("production", "local"),
  currentGeneration: isGeneration,
  previousGeneration: nullable(isGeneration),
  generations: listOf(
    exactly({
      generation: isGeneration,
      status: oneOf("current", "previous"),
      keyName: isKeyName,
      publicFingerprint: nullable(bytes(32)),
    }),
    1,
    2,
  ),
  createdAt: isDecimal,
  updatedAt: isDecimal,
  lastUsedAt: nullable(isDecimal),
  totalDerivations: isDecimal,
  approximateCycleSpend: isDecimal,
});

/** A previous generation keeps its master key, so that an app can move its data off a test key. */
export function isSummary(value: unknown): value is Guarded<typeof hasSummaryShape> {
  return (
    hasSummaryShape(value) &&
    value.generations.every(
      ({ status, keyName }) => status === "previous" || keyName === KEY_NAMES[value.environment],
    )
  );
}

export const isSlotList = exactly({ slots: listOf(isSummary, 0, Infinity) });
export const isChanged = exactly({ slot: isSummary, retired: oneOf(false) });
export const isRetired = exactly({ slot: oneOf(null), retired: oneOf(true) });
