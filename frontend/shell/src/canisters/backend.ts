// An app's canister tools, which the bus offers at `app:<id>:backend`.
import type { JsonObject, JsonValue, MsgBusToolDescriptor } from "neutron-tools/protocol";
import { hasCode } from "neutron-ui/errors";

import type { Caller } from "../bus/contract.ts";
import {
  answer,
  type CallRequest,
  type Credential,
  type Kernel,
  optional,
} from "../kernel/client.ts";
import {
  isKnownToBeAnUpdate,
  isUndoableDelete,
  learnTools,
  listTools,
} from "../kernel/descriptors.ts";
import type { InstalledApp } from "../kernel/installed.ts";
import { callWithApproval } from "./approval.ts";
import { type Attempt, attempting } from "./attempts.ts";
import { frameOf, whileCurrent } from "./frame.ts";

export function listBackendTools(
  kernel: Kernel,
  caller: Caller,
  app: InstalledApp,
  consented: boolean,
): Promise<MsgBusToolDescriptor[]> {
  return whileCurrent(caller, listTools(kernel, app, { frame: frameOf(caller, consented) }));
}

interface CallOptions {
  /** An agent's turn reaches other apps with its token. */
  readonly credential?: Credential;
  /** The frame's own, in place of the shell's. */
  readonly idempotencyKey?: string;
  /** Told the row of a delete that can be taken back. */
  onDeleted?(row: bigint): void;
}

export async function callBackendTool(
  kernel: Kernel,
  caller: Caller,
  app: InstalledApp,
  name: string,
  args: JsonObject,
  consented: boolean,
  {
    credential = { frame: frameOf(caller, consented) },
    idempotencyKey,
    onDeleted,
  }: CallOptions = {},
): Promise<JsonValue> {
  const request: CallRequest = {
    credential: [credential],
    target: { tool: name },
    arguments: JSON.stringify(args),
    idempotency_key: [],
    withhold_wire: [],
    patience: [],
  };
  async function noteWrite(row: bigint): Promise<void> {
    const tools = await learnTools(kernel, app);
    if (tools.some((tool) => tool.name === name && isUndoableDelete(tool))) onDeleted?.(row);
  }
  const send = async (method: "call" | "call_query", key?: string) => {
    const reply = kernel.actor[method]({ ...request, idempotency_key: optional(key) });
    const { json, row } = await whileCurrent(caller, answer(reply));
    if (onDeleted && row[0] !== undefined) noteWrite(row[0]).catch(console.error);
    return JSON.parse(json) as JsonValue;
  };
  const write = (attempt: Attempt) =>
    send("call", idempotencyKey ?? attempt.key).catch((error: unknown) => {
      if (!hasCode(error, "needs_wire", "owner_only")) throw error;
      return callWithApproval(kernel, caller, app, request, attempt);
    });

  if (app.id === caller.app.id && !isKnownToBeAnUpdate(app, name)) {
    try {
      return await send("call_query");
    } catch (error) {
      // Only now, since listing the tools is an update, and a page that only reads needs none.
      if (!hasCode(error, "not_a_query", "needs_wire", "owner_only")) throw error;
      void learnTools(kernel, app);
    }
  }
  return attempting(caller, JSON.stringify([app.id, name, args, idempotencyKey]), write);
}
