// Offering a JSON tool, and answering calls to it.
import { validateToolResult } from "../descriptor/descriptor.ts";
import type { JsonValue } from "../json/value.ts";
import type { ExposedToolOptions, MsgBusToolHandler } from "../types/tools.ts";
import { ATTACHMENTS_ANNOTATION, refuse } from "../wire/attachments.ts";
import type { ReportProgress } from "../wire/channel.ts";
import type { ExecRequest } from "../wire/envelopes.ts";
import { client, clientWithin } from "./client.ts";
import { readCall, register } from "./registry.ts";
import { inTurn } from "./turns.ts";

/** Registers or replaces a tool. Throws if its descriptor breaks a rule. */
export function exposeTool(
  name: string,
  options: ExposedToolOptions,
  handler: MsgBusToolHandler,
): void {
  if (options.annotations?.[ATTACHMENTS_ANNOTATION] !== undefined) {
    throw new Error(`Tool '${name}' declares attachments, so offer it with exposeAttachmentTool`);
  }
  register(name, options, { plain: handler });
}

export async function answerToolCall(
  { payload, context }: ExecRequest,
  reportProgress: ReportProgress,
): Promise<JsonValue> {
  const { tool, args, caller } = readCall(payload);
  if (!("plain" in tool)) {
    refuse("ATTACHMENT_API_REQUIRED", "Call this tool with callToolWithAttachments");
  }
  const kernel = context?.invocation ? clientWithin(context) : client;
  const result = await inTurn(context?.invocation, (turn) =>
    tool.plain(args, { ...turn, caller, reportProgress, kernel }),
  );
  validateToolResult(tool.descriptor, result ?? null);
  return result;
}
