// Tools, the calls made to them and what their handlers see.
import type { JsonObject, JsonValue } from "../json/value.ts";
import type { SelfCallValue } from "../wire/self_call.ts";
import type { AgentConsentRegistration } from "./agents.ts";

export type JsonSchemaDocument = JsonObject;
export type MsgBusEndpointId = "kernel" | `app:${string}`;
export type NeutronToolAuditMode = "metadata_only";
export type NeutronToolControlMode = "cancel";
export type NeutronToolVisibility = "same_app";

export type MsgBusToolDescriptor = {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonSchemaDocument;
  outputSchema?: JsonSchemaDocument;
  annotations?: JsonObject;
};

export type ExposedToolOptions = Omit<MsgBusToolDescriptor, "name">;
export type MsgBusToolCall = {
  target: string;
  name: string;
  arguments?: JsonObject;
  /** For a backend's write that is retried after a reload. Otherwise the shell sees to the key. */
  idempotencyKey?: string;
};

export type MsgBusInvocationMetadata = {
  id: string;
  rootId: string;
  capability: string;
  agentConsent?: boolean;
};
export type MsgBusTransportContext = { invocation?: MsgBusInvocationMetadata };

export type MsgBusCallOptions = {
  /** In seconds. Absent or 0 means none. */
  timeout?: number;
  onProgress?: (value: JsonValue) => void;
  transportContext?: MsgBusTransportContext;
  control?: NeutronToolControlMode;
};

export type MsgBusCallerContext = {
  endpoint: string;
  appId?: string;
  role?: string;
  sessionId?: string;
};

export type MsgBusClient = {
  callTool<T = JsonValue>(call: MsgBusToolCall, options?: number | MsgBusCallOptions): Promise<T>;
  listTools(target?: string, timeout?: number): Promise<MsgBusToolDescriptor[]>;
  listApps(timeout?: number): Promise<JsonValue>;
  describeApp(appId: string, timeout?: number): Promise<JsonValue>;
  listEndpoints(timeout?: number): Promise<JsonValue>;
};

type SelfCall = <T = SelfCallValue>(
  method: string,
  args?: SelfCallValue[],
  timeout?: number,
) => Promise<T>;

export type ScopedKernelClient = MsgBusClient & { querySelf: SelfCall; updateSelf: SelfCall };

export type MsgBusToolContext = {
  /** Vouched for by the shell. */
  caller?: MsgBusCallerContext;
  reportProgress(value: JsonValue): void;
  /** Carries this call's invocation, if it has one. */
  kernel: ScopedKernelClient;
  agentMode?: boolean;
  /** Only in an agent's turn. Aborts when the turn is cancelled. */
  signal?: AbortSignal;
  /** Only for the root of a turn. */
  agentConsent?: AgentConsentRegistration;
};

export type MsgBusToolHandler = (
  args: JsonObject,
  context: MsgBusToolContext,
) => JsonValue | Promise<JsonValue>;
