// Prompted canister calls, and the reservations that let the app's backend make its own.
import { demand, matching } from "../json/shape.ts";
import { assertBoundedJson, isJsonObject, type JsonValue } from "../json/value.ts";
import type {
  BackendCallReservationsRequest,
  KernelSchemaPayload,
  MethodSchemaJson,
  NeutronCanisterClient,
} from "../types/canisters.ts";
import { canisterIdFromUrl } from "../urls/parent.ts";
import type { SelfCallValue } from "../wire/self_call.ts";
import { callKernel, callSelf } from "./client.ts";

const isCanisterId = matching(/^[a-z0-9-]+$/);

export function assertCanisterId(value: unknown): string {
  return demand(isCanisterId, value, "A canister id is small letters, digits and hyphens");
}

export function assertMethodSchema(value: JsonValue): MethodSchemaJson {
  if (isJsonObject(value) && isJsonObject(value.input) && isJsonObject(value.output)) {
    return { input: value.input, output: value.output };
  }
  throw new Error("A method's schema needs an input and an output object");
}

export function callSelfDialog<T = SelfCallValue>(
  method: string,
  args?: SelfCallValue[],
  timeout?: number,
): Promise<T> {
  return callSelf({ tool: "canister.call_dialog", method }, args, timeout);
}

/** To an app, the Neutron's own id means "my backend". Only that call can carry bytes. */
export async function callCanisterDialog<T = SelfCallValue>(
  { canister, method, args = [] }: KernelSchemaPayload & { args?: SelfCallValue[] },
  timeout = 0,
): Promise<T> {
  assertCanisterId(canister);
  if (canister === canisterIdFromUrl(window.location.href))
    return callSelfDialog(method, args, timeout);
  assertBoundedJson(args, "A call to another canister (give bytes as hex text)");
  return callKernel("canister.call_dialog", { canister, method, args }, timeout);
}

export function requestMethodSchema(
  { canister, method }: KernelSchemaPayload,
  timeout = 0,
): Promise<JsonValue> {
  return callKernel("canister.schema", { canister, method }, timeout);
}

export function createCanisterClient(canister: string): NeutronCanisterClient {
  return {
    canister: assertCanisterId(canister),
    methodSchema: (method, timeout) =>
      requestMethodSchema({ canister, method }, timeout).then(assertMethodSchema),
    callDialog: (method, args, timeout) => callCanisterDialog({ canister, method, args }, timeout),
  };
}

export function requestBackendCallReservations<T = SelfCallValue>({
  actions,
  call,
}: BackendCallReservationsRequest): Promise<T> {
  const name = "backend_calls.request";
  if (call) return callSelf({ tool: name, method: call.method, actions }, call.args, 0);
  return callKernel(name, { actions }, 0);
}

export function listBackendCallReservations(timeout = 10): Promise<JsonValue> {
  return callKernel("backend_calls.list", {}, timeout);
}
