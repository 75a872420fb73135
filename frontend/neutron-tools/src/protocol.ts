// `neutron-tools/protocol`: the types, guards and rules of the message bus. It has no side effects.
export * from "./descriptor/descriptor.ts";
export { MSG_BUS_MAX_SCHEMA_BYTES } from "./descriptor/schema.ts";
export {
  assertBoundedJson,
  isJsonObject,
  isJsonValue,
  isRecord,
  jsonPayloadBytes,
  MSG_BUS_MAX_PAYLOAD_BYTES,
  type JsonObject,
  type JsonValue,
} from "./json/value.ts";
export type * from "./types/agents.ts";
export * from "./types/canisters.ts";
export type * from "./types/shell.ts";
export type * from "./types/tools.ts";
export * from "./types/vetkeys.ts";
export {
  isAppStateChangeEnvelope,
  isExecEnvelope,
  isProgressEnvelope,
  isResponseEnvelope,
  MSG_BUS_DEFAULT_CALL_TIMEOUT_SECONDS,
  MSG_BUS_DEFAULT_DISCOVERY_TIMEOUT_SECONDS,
  MSG_BUS_MAX_PROGRESS_BYTES,
  MSG_BUS_MAX_PROGRESS_EVENTS,
  msgBusLocalActions,
  type AppStateChangeEnvelope,
  type ExecEnvelope,
  type MsgBusConnectEnvelope,
  type ProgressEnvelope,
  type ResponseEnvelope,
  type TileViewEnvelope,
} from "./wire/envelopes.ts";
export * from "./wire/errors.ts";
export {
  SELF_CALL_BINARY_MAX_BYTES,
  SELF_CALL_BINARY_MAX_COUNT,
  SELF_CALL_METADATA_MAX_BYTES,
  SELF_CALL_VALUE_MAX_CONTAINER_ELEMENTS,
  SELF_CALL_VALUE_MAX_DEPTH,
  type SelfCallBlobPathSegment,
  type SelfCallExecEnvelope,
  type SelfCallObject,
  type SelfCallResponseEnvelope,
  type SelfCallValue,
  type SelfCallWireBlob,
} from "./wire/self_call.ts";
