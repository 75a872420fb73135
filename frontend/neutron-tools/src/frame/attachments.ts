// Offering, answering and calling tools that take or return a binary.
import { validateToolResult } from "../descriptor/descriptor.ts";
import { isJsonObject } from "../json/value.ts";
import type { AttachmentToolContext, AttachmentToolHandler } from "../types/attachments.ts";
import type { ExposedToolOptions, MsgBusTransportContext } from "../types/tools.ts";
import {
  attachmentContractOf,
  AttachmentProtocolError,
  ATTACHMENTS_ANNOTATION,
  checkAttachments,
  parseAttachmentContract,
  parseAttachments,
  refuse,
  type AttachmentContract,
  type AttachmentToolResult,
} from "../wire/attachments.ts";
import type { ReportProgress } from "../wire/channel.ts";
import { msgBusLocalActions } from "../wire/envelopes.ts";
import type { AttachmentRequest } from "../wire/families.ts";
import { callPayload } from "./client.ts";
import { withChannel, type PortWait } from "./port.ts";
import { listExposedTools, readCall, register } from "./registry.ts";
import { inTurn } from "./turns.ts";

const PORT_WAIT: PortWait = {
  seconds: 5,
  error: (message) => new AttachmentProtocolError("ATTACHMENT_UNAVAILABLE", message),
};

export function exposeAttachmentTool(
  name: string,
  { attachments, ...options }: ExposedToolOptions & { attachments: AttachmentContract },
  handler: AttachmentToolHandler,
): void {
  if (listExposedTools().some((tool) => tool.name === name))
    throw new Error(`Tool '${name}' is already exposed`);
  const annotations = {
    ...options.annotations,
    [ATTACHMENTS_ANNOTATION]: parseAttachmentContract(attachments),
  };
  register(name, { ...options, annotations }, { binary: handler });
}

export const callToolWithAttachments = callerWithin(undefined);

function callerWithin(
  context: MsgBusTransportContext | undefined,
): AttachmentToolContext["callTool"] {
  return async (call, attachments = [], options = {}) => {
    const {
      timeoutSeconds = 60,
      delegationToken,
      onProgress,
      signal,
    } = typeof options === "number" ? { timeoutSeconds: options } : options;
    const timeout = Math.min(Math.max(timeoutSeconds, 1), 300);
    const request = {
      action: "tools.call",
      payload: callPayload(call),
      context,
      attachments,
      delegationToken,
    };
    try {
      return await withChannel(
        (channel) => channel.execWithAttachments(request, { timeout, onProgress, signal }),
        PORT_WAIT,
      );
    } catch (error) {
      if (!signal?.aborted || error !== signal.reason) throw error;
      refuse("ATTACHMENT_CANCELLED", "The call was cancelled");
    }
  };
}

export async function answerAttachmentCall(
  { action, payload, context, attachments }: AttachmentRequest,
  reportProgress: ReportProgress,
): Promise<AttachmentToolResult> {
  if (action !== msgBusLocalActions.toolsCall) {
    refuse("ATTACHMENT_ACTION_INVALID", `'${action}' takes no attachments`);
  }
  const { tool, args, caller } = readCall(payload);
  if (!("binary" in tool)) refuse("ATTACHMENT_UNDECLARED", "The tool declares no attachments");
  const contract = attachmentContractOf(tool.descriptor);
  checkAttachments(contract?.input, attachments);

  const callTool = callerWithin(context);
  const result = await inTurn(context?.invocation, ({ agentMode, signal }) =>
    tool.binary(args, attachments, { caller, agentMode, signal, reportProgress, callTool }),
  );
  if (!isJsonObject(result) || result.value === undefined) {
    refuse("ATTACHMENT_RESULT_INVALID", "Return {value, attachments?} from the handler");
  }
  validateToolResult(tool.descriptor, result.value);
  checkAttachments(contract?.output, parseAttachments(result.attachments ?? []));
  return result;
}
