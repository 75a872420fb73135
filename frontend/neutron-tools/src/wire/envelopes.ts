// The messages on a port, and the limits that they keep to.
import { between, exactly, matching, oneOf, optional, type Guarded } from "../json/shape.ts";
import { isJsonObject, isJsonValue, type JsonValue } from "../json/value.ts";
import type { MsgBusInvocationMetadata, MsgBusTransportContext } from "../types/tools.ts";
import { KernelPolicyError } from "./errors.ts";

export const MSG_BUS_MAX_PROGRESS_BYTES = 65_536;
export const MSG_BUS_MAX_PROGRESS_EVENTS = 2_000;
export const MSG_BUS_DEFAULT_CALL_TIMEOUT_SECONDS = 300;
export const MSG_BUS_DEFAULT_DISCOVERY_TIMEOUT_SECONDS = 10;

/** What the shell asks of a frame. */
export const msgBusLocalActions = {
  toolsList: "__neutron_msgbus_tools_list",
  toolsCall: "__neutron_msgbus_tools_call",
  agentConsentDecide: "__neutron_agent_consent_decide",
  agentTurnCancel: "__neutron_agent_turn_cancel",
} as const;

export type ExecRequest = { action: string; payload: JsonValue; context?: MsgBusTransportContext };
export type ExecEnvelope = { type: "exec"; id: number; payload: ExecRequest };
export type ResponseEnvelope = { type: "response"; id: number } & (
  { ok: JsonValue } | { error: JsonValue }
);
export type ProgressEnvelope = { type: "progress"; id: number; value: JsonValue };
export type MsgBusConnectEnvelope = Guarded<typeof isMsgBusConnectEnvelope>;
export type TileViewEnvelope = Guarded<typeof isTileViewEnvelope>;
export type AppStateChangeEnvelope = Guarded<typeof isAppStateChangeEnvelope>;

export const isRequestId = between(1, Number.MAX_SAFE_INTEGER);
export const isStateTopic = matching(/^[a-z][a-z0-9_.-]{0,63}$/);
export const isStateRevision = matching(/^(0|[1-9][0-9]{0,127})$/);
export const isTileView = matching(/^[a-z][a-z0-9_/-]{0,63}$/);

export const isMsgBusConnectEnvelope = exactly({
  type: oneOf("neutron:msgbus:connect"),
  version: oneOf(1),
  sessionId: matching(/^[\w-]{16,128}$/),
});

export const isTileViewEnvelope = exactly({
  type: oneOf("neutron:tile:view"),
  version: oneOf(1),
  view: isTileView,
});

export const isAppStateChangeEnvelope = exactly({
  type: oneOf("neutron:app:state"),
  version: oneOf(1),
  topic: isStateTopic,
  revision: isStateRevision,
});

const isToken = matching(/^[\w-]{1,128}$/);
const isContext = optional(
  exactly<MsgBusTransportContext>({
    invocation: optional(
      exactly<MsgBusInvocationMetadata>({
        id: isToken,
        rootId: isToken,
        capability: isToken,
        agentConsent: optional(oneOf(true, false)),
      }),
    ),
  }),
);

/** Checks the form only. Whether the invocation is live is for the shell to say. */
export function parseContext(context: unknown): MsgBusTransportContext | undefined {
  if (isContext(context)) return context;
  throw new KernelPolicyError("INVOCATION_INVALID", "The call's invocation is malformed");
}

export function isExecEnvelope(value: unknown): value is ExecEnvelope {
  if (!isNumbered(value, "exec") || !isJsonObject(value.payload)) return false;
  const { action, payload, context } = value.payload;
  return typeof action === "string" && isJsonValue(payload) && isContext(context);
}

export function isResponseEnvelope(value: unknown): value is ResponseEnvelope {
  if (!isNumbered(value, "response") || "ok" in value === "error" in value) return false;
  return isJsonValue("ok" in value ? value.ok : value.error);
}

export function isProgressEnvelope(value: unknown): value is ProgressEnvelope {
  return isNumbered(value, "progress") && isJsonValue(value.value);
}

function isNumbered(value: unknown, type: string): value is Record<string, unknown> {
  return isJsonObject(value) && value.type === type && isRequestId(value.id);
}
