// Tools that take or return a binary.
import type { JsonObject, JsonValue } from "../json/value.ts";
import type {
  AppToolAttachment,
  AttachmentCallResult,
  AttachmentToolResult,
} from "../wire/attachments.ts";
import type { MsgBusCallerContext, MsgBusToolCall, MsgBusToolContext } from "./tools.ts";

export type AttachmentToolCall = MsgBusToolCall;
export type AttachmentToolCaller = MsgBusCallerContext;

export type AttachmentCallOptions = {
  /** 60 unless given, and kept between 1 and 300. */
  timeoutSeconds?: number;
  delegationToken?: string;
  onProgress?: (value: JsonValue) => void;
  /** Stops the wait here. The tool runs on. */
  signal?: AbortSignal;
};

export type AttachmentToolContext = Omit<MsgBusToolContext, "kernel" | "agentConsent"> & {
  /** Carries this call's invocation, if it has one. */
  callTool(
    call: AttachmentToolCall,
    attachments?: AppToolAttachment[],
    options?: number | AttachmentCallOptions,
  ): Promise<AttachmentCallResult>;
};

export type AttachmentToolHandler = (
  args: JsonObject,
  attachments: AppToolAttachment[],
  context: AttachmentToolContext,
) => AttachmentToolResult | Promise<AttachmentToolResult>;
