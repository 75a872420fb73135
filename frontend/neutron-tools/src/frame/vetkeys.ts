// vetKeys: an app names a slot, and the kernel decides everything else about the key.
import { demand, exactly, oneOf } from "../json/shape.ts";
import type { JsonObject } from "../json/value.ts";
import type {
  VetKeyDeriveOptions,
  VetKeyDeriveRequest,
  VetKeyDeriveResult,
  VetKeyPublicInfo,
  VetKeysLifecycleRequest,
  VetKeysLifecycleResult,
  VetKeysListResult,
} from "../types/vetkeys.ts";
import { ask } from "./port.ts";
import * as shape from "./vetkeys_shapes.ts";

type KeyName = { slot: string; generation: string | bigint };

const isAction = oneOf(
  "reserve",
  "enable",
  "disable",
  "rotate",
  "retireGeneration",
  "transfer",
  "retireSlot",
);

export async function requestVetKeys(
  request: VetKeysLifecycleRequest,
  timeout = 0,
): Promise<VetKeysLifecycleResult> {
  const payload: JsonObject = {
    action: demand(isAction, request.action, `'${request.action}' is not a vetKeys action`),
    slot: slotOf(request),
  };
  if (request.action === "retireGeneration") payload.generation = keyOf(request).generation;
  if (request.action === "transfer") {
    payload.newHolder = demand(
      shape.isPrincipalText,
      request.newHolder,
      "Give newHolder as a principal's text",
    );
  }
  const isReply = request.action === "retireSlot" ? shape.isRetired : shape.isChanged;
  return ask<VetKeysLifecycleResult>("vetkeys.request", payload, timeout, isReply);
}

export function listVetKeys(timeout = 10): Promise<VetKeysListResult> {
  return ask("vetkeys.list", {}, timeout, shape.isSlotList);
}

export async function getVetKeyPublicKey(
  request: KeyName,
  timeout = 300,
): Promise<VetKeyPublicInfo> {
  const key = keyOf(request);
  return ask("vetkeys.publicKey", key, timeout, shape.publicInfoOf(key));
}

/** Fails unless the shell sends exactly one challenge before the key. */
export function deriveVetKey(
  request: VetKeyDeriveRequest,
  { onChallenge, timeout = 90 }: VetKeyDeriveOptions,
): Promise<VetKeyDeriveResult> {
  return new Promise((resolve, reject) => {
    const key = keyOf(request);
    const payload = {
      ...key,
      transportPublicKey: bytesOf(request.transportPublicKey, 48, "transportPublicKey"),
      requestNonce: bytesOf(request.requestNonce, 32, "requestNonce"),
    };
    const isResult = exactly<VetKeyDeriveResult>({
      encryptedKey: shape.bytes(192),
      publicInfo: shape.publicInfoOf(key),
    });
    let challenges = 0;
    const challenge = async (value: unknown): Promise<void> => {
      if (++challenges > 1) throw new Error("The shell sent more than one vetKeys challenge");
      await onChallenge(
        demand(shape.isChallenge, value, "The shell's vetKeys challenge is malformed"),
      );
    };
    const onProgress = (value: unknown): void => void challenge(value).catch(reject);
    ask("vetkeys.derive.begin", payload, { timeout, onProgress }, isResult).then((result) => {
      if (challenges === 1) resolve(result);
      else reject(new Error("The shell sent a key without exactly one challenge"));
    }, reject);
  });
}

/** Call it from `onChallenge`. No person is asked. */
export async function approveVetKeyDerivation(
  { challengeId }: { challengeId: string },
  timeout = 10,
): Promise<void> {
  demand(shape.isChallengeId, challengeId, "Give the challengeId that onChallenge received");
  await ask("vetkeys.derive.approve", { challengeId }, timeout, exactly({ approved: oneOf(true) }));
}

function slotOf({ slot }: { slot: string }): string {
  return demand(
    shape.isSlot,
    slot,
    "A slot is 1 to 40 small letters, digits or '_', and starts with a letter",
  );
}

function keyOf(key: KeyName): { slot: string; generation: string } {
  const generation = demand(
    shape.isGeneration,
    String(key.generation),
    "A generation is a whole number from 1 to 2^64 - 1",
  );
  return { slot: slotOf(key), generation };
}

function bytesOf(given: Uint8Array | number[], length: number, name: string): number[] {
  return demand(shape.bytes(length), Array.from(given), `${name} must be ${length} bytes`);
}
