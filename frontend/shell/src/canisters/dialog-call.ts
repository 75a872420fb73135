// The kernel tools `canister.schema` and `canister.call_dialog`, which reach other canisters.
import { Principal } from "@icp-sdk/core/principal";
import type { JsonObject, JsonValue } from "neutron-tools/protocol";

import type { Caller } from "../bus/contract.ts";
import { forbidden, invalid } from "../bus/errors.ts";
import { encode } from "../candid/codec.ts";
import { fromJson, parsePrincipal } from "../candid/from-json.ts";
import { schemasOf } from "../candid/schema.ts";
import { parseService } from "../candid/service.ts";
import { CandidError, type Signature } from "../candid/types.ts";
import type { Kernel } from "../kernel/client.ts";
import { whileCurrent } from "./frame.ts";
import { ownMethod } from "./own-method.ts";
import { publishedCandid, send } from "./remote.ts";
import { readReply } from "./reply.ts";
import { review } from "./review.ts";

/** Nothing in the name that the owner reads may be invisible. */
const METHOD = /^[^\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]{1,192}$/u;

interface Target {
  readonly canister: Principal;
  readonly method: string;
}

export async function methodSchema(
  kernel: Kernel,
  caller: Caller,
  payload: JsonObject,
): Promise<JsonValue> {
  const target = targetOf(payload);
  return target.canister.toText() === kernel.id
    ? schemasOf(await ownMethod(kernel, caller, target.method), "self")
    : schemasOf(await otherMethod(kernel, caller, target), "json");
}

export async function callWithDialog(
  kernel: Kernel,
  caller: Caller,
  payload: JsonObject,
): Promise<JsonValue> {
  const { canister, method } = targetOf(payload);
  if (canister.toText() === kernel.id) {
    throw invalid("The kernel cannot be called this way. Use callSelfDialog for your backend.");
  }
  const { args = [] } = payload;
  if (!Array.isArray(args)) throw new CandidError("args must be an array.");
  caller.requireMayAsk("canister_call");

  const { mode, parameters, results } = await otherMethod(kernel, caller, { canister, method });
  const arg = encode(parameters, fromJson(parameters, args, "json"));
  const shown = { canister: canister.toText(), method, mode, ...review(parameters, arg, "json") };
  await whileCurrent(caller, caller.ask({ kind: "canister_call", ...shown }));

  const call = { methodName: method, arg };
  const reply = await whileCurrent(caller, send(kernel.agent, canister, mode, call));
  // A one-way method promises no reply, not even an empty Candid message.
  if (results.length === 0) return null;
  return readReply(results, reply, "json", (value) => value as JsonValue);
}

/** Callers compare the parsed principal, so that no other spelling gets past them. */
function targetOf({ canister: text, method }: JsonObject): Target {
  if (typeof method !== "string" || !METHOD.test(method)) {
    throw new CandidError("method must be a name of 1 to 192 visible characters.");
  }
  const canister = parsePrincipal(text);
  if (!canister) throw new CandidError("canister must be a canister id.");
  if (canister.compareTo(Principal.managementCanister()) === "eq") {
    throw forbidden("Apps may not call the management canister.");
  }
  return { canister, method };
}

async function otherMethod(kernel: Kernel, caller: Caller, target: Target): Promise<Signature> {
  const text = await whileCurrent(caller, publishedCandid(kernel.agent, target.canister));
  const service = await whileCurrent(caller, parseService(text));
  return service(target.method);
}
