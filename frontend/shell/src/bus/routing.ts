// Takes a listing or a call to the kernel, a frame or a backend, and audits the call.
import {
  assertToolName,
  isJsonObject,
  jsonPayloadBytes,
  type MsgBusToolDescriptor,
  validateToolArguments,
  validateToolResult,
} from "neutron-tools/protocol";

import { callBackendTool } from "../canisters/backend.ts";
import type { Invocation } from "./agent/invocation.ts";
import type { Trace } from "./audit.ts";
import {
  acceptResult,
  type Call,
  type Lane,
  notControl,
  obtainConsent,
  type Outcome,
  takesNoAttachments,
  traceArguments,
} from "./call.ts";
import { findTool, listVisible } from "./discovery.ts";
import { unknownTool } from "./errors.ts";
import { callFrame } from "./frame-calls.ts";
import type { Parts } from "./parts.ts";
import { Session } from "./session.ts";
import { fields } from "./shapes.ts";
import { type Backend, findTarget, parseEndpoint } from "./targets.ts";
import { KERNEL_TOOLS } from "./tools/index.ts";
import type { KernelTool } from "./tools/tool.ts";

export async function listTools(
  bus: Parts,
  caller: Session,
  payload: unknown,
  invocation?: Invocation,
): Promise<MsgBusToolDescriptor[]> {
  const endpoint = parseEndpoint(fields(payload, ["target"], "A listing").target ?? "kernel");
  if (endpoint === "kernel") return Array.from(KERNEL_TOOLS.values(), (tool) => tool.descriptor);
  const target = await findTarget(bus, caller, endpoint);
  await bus.consent.toList({ caller, target, invocation });
  return listVisible(bus, caller, target);
}

export function callTool(
  bus: Parts,
  caller: Session,
  payload: unknown,
  lane: Lane,
): Promise<Outcome> {
  const given = fields(payload, ["target", "name", "arguments", "idempotencyKey"], "A call");
  const { name, arguments: args = {}, idempotencyKey } = given;
  const target = parseEndpoint(given.target);
  assertToolName(name);
  if (!isJsonObject(args)) throw new Error("A tool's arguments must be an object.");
  const takesKey = typeof idempotencyKey === "string" && target.endsWith(":backend");
  if (idempotencyKey !== undefined && !takesKey) {
    throw new Error("An idempotencyKey is text, and is only for a backend's tool.");
  }
  if (lane.control && !target.startsWith(`app:${caller.app.id}:`)) throw notControl();

  const trace: Trace = {
    target,
    tool: name,
    metadataBytes: { input: jsonPayloadBytes(args), output: 0 },
  };
  const call: Call = { bus, caller, name, args, idempotencyKey, lane, trace };
  if (target !== "kernel") return bus.audit.recording(caller, trace, () => callApp(call, target));
  // Refused before the audit, which would otherwise name a private action tried as a tool.
  const tool = KERNEL_TOOLS.get(name);
  if (!tool) throw unknownTool(name, target);
  return bus.audit.recording(caller, trace, () => callKernel(call, tool));
}

async function callKernel(call: Call, { descriptor, audited, run }: KernelTool): Promise<Outcome> {
  const { bus, caller, args, lane } = call;
  if (lane.binary) throw takesNoAttachments();
  validateToolArguments(descriptor, args);
  traceArguments(call, descriptor, audited?.(args));
  const result = await run(args, caller, bus, lane.invocation);
  validateToolResult(descriptor, result);
  return { value: acceptResult(call, result) };
}

async function callApp(call: Call, endpoint: string): Promise<Outcome> {
  const { bus, caller } = call;
  const target = bus.directory.session(endpoint) ?? (await findTarget(bus, caller, endpoint));
  return await (target instanceof Session ? callFrame(call, target) : callBackend(call, target));
}

/** The kernel validates both ways, so within an app the descriptor is not fetched at all. */
async function callBackend(call: Call, backend: Backend): Promise<Outcome> {
  const { bus, caller, name, args, idempotencyKey, lane } = call;
  if (lane.control) throw notControl();
  if (lane.binary) throw takesNoAttachments();
  const acrossApps = backend.app.id !== caller.app.id;
  if (acrossApps) {
    const tool = await findTool(bus, caller, backend, name);
    traceArguments(call, tool);
    await obtainConsent(call, backend, tool);
  }
  const { invocation } = lane;
  invocation?.recheck();
  const credential = acrossApps ? invocation?.turn.token.credential : undefined;
  const isPersons = !invocation && caller.surface.role !== "background";
  const offerUndo = (row: bigint): void => bus.host.offerUndo(backend.app.id, row);
  const result = await callBackendTool(
    bus.host.kernel,
    invocation ?? caller,
    backend.app,
    name,
    args,
    acrossApps,
    { credential, idempotencyKey, onDeleted: isPersons ? offerUndo : undefined },
  );
  return { value: acceptResult(call, result) };
}
