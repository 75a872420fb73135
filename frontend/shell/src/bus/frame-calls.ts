// Calls a frame's tool: discovery, consent, validation, and the forwarding itself.
import {
  type JsonObject,
  MSG_BUS_DEFAULT_CALL_TIMEOUT_SECONDS,
  msgBusLocalActions,
  type MsgBusToolDescriptor,
  type MsgBusTransportContext,
  NEUTRON_TOOL_CONTROL_CANCEL,
  validateToolArguments,
  validateToolResult,
} from "neutron-tools/protocol";
import {
  attachmentContractOf,
  AttachmentProtocolError,
  checkAttachments,
} from "neutron-tools/src/wire/attachments.js";
import type { WaitOptions } from "neutron-tools/src/wire/pending.js";

import { bytesOf } from "./budget.ts";
import {
  acceptResult,
  type Call,
  notControl,
  obtainConsent,
  type Outcome,
  takesNoAttachments,
  traceArguments,
} from "./call.ts";
import { findTool } from "./discovery.ts";
import type { Session } from "./session.ts";

const CONTROL_SECONDS = 5;

export async function callFrame(call: Call, target: Session): Promise<Outcome> {
  const { bus, caller, name, lane, trace } = call;
  const { control, binary } = lane;
  const tool = await findTool(bus, caller, target, name, control ? CONTROL_SECONDS : undefined);
  caller.flood.uncount();
  traceArguments(call, tool);
  if (control && tool.annotations?.["neutron:control"] !== NEUTRON_TOOL_CONTROL_CANCEL) {
    throw notControl();
  }

  const action = msgBusLocalActions.toolsCall;
  const contract = attachmentContractOf(tool);
  if (!binary) {
    if (contract) throw needsAttachments();
    const payload = await admit(call, target, tool);
    const value = await forward(call, target, (options, transportContext) =>
      target.exec(action, payload, { ...options, transportContext }),
    );
    await bus.throttle.run(caller, target, () => validateToolResult(tool, value));
    return { value: acceptResult(call, value) };
  }

  if (!contract) throw takesNoAttachments();
  checkAttachments(contract.input, binary.attachments);
  const input = bytesOf(binary.attachments);
  trace.attachmentBytes = { input, output: 0 };
  const payload = await admit(call, target, tool);
  // Only now, so that an app without leave cannot use up another's budget.
  binary.hold.resize([caller, target], input + (contract.output?.maxBytes ?? 0));
  const request = { action, payload, attachments: binary.attachments };
  const { value, attachments } = await forward(call, target, (options, context) =>
    target.execWithAttachments({ ...request, context }, options),
  );
  checkAttachments(contract.output, attachments);
  trace.attachmentBytes.output = bytesOf(attachments);
  await bus.throttle.run(caller, target, () => validateToolResult(tool, value));
  return { value: acceptResult(call, value), attachments };
}

/** Consent comes first, since a schema's complaint tells of a tool that may not be listed. */
async function admit(call: Call, target: Session, tool: MsgBusToolDescriptor): Promise<JsonObject> {
  const { bus, caller, name, args } = call;
  if (caller.app.id !== target.app.id) await obtainConsent(call, target, tool);
  await bus.throttle.run(caller, target, () => validateToolArguments(tool, args));
  target.recheck();
  return { name, arguments: args, caller: caller.context };
}

/** Within an agent's turn, or at its start, the handler gets an invocation of its own. */
async function forward<T>(
  { bus, caller, name, lane }: Call,
  target: Session,
  send: (options: WaitOptions, context?: MsgBusTransportContext) => Promise<T>,
): Promise<T> {
  const invocation =
    lane.invocation?.child(target, name) ??
    (lane.control ? undefined : await bus.agents.start(caller, target, name));
  const { control, onProgress } = lane;
  const timeout = control ? CONTROL_SECONDS : MSG_BUS_DEFAULT_CALL_TIMEOUT_SECONDS;
  if (!invocation) return send({ timeout, onProgress, signal: caller.signal });
  // The turn has its own deadline.
  const { signal, context } = invocation;
  return invocation.during(() => send({ onProgress, signal }, context));
}

function needsAttachments(): Error {
  const message = "Call this tool with callToolWithAttachments.";
  return new AttachmentProtocolError("ATTACHMENT_API_REQUIRED", message);
}
