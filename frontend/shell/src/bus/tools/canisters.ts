// Kernel tools that reach canisters. The code that speaks Candid is loaded on first use.
import { kernelCallPayloadSchema, kernelSchemaPayloadSchema } from "neutron-tools/protocol";

import { arrayOf, effects, type KernelTool, OBJECT, object, TEXT } from "./tool.ts";

function lazily(name: "methodSchema" | "callWithDialog"): KernelTool["run"] {
  return async (args, caller, { host }, invocation) => {
    const module = await import("../../canisters/dialog-call.ts");
    caller.recheck();
    return module[name](host.kernel, invocation ?? caller, args);
  };
}

export const canisterTools: KernelTool[] = [
  {
    descriptor: {
      name: "canister.schema",
      title: "Describe a canister's method",
      description: "Gives JSON Schemas of a method's arguments and result, from its live Candid.",
      inputSchema: kernelSchemaPayloadSchema,
      outputSchema: object({ input: OBJECT, output: OBJECT }),
      annotations: effects("read", "network"),
    },
    run: lazily("methodSchema"),
  },
  {
    descriptor: {
      name: "canister.call_dialog",
      title: "Call a canister",
      description: "Shows the owner a call to another canister and, if they agree, signs it.",
      inputSchema: kernelCallPayloadSchema,
      annotations: effects("network", "user_visible_ui", "signature_request"),
    },
    run: lazily("callWithDialog"),
  },
];

const RESERVATIONS = object({ reservations: arrayOf(OBJECT) });
const SCOPE = object(
  { kind: { enum: ["exact", "principal", "method"] } },
  { principal: TEXT, method: TEXT },
);
const ACTION = object({ kind: { enum: ["reserve", "release"] }, scope: SCOPE });

export const backendCallTools: KernelTool[] = [
  {
    descriptor: {
      name: "backend_calls.request",
      title: "Change backend reservations",
      description: "Reserves or releases what this app's backend may call. Needs backend_calls.",
      inputSchema: object({ actions: { ...arrayOf(ACTION), maxItems: 64 } }),
      outputSchema: RESERVATIONS,
      annotations: effects("user_visible_ui", "persistent_permission"),
    },
    async run({ actions }, caller, { host }, invocation) {
      const { changeReservations, readChanges } = await import("../../canisters/reservations.ts");
      caller.recheck();
      const changes = readChanges(caller, actions);
      return { reservations: await changeReservations(host.kernel, invocation ?? caller, changes) };
    },
  },
  {
    descriptor: {
      name: "backend_calls.list",
      title: "List backend reservations",
      description: "Lists what this app's backend may call. Needs backend_calls.",
      inputSchema: object(),
      outputSchema: RESERVATIONS,
      annotations: effects("read"),
    },
    async run(_, caller, { host }) {
      const { listReservations } = await import("../../canisters/reservations.ts");
      return { reservations: await listReservations(host.kernel, caller) };
    },
  },
];
