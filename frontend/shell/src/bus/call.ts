// A tool call on its way, and the steps that it takes whatever its target.
import {
  type JsonObject,
  jsonPayloadBytes,
  type JsonValue,
  type MsgBusToolDescriptor,
  NEUTRON_TOOL_AUDIT_METADATA_ONLY,
} from "neutron-tools/protocol";
import {
  type AppToolAttachment,
  attachmentContractOf,
  AttachmentProtocolError,
} from "neutron-tools/src/wire/attachments.js";

import type { Invocation } from "./agent/invocation.ts";
import type { Trace } from "./audit.ts";
import type { Hold } from "./budget.ts";
import type { Target } from "./consent.ts";
import { invalid } from "./errors.ts";
import type { Parts } from "./parts.ts";
import type { Session } from "./session.ts";

/** How a call came, beside its payload. */
export interface Lane {
  readonly control?: boolean;
  readonly invocation?: Invocation;
  /** Present for the attachment family of envelopes, even if nothing is attached. */
  readonly binary?: { readonly attachments: AppToolAttachment[]; readonly hold: Hold };
  readonly onProgress?: (value: JsonValue) => void;
}

export interface Call {
  readonly bus: Parts;
  readonly caller: Session;
  readonly name: string;
  readonly args: JsonObject;
  readonly idempotencyKey?: string;
  readonly lane: Lane;
  readonly trace: Trace;
}

export interface Outcome {
  readonly value: JsonValue;
  readonly attachments?: AppToolAttachment[];
}

export function traceArguments(call: Call, tool: MsgBusToolDescriptor, args = call.args): void {
  if (tool.annotations?.["neutron:audit"] === NEUTRON_TOOL_AUDIT_METADATA_ONLY) return;
  call.trace.arguments = args;
}

export function obtainConsent(
  { bus, caller, args, lane }: Call,
  target: Target,
  tool: MsgBusToolDescriptor,
): Promise<void> {
  const { name, title, description } = tool;
  const [attached] = lane.binary?.attachments ?? [];
  return bus.consent.toCall(
    { caller, target, invocation: lane.invocation },
    {
      tool: { name, title, description },
      arguments: args,
      ...(attached && {
        attachment: { mediaType: attached.mediaType, bytes: attached.byteLength },
      }),
      ...(lane.binary && { maxOutputBytes: attachmentContractOf(tool)?.output?.maxBytes ?? 0 }),
    },
  );
}

export function acceptResult(call: Call, result: JsonValue): JsonValue {
  call.caller.recheck();
  call.trace.metadataBytes.output = jsonPayloadBytes(result);
  call.trace.result = result;
  return result;
}

export function notControl(): Error {
  return invalid("The control lane reaches only this app's frame tools that are marked as cancel.");
}

export function takesNoAttachments(): Error {
  return new AttachmentProtocolError(
    "ATTACHMENT_UNDECLARED",
    "This tool declares no attachments. Use callTool.",
  );
}
