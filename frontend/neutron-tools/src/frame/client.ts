// Calls to tools and to the app's own backend, inside an invocation or outside any.
import { assertToolName, normalizeToolDescriptor } from "../descriptor/descriptor.ts";
import type { JsonObject, JsonValue } from "../json/value.ts";
import type {
  MsgBusCallOptions,
  MsgBusToolCall,
  MsgBusTransportContext,
  ScopedKernelClient,
} from "../types/tools.ts";
import { callOptions } from "../wire/channel.ts";
import {
  MSG_BUS_DEFAULT_CALL_TIMEOUT_SECONDS as CALL_SECONDS,
  MSG_BUS_DEFAULT_DISCOVERY_TIMEOUT_SECONDS as DISCOVERY_SECONDS,
} from "../wire/envelopes.ts";
import {
  encodeSelfCallValues,
  type SelfCallRequest,
  type SelfCallValue,
} from "../wire/self_call.ts";
import { exec, withChannel } from "./port.ts";

export function clientWithin(context: MsgBusTransportContext | undefined): ScopedKernelClient {
  async function callTool<T>(
    call: MsgBusToolCall,
    given: number | MsgBusCallOptions = CALL_SECONDS,
  ): Promise<T> {
    const options = callOptions(given);
    const action = options.control === "cancel" ? "tools.call.control" : "tools.call";
    return await exec<T>(
      action,
      callPayload(call),
      context ? { ...options, transportContext: context } : options,
    );
  }
  const discover = (
    name: string,
    args: JsonObject,
    timeout = DISCOVERY_SECONDS,
  ): Promise<JsonValue> => callTool({ target: "kernel", name, arguments: args }, timeout);

  return {
    callTool,
    async listTools(target = "kernel", timeout = DISCOVERY_SECONDS) {
      const tools = await exec("tools.list", { target }, { timeout, transportContext: context });
      if (!Array.isArray(tools)) throw new Error("The shell's list of tools is malformed");
      return tools.map(normalizeToolDescriptor);
    },
    listApps: (timeout) => discover("apps.list", {}, timeout),
    describeApp: (appId, timeout) => discover("apps.describe", { appId }, timeout),
    listEndpoints: (timeout) => discover("endpoints.list", {}, timeout),
    querySelf: (method, args, timeout) =>
      callSelf({ tool: "canister.query_self", method, context }, args, timeout),
    updateSelf: (method, args, timeout) =>
      callSelf({ tool: "canister.update_self", method, context }, args, timeout),
  };
}

export const client = clientWithin(undefined);
export const { callTool, listTools, listApps, describeApp, listEndpoints, querySelf, updateSelf } =
  client;

export function createMsgBusClient(): ScopedKernelClient {
  return clientWithin(undefined);
}

export function callKernel<T>(name: string, args: JsonObject, timeout: number): Promise<T> {
  return callTool({ target: "kernel", name, arguments: args }, timeout);
}

export function callPayload(call: MsgBusToolCall): JsonObject {
  const { target, name, arguments: args = {}, idempotencyKey } = call;
  assertToolName(name);
  return { target, name, arguments: args, ...(idempotencyKey !== undefined && { idempotencyKey }) };
}

export async function callSelf<T>(
  call: Omit<SelfCallRequest, "args" | "blobs">,
  args: SelfCallValue[] = [],
  timeout = CALL_SECONDS,
): Promise<T> {
  if (!(timeout >= 0 && timeout <= CALL_SECONDS))
    throw new Error(`A self call's timeout is 0 to ${CALL_SECONDS} seconds`);
  const { value, blobs } = encodeSelfCallValues(args);
  return withChannel((channel) =>
    channel.selfCall<T>({ ...call, args: value as JsonValue[], blobs }, { timeout }),
  );
}
