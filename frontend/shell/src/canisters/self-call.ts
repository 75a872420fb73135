// A frame's call of its own backend's functions, through the kernel.
import {
  jsonPayloadBytes,
  type JsonValue,
  type SelfCallValue,
  type SelfCallWireBlob,
  toError,
} from "neutron-tools/protocol";
import {
  decodeSelfCallValue,
  encodeSelfCallValues,
  type SelfCallRequest,
  type SplitValue,
} from "neutron-tools/src/wire/self_call.js";

import { bytesOf } from "../bus/budget.ts";
import type { Caller, SelfCallFacts } from "../bus/contract.ts";
import { forbidden, invalid, toWire } from "../bus/errors.ts";
import { encode } from "../candid/codec.ts";
import { fromJson } from "../candid/from-json.ts";
import type { Type } from "../candid/types.ts";
import { answer, type Kernel } from "../kernel/client.ts";
import type { CanisterCall } from "../prompts/questions.ts";
import { frameOf, whileCurrent } from "./frame.ts";
import { declaredMode, ownMethod } from "./own-method.ts";
import { readReply } from "./reply.ts";
import { changeReservations, readChanges } from "./reservations.ts";
import { review } from "./review.ts";

const MAX_CALL_ERROR_LENGTH = 1000;

export async function selfCall(
  kernel: Kernel,
  caller: Caller,
  request: SelfCallRequest,
): Promise<{ ok: JsonValue; blobs: SelfCallWireBlob[]; facts: SelfCallFacts }> {
  const changes =
    request.tool === "backend_calls.request" ? readChanges(caller, request.actions) : undefined;
  admit(caller, request);
  const { method, blobs: sent } = request;
  // Each sidecar must land on a null here, and `fromJson` takes bytes only where a blob belongs.
  const args = decodeSelfCallValue(request.args, sent) as SelfCallValue[];
  const { mode, parameters, results } = await ownMethod(kernel, caller, method);
  const message = encode(parameters, fromJson(parameters, spread(args, parameters), "self"));
  const shown = (): CanisterCall => ({ method, mode, ...review(parameters, message, "self") });

  async function send(deliver: (result: SelfCallValue) => SplitValue): Promise<SplitValue> {
    const pending = kernel.actor[mode === "query" ? "function_query" : "function_call"]({
      app: caller.app.id,
      function: method,
      arguments: message,
      frame: [frameOf(caller, false)],
    });
    return readReply(results, await whileCurrent(caller, answer(pending)), "self", deliver);
  }

  /** The reservations stand whatever becomes of the call, so its failure is part of the result. */
  async function sendAfter(reservations: JsonValue): Promise<SplitValue> {
    try {
      return await send((callResult) => encodeSelfCallValues({ reservations, callResult }));
    } catch (error) {
      caller.recheck();
      const callError = toError(toWire(error)).message.slice(0, MAX_CALL_ERROR_LENGTH);
      return encodeSelfCallValues({ reservations, callError });
    }
  }

  if (request.tool === "canister.call_dialog") {
    await whileCurrent(caller, caller.ask({ kind: "canister_call", ...shown() }));
  }
  const { value: ok, blobs } = await (changes
    ? sendAfter(await changeReservations(kernel, caller, changes, shown()))
    : send(encodeSelfCallValues));
  const facts = {
    method,
    mode,
    metadataBytes: { input: jsonPayloadBytes(request.args), output: jsonPayloadBytes(ok) },
    binaryFields: { input: tally(sent), output: tally(blobs) },
  };
  return { ok, blobs, facts };
}

function admit({ app }: Caller, { tool, method, context }: SelfCallRequest): void {
  switch (tool) {
    case "canister.query_self":
    case "canister.update_self": {
      const mode = declaredMode(app, method);
      if (!app.manifest.capabilities?.preapproved_self_calls?.methods.includes(method)) {
        throw forbidden(`List ${method} in preapproved_self_calls, or use callSelfDialog.`);
      }
      if (tool !== `canister.${mode}_self`) {
        throw forbidden(`${method} is preapproved only for ${mode}Self.`);
      }
      return;
    }
    case "canister.call_dialog":
      if (context) throw forbidden("An agent's turn may make only preapproved self calls.");
      return;
    case "backend_calls.request":
      return;
    default:
      throw invalid("No such tool makes a self call.");
  }
}

/**
 * Frontends built for the Motoko implementation always send one argument: null for none, and a
 * tuple for several. No method takes a shorter or longer list, so the count tells the forms apart.
 */
function spread(args: SelfCallValue[], { length }: readonly Type[]): SelfCallValue[] {
  const [only] = args;
  if (args.length !== 1 || length === 1) return args;
  if (length === 0) return only === null ? [] : args;
  return Array.isArray(only) ? only : args;
}

function tally(blobs: readonly SelfCallWireBlob[]): { count: number; bytes: number } {
  return { count: blobs.length, bytes: bytesOf(blobs) };
}
