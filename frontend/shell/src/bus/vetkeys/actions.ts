// The five actions, for a frame whose manifest and role allow them.
import type { JsonValue, VetKeyDeriveResult } from "neutron-tools/protocol";
import type { ReportProgress } from "neutron-tools/src/wire/channel.js";

import { frameOf, whileCurrent } from "../../canisters/frame.ts";
import { answer, type Kernel, Refused } from "../../kernel/client.ts";
import { inFlightLimit } from "../in-flight.ts";
import type { Parts } from "../parts.ts";
import type { Session } from "../session.ts";
import { Challenges } from "./challenges.ts";
import { refusal } from "./errors.ts";
import type { VetKeysAction } from "./index.ts";
import { requestChange } from "./lifecycle.ts";
import { isApproval, isDeriveRequest, isEmpty, isKeyName, read } from "./payloads.ts";
import { publicInfoOf, summaryOf } from "./replies.ts";
import { slotsOf, usableSlot } from "./slots.ts";

interface Request {
  readonly bus: Parts;
  readonly caller: Session;
  readonly payload: unknown;
  readonly onProgress: ReportProgress;
}

class Work {
  readonly challenges = new Challenges();
  /** For each frame. An approval is left out, so that a challenge can always be answered. */
  readonly asRequest = inFlightLimit(8);
  /** For each app. */
  readonly asLookup = inFlightLimit(4);
}

const workByBus = new WeakMap<Parts, Work>();

function workOf(bus: Parts): Work {
  const work = workByBus.get(bus) ?? new Work();
  workByBus.set(bus, work);
  return work;
}

async function list({ bus, caller, payload }: Request): Promise<JsonValue> {
  read(isEmpty, payload);
  return { slots: (await slotsOf(bus.host.kernel, caller)).map(summaryOf) };
}

async function publicKey({ bus, caller, payload }: Request): Promise<JsonValue> {
  const { slot, generation } = read(isKeyName, payload);
  const name = { app: caller.app.id, slot, generation: BigInt(generation) };
  const lookUp = () => answer(bus.host.kernel.actor.vetkey_public(name));
  return publicInfoOf(await whileCurrent(caller, workOf(bus).asLookup(lookUp, name.app)));
}

async function begin({ bus, caller, payload, onProgress }: Request): Promise<VetKeyDeriveResult> {
  const { kernel } = bus.host;
  const request = read(isDeriveRequest, payload);
  const { uid } = await usableSlot(kernel, caller, request);
  const derived = await workOf(bus).challenges.issue(caller, onProgress, () =>
    answer(
      kernel.actor.vetkey_derive({
        frame: frameOf(caller, false),
        slot: request.slot,
        expected_slot_uid: uid,
        generation: BigInt(request.generation),
        transport_public_key: Uint8Array.from(request.transportPublicKey),
      }),
    ).catch((error: unknown) => blameStaleFrame(error, kernel, caller)),
  );
  if ((await usableSlot(kernel, caller, request)).uid !== uid) throw refusal("key_unavailable");
  return {
    encryptedKey: Array.from(derived.encrypted_key),
    publicInfo: publicInfoOf(derived.public),
  };
}

/** The kernel has one code for a removed device and a replaced app. Only a person can list. */
async function blameStaleFrame(error: unknown, kernel: Kernel, caller: Session): Promise<never> {
  if (!(error instanceof Refused && error.code === "unauthenticated")) throw error;
  await slotsOf(kernel, caller);
  throw refusal("source_gone");
}

function approve({ bus, caller, payload }: Request): JsonValue {
  workOf(bus).challenges.approve(caller, read(isApproval, payload).challengeId);
  return { approved: true };
}

type Action = (request: Request) => JsonValue | Promise<JsonValue>;

function limited(action: (request: Request) => Promise<JsonValue>): Action {
  return (request) => workOf(request.bus).asRequest(() => action(request), request.caller);
}

export const ACTIONS: Record<VetKeysAction, Action> = {
  "vetkeys.list": limited(list),
  "vetkeys.request": limited(({ bus, caller, payload }) => requestChange(bus, caller, payload)),
  "vetkeys.publicKey": limited(publicKey),
  "vetkeys.derive.begin": limited(begin),
  "vetkeys.derive.approve": approve,
};
