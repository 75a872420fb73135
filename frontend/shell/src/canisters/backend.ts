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
  Refused,
} from "../kernel/client.ts";
import type { InstalledApp } from "../kernel/installed.ts";
import { callWithApproval } from "./approval.ts";
import { type Attempt, attempting } from "./attempts.ts";
import { frameOf, whileCurrent } from "./frame.ts";

/** By app, the tools whose descriptors lack `readOnlyHint`. It is empty until they have come. */
const writers = new Map<string, { digest: string; names: Set<string> }>();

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
      if (!hasCode(error, "needs_wire", "owner_only")) throw error;
      return callWithApproval(kernel, caller, app, request, attempt);
    });

  if (app.id === caller.app.id && !writersOf(app)?.has(name)) {
    // A background starts with every page load, and most only read.
    if (caller.surface.role !== "background") listWriters(kernel, caller, app);
    try {
      return await send("call_query");
    } catch (error) {
      // The tools have changed, or it is a procedure.
      if (!hasCode(error, "not_a_query", "needs_wire", "owner_only")) throw error;
      listWriters(kernel, caller, app);
    }
  }
  return attempting(caller, JSON.stringify([app.id, name, args, idempotencyKey]), write);
}

function writersOf({ id, tools_digest }: InstalledApp): Set<string> | undefined {
  const known = writers.get(id);
  return known?.digest === tools_digest ? known.names : undefined;
}

/** Listing takes an update, which is far slower than a query, so no call waits for it. */
function listWriters(kernel: Kernel, caller: Caller, app: InstalledApp): void {
  if (writersOf(app)) return;
  const entry = { digest: app.tools_digest, names: new Set<string>() };
  writers.set(app.id, entry);
  listBackendTools(kernel, caller, app, false).then(
    (tools) => {
      for (const { name, annotations } of tools) {
        if (annotations?.readOnlyHint !== true) entry.names.add(name);
      }
    },
    () => writers.get(app.id) === entry && writers.delete(app.id),
  );
}
