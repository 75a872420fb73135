// An app's canister tools, which the bus offers at `app:<id>:backend`.
import type { JsonObject, JsonValue, MsgBusToolDescriptor } from "neutron-tools/protocol";

import type { Caller } from "../bus/contract.ts";
import {
  answer,
  type CallRequest,
  type Credential,
  type Kernel,
  optional,
  Refused,
} from "../kernel/client.ts";
import type { InstalledApp } from "../kernel/installed.ts";
import { callWithApproval } from "./approval.ts";
import { type Attempt, attempting } from "./attempts.ts";
import { frameOf, whileCurrent } from "./frame.ts";

/** By app, the tools that the kernel would not run as queries. */
const writers = new Map<string, { digest: string; names: Set<string> }>();
const MAX_WRITERS = 1_024;

export async function listBackendTools(
  kernel: Kernel,
  caller: Caller,
  app: InstalledApp,
  consented: boolean,
): Promise<MsgBusToolDescriptor[]> {
  const catalog = kernel.actor.tools({
    credential: [{ frame: frameOf(caller, consented) }],
    listed_only: [],
    app: [app.id],
  });
  const { tools, unavailable } = await whileCurrent(caller, answer(catalog));
  if (unavailable[0]) {
    const message = `${app.name} did not list its tools: ${unavailable[0].reason}`;
    throw new Refused({ code: "unavailable", message });
  }
  return tools
    .filter((tool) => tool.app === app.id)
    .map(({ descriptor }) => JSON.parse(descriptor) as MsgBusToolDescriptor);
}

interface CallOptions {
  /** An agent's turn reaches other apps with its token. */
  readonly credential?: Credential;
  /** The frame's own, in place of the shell's. */
  readonly idempotencyKey?: string;
}

export async function callBackendTool(
  kernel: Kernel,
  caller: Caller,
  app: InstalledApp,
  name: string,
  args: JsonObject,
  consented: boolean,
  { credential = { frame: frameOf(caller, consented) }, idempotencyKey }: CallOptions = {},
): Promise<JsonValue> {
  const request: CallRequest = {
    credential: [credential],
    target: { tool: name },
    arguments: JSON.stringify(args),
    idempotency_key: [],
    withhold_wire: [],
  };
  const send = async (method: "call" | "call_query", key?: string) => {
    const reply = kernel.actor[method]({ ...request, idempotency_key: optional(key) });
    return JSON.parse((await whileCurrent(caller, answer(reply))).json) as JsonValue;
  };
  const write = (attempt: Attempt) =>
    send("call", idempotencyKey ?? attempt.key).catch((error: unknown) => {
      if (!isRefusal(error, "needs_wire", "owner_only")) throw error;
      return callWithApproval(kernel, caller, app, request, attempt);
    });

  const known = writersOf(app);
  if (app.id === caller.app.id && !known.has(name)) {
    try {
      return await send("call_query");
    } catch (error) {
      if (!isRefusal(error, "not_a_query", "needs_wire", "owner_only")) throw error;
      if (isRefusal(error, "not_a_query") && known.size < MAX_WRITERS) known.add(name);
    }
  }
  return attempting(caller, JSON.stringify([app.id, name, args, idempotencyKey]), write);
}

function writersOf({ id, tools_digest: digest }: InstalledApp): Set<string> {
  let entry = writers.get(id);
  if (entry?.digest !== digest) writers.set(id, (entry = { digest, names: new Set() }));
  return entry.names;
}

function isRefusal(error: unknown, ...codes: string[]): boolean {
  return error instanceof Refused && codes.includes(error.code);
}
