// The form of a tool that the shell itself offers, at the endpoint `kernel`.
import type { JsonObject, JsonValue, MsgBusToolDescriptor } from "neutron-tools/protocol";

import type { InstalledApp } from "../../kernel/installed.ts";
import type { Invocation } from "../agent/invocation.ts";
import type { Parts } from "../parts.ts";
import type { Session } from "../session.ts";

export interface KernelTool<Args = JsonObject> {
  readonly descriptor: MsgBusToolDescriptor;
  /** What the audit keeps of the arguments, if not all of them. */
  audited?(args: Args): JsonObject;
  run(
    args: Args,
    caller: Session,
    bus: Parts,
    invocation?: Invocation,
  ): JsonValue | Promise<JsonValue>;
}

/** `Args` is what the descriptor's input schema admits; routing validates before it runs a tool. */
export function kernelTool<Args extends JsonObject>(tool: KernelTool<Args>): KernelTool {
  return tool as KernelTool;
}

export const TEXT = { type: "string" };
export const OBJECT = { type: "object" };
export const INTEGER = { type: "integer" };
export const BOOLEAN = { type: "boolean" };
export const APP_ID = { type: "string", minLength: 4, maxLength: 30, pattern: "^[a-z0-9_]+$" };

export function object(required: JsonObject = {}, optional: JsonObject = {}): JsonObject {
  return {
    type: "object",
    properties: { ...required, ...optional },
    required: Object.keys(required),
    additionalProperties: false,
  };
}

export function arrayOf(items: JsonObject): JsonObject {
  return { type: "array", items };
}

export function orNull(schema: JsonObject): JsonObject {
  return { anyOf: [schema, { type: "null" }] };
}

export function effects(...names: string[]): JsonObject {
  return { "neutron:effects": names };
}

export function installedApp({ host }: Parts, appId: string): InstalledApp {
  const app = host.apps().find(({ id }) => id === appId);
  if (!app) throw new Error(`No app '${appId}' is installed. See apps.list.`);
  return app;
}
