// Attachments: what a tool declares, and whether a message keeps to it.
import { between, exactly, isText, listOf, matching, oneOf, optional } from "../json/shape.ts";
import type { Guarded } from "../json/shape.ts";
import type { JsonValue } from "../json/value.ts";
import type { MsgBusToolDescriptor } from "../types/tools.ts";

export const ATTACHMENTS_ANNOTATION = "neutron:attachments";
export const ATTACHMENT_MAX_BYTES = 16 * 1024 * 1024;

export type AttachmentDeclaration = Guarded<typeof isDeclaration>;
export type AttachmentContract = {
  version: 1;
  input?: AttachmentDeclaration;
  output?: AttachmentDeclaration;
};
/** Sending one transfers `data`, so the sender loses it. */
export type AppToolAttachment = Guarded<typeof isAttachment>;
export type AttachmentCallResult = { value: JsonValue; attachments: AppToolAttachment[] };
export type AttachmentToolResult = { value: JsonValue; attachments?: AppToolAttachment[] };

export type AttachmentErrorCode = `ATTACHMENT_${
  | "API_REQUIRED"
  | "UNDECLARED"
  | "INVALID"
  | "MEDIA_TYPE"
  | "LIMIT"
  | "COUNT"
  | "BUSY"
  | "TIMEOUT"
  | "CANCELLED"
  | "ENDPOINT_CHANGED"
  | "PRIVATE_PORT_REQUIRED"
  | "ACTION_INVALID"
  | "ENVELOPE_INVALID"
  | "DECLARATION_INVALID"
  | "DELEGATION_INVALID"
  | "DELEGATION_BUSY"
  | "UNAVAILABLE"
  | "DISCONNECTED"
  | "PROGRESS_INVALID"
  | "RESULT_INVALID"}`;

export class AttachmentProtocolError extends Error {
  override readonly name = "AttachmentProtocolError";
  readonly code: AttachmentErrorCode;
  declare readonly details?: JsonValue;

  constructor(code: AttachmentErrorCode, message: string, details?: JsonValue) {
    super(message);
    this.code = code;
    if (details !== undefined) this.details = details;
  }
}

const isName = matching(/^[a-zA-Z][\w.-]{0,63}$/);
const isMediaType = matching(
  /^[a-z0-9][a-z0-9!#$&^_.+-]{0,126}\/[a-z0-9][a-z0-9!#$&^_.+-]{0,126}$/,
);
const isMediaTypeList = listOf(isMediaType, 1, 16);
const isDeclaration = exactly({
  name: isName,
  mediaTypes: (value): value is string[] =>
    isMediaTypeList(value) && new Set(value).size === value.length,
  maxBytes: between(1, ATTACHMENT_MAX_BYTES),
  required: oneOf(true),
});
const isContract = exactly<AttachmentContract>({
  version: oneOf(1),
  input: optional(isDeclaration),
  output: optional(isDeclaration),
});
const isAttachment = exactly({
  name: isName,
  mediaType: isText,
  byteLength: between(0, Number.MAX_SAFE_INTEGER),
  data: (value) => value instanceof ArrayBuffer,
});

export function parseAttachmentContract(value: unknown): AttachmentContract {
  if (isContract(value) && (value.input || value.output)) return value;
  refuse(
    "ATTACHMENT_DECLARATION_INVALID",
    "Declare attachments as {version: 1, input?, output?} with at least one side, each " +
      "{name, mediaTypes, maxBytes, required: true}, of at most 16 media types and 16 MiB",
  );
}

export function attachmentContractOf(tool: MsgBusToolDescriptor): AttachmentContract | undefined {
  const contract = tool.annotations?.[ATTACHMENTS_ANNOTATION];
  return contract === undefined ? undefined : parseAttachmentContract(contract);
}

/** Checks a list's form, before it is known which tool it is for. */
export function parseAttachments(value: unknown): AppToolAttachment[] {
  if (!Array.isArray(value)) refuse("ATTACHMENT_INVALID", "Attachments must be a list");
  if (value.length > 1) refuse("ATTACHMENT_COUNT", "A message carries at most one attachment");
  return Array.from(value, (item: unknown) => {
    if (!isAttachment(item) || item.byteLength !== item.data.byteLength) {
      refuse(
        "ATTACHMENT_INVALID",
        "An attachment is {name, mediaType, byteLength, data}, with an ArrayBuffer of that length",
      );
    }
    if (!isMediaType(item.mediaType)) {
      refuse("ATTACHMENT_MEDIA_TYPE", "Give the media type as type/subtype, in small letters");
    }
    if (item.byteLength > ATTACHMENT_MAX_BYTES)
      refuse("ATTACHMENT_LIMIT", "The attachment exceeds 16 MiB");
    return item;
  });
}

/** Holds a parsed list to one side of a contract. */
export function checkAttachments(
  declared: AttachmentDeclaration | undefined,
  [attachment]: readonly AppToolAttachment[],
): void {
  if (!declared) {
    if (attachment) refuse("ATTACHMENT_UNDECLARED", "The tool declares no such attachment");
    return;
  }
  const { name, mediaTypes, maxBytes } = declared;
  if (!attachment) refuse("ATTACHMENT_API_REQUIRED", `The attachment '${name}' is missing`);
  if (attachment.name !== name) refuse("ATTACHMENT_UNDECLARED", `Name the attachment '${name}'`);
  if (!mediaTypes.includes(attachment.mediaType)) {
    refuse("ATTACHMENT_MEDIA_TYPE", `The attachment '${name}' must be ${mediaTypes.join(" or ")}`);
  }
  if (attachment.byteLength > maxBytes) {
    refuse("ATTACHMENT_LIMIT", `The attachment '${name}' exceeds ${maxBytes} bytes`);
  }
}

export function refuse(code: AttachmentErrorCode, message: string): never {
  throw new AttachmentProtocolError(code, message);
}
