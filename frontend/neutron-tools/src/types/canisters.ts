// Calls to canisters, and the reservations that let a backend make them.
import type { JsonObject, JsonValue } from "../json/value.ts";
import type { SelfCallValue } from "../wire/self_call.ts";
import type { JsonSchemaDocument, ScopedKernelClient } from "./tools.ts";

export type KernelSchemaPayload = { canister: string; method: string };
export type KernelCallPayload = KernelSchemaPayload & { args?: JsonValue[] };
export type MethodSchemaJson = { input: JsonObject; output: JsonObject };

export type NeutronCanisterClient = {
  canister: string;
  methodSchema(method: string, timeout?: number): Promise<MethodSchemaJson>;
  callDialog: ScopedKernelClient["updateSelf"];
};

export type BackendCallReservationScope =
  | { kind: "exact"; principal: string; method: string }
  | { kind: "principal"; principal: string }
  | { kind: "method"; method: string };

export type BackendCallReservationAction = {
  kind: "reserve" | "release";
  scope: BackendCallReservationScope;
};

export type BackendCallReservationsRequest = {
  actions: BackendCallReservationAction[];
  call?: { method: string; args?: SelfCallValue[] };
};

const target = {
  canister: { type: "string", minLength: 1, maxLength: 63 },
  method: { type: "string", minLength: 1, maxLength: 192 },
};

export const kernelSchemaPayloadSchema: JsonSchemaDocument = {
  type: "object",
  required: ["canister", "method"],
  properties: target,
  additionalProperties: false,
};

export const kernelCallPayloadSchema: JsonSchemaDocument = {
  ...kernelSchemaPayloadSchema,
  properties: { ...target, args: { type: "array" } },
};
