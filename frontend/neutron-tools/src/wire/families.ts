// The three families of request on a port, and how each one is read and answered.
import { assertBoundedJson, isJsonObject, type JsonValue } from "../json/value.ts";
import {
  parseAttachments,
  refuse,
  type AppToolAttachment,
  type AttachmentCallResult,
  type AttachmentToolResult,
} from "./attachments.ts";
import { parseContext, type ExecRequest } from "./envelopes.ts";
import { toError } from "./errors.ts";
import {
  decodeSelfCallValue,
  parseSelfCallRequest,
  type SelfCallRequest,
  type SelfCallValue,
  type SplitValue,
} from "./self_call.ts";

export type Message = Record<string, unknown>;

export type AttachmentRequest = ExecRequest & {
  attachments: AppToolAttachment[];
  delegationToken?: string;
};

export interface Family<Request, Result, Reply> {
  readonly exec: string;
  readonly response: string;
  readonly progress?: string;
  /** The members that all of its envelopes share. */
  readonly stamp: { version?: 1 };
  /** Each of these throws when its input breaks a limit. */
  writeRequest(request: Request): Outgoing;
  readRequest(message: Message): Request;
  writeResult(result: Result): Outgoing;
  readResult(message: Message): Reply;
}

export interface Outgoing {
  readonly body: Message;
  readonly transfer?: ArrayBuffer[];
}

export const PLAIN: Family<ExecRequest, unknown, JsonValue> = {
  exec: "exec",
  response: "response",
  progress: "progress",
  stamp: {},
  writeRequest: (request) => ({ body: { payload: parseExec(request) } }),
  readRequest: (message) => parseExec(message.payload),
  writeResult: (result = null) => ({ body: { ok: checked(result, "Result") } }),
  readResult: okOf,
};

export const SELF_CALL: Family<SelfCallRequest, SplitValue, SelfCallValue> = {
  exec: "neutron:self-call:exec",
  response: "neutron:self-call:response",
  stamp: { version: 1 },
  writeRequest: (request) => ({
    body: parseSelfCallRequest(request),
    transfer: buffers(request.blobs),
  }),
  readRequest: parseSelfCallRequest,
  writeResult: ({ value, blobs }) => ({ body: { ok: value, blobs }, transfer: buffers(blobs) }),
  readResult: (message) => decodeSelfCallValue(okOf(message), message.blobs),
};

export const ATTACHMENT: Family<AttachmentRequest, AttachmentToolResult, AttachmentCallResult> = {
  exec: "neutron:msgbus:attachment:exec",
  response: "neutron:msgbus:attachment:response",
  progress: "neutron:msgbus:attachment:progress",
  stamp: { version: 1 },
  writeRequest(request) {
    const payload = parseExec(request);
    const attachments = parseAttachments(request.attachments);
    const delegation = parseDelegation(request.delegationToken, payload);
    return { body: { ...delegation, payload, attachments }, transfer: buffers(attachments) };
  },
  readRequest(message) {
    const request = parseExec(message.payload);
    const delegation = parseDelegation(message.delegationToken, request);
    return { ...request, ...delegation, attachments: parseAttachments(message.attachments) };
  },
  writeResult({ value, attachments = [] }) {
    const body = { ok: checked(value, "Result"), attachments: parseAttachments(attachments) };
    return { body, transfer: buffers(attachments) };
  },
  readResult: (message) => ({
    value: okOf(message),
    attachments: parseAttachments(message.attachments ?? []),
  }),
};

function parseExec(request: unknown): ExecRequest {
  if (!isJsonObject(request) || typeof request.action !== "string" || request.action.length > 256) {
    throw new Error("A request must name its action, in at most 256 characters");
  }
  const { action } = request;
  const payload = checked(request.payload ?? null, "Payload");
  const context = parseContext(request.context);
  return context ? { action, payload, context } : { action, payload };
}

function parseDelegation(token: unknown, request: ExecRequest): { delegationToken?: string } {
  if (token === undefined) return {};
  if (typeof token === "string" && /^[0-9a-f]{48}$/.test(token) && !request.context?.invocation) {
    return { delegationToken: token };
  }
  refuse(
    "ATTACHMENT_DELEGATION_INVALID",
    "A delegation token is 48 hex digits, and cannot accompany an invocation",
  );
}

function okOf(reply: Message): JsonValue {
  if ("ok" in reply === "error" in reply) throw new Error("A reply must hold either ok or error");
  if ("error" in reply) throw toError(checked(reply.error, "Error"));
  return checked(reply.ok, "Result");
}

function checked(value: unknown, label: string): JsonValue {
  assertBoundedJson(value, label);
  return value;
}

function buffers(holders: readonly { data: ArrayBuffer }[]): ArrayBuffer[] {
  return holders.map(({ data }) => data);
}
