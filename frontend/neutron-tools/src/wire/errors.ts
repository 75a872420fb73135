// Errors, and how they cross a port.
import { isText } from "../json/shape.ts";
import { isJsonObject, isRecord, type JsonObject, type JsonValue } from "../json/value.ts";
import { isJsonWithin, MSG_BUS_MAX_PAYLOAD_BYTES } from "../json/value.ts";

export type KernelPolicyErrorCode =
  | "UI_BUSY"
  | "APP_PAUSED"
  | "REQUEST_EXPIRED"
  | "REQUEST_CANCELLED"
  | "OWNER_REQUIRED"
  | "USER_INTERACTION_REQUIRED"
  | "INVALID_REQUEST"
  | "INVOCATION_INVALID"
  | "SCOPED_CONTEXT_REQUIRED"
  | "AGENT_CONSENT_DENIED"
  | "AGENT_CONSENT_TIMEOUT"
  | "AGENT_CONSENT_LIMIT"
  | "AGENT_MODE_REVOKED"
  | "AGENT_MODE_LIMIT"
  | "VETKEYS_UNAVAILABLE";

export class KernelPolicyError extends Error {
  override readonly name = "KernelPolicyError";
  readonly code: KernelPolicyErrorCode;
  declare readonly retryAfterMs?: number;

  constructor(
    code: KernelPolicyErrorCode,
    message: string,
    options: { retryAfterMs?: number } = {},
  ) {
    super(message);
    this.code = code;
    if (options.retryAfterMs !== undefined) this.retryAfterMs = options.retryAfterMs;
  }
}

const MESSAGE_KEYS = ["message", "error", "reason", "detail", "details"];
const MAX_MESSAGE_LENGTH = 65_536;
const MAX_MESSAGE_DEPTH = 4;
const FACTS: Record<string, (fact: unknown) => boolean> = {
  name: isText,
  code: (code) => isText(code) || Number.isFinite(code),
  retryAfterMs: Number.isFinite,
  retryAfterSeconds: isText,
  details: (details) => details !== undefined,
};

/** The value as it arrived is kept as the error's `cause`. */
export function toError(value: unknown, fallback = "Request failed"): Error {
  if (value instanceof Error) return value;
  const error = new Error(messageIn(value, 0) ?? fallback, { cause: value });
  if (!isRecord(value)) return error;
  if (typeof value.stack === "string") error.stack = value.stack;
  return Object.assign(error, factsOf(value));
}

/** Leaves the stack out: it would show one app's code to another. */
export function serializeError(error: unknown): JsonValue {
  if (error instanceof Error) {
    const facts = factsOf(error);
    return { ...facts, message: String(error.message).slice(0, MAX_MESSAGE_LENGTH) };
  }
  return isJsonWithin(error, MSG_BUS_MAX_PAYLOAD_BYTES)
    ? error
    : { name: "Error", message: "Request failed" };
}

function messageIn(value: unknown, depth: number): string | undefined {
  if (typeof value === "string") return value || undefined;
  if (!isJsonObject(value) || depth > MAX_MESSAGE_DEPTH) return undefined;
  for (const key of MESSAGE_KEYS) {
    const text = messageIn(value[key], depth + 1);
    if (text) return text;
  }
  const [only, another] = Object.keys(value);
  if (only === undefined || another !== undefined) return undefined;
  const text = messageIn(value[only], depth + 1);
  return text && `${only}: ${text}`;
}

function factsOf(source: object): JsonObject {
  const facts: JsonObject = {};
  for (const [key, isFact] of Object.entries(FACTS)) {
    const fact: unknown = Reflect.get(source, key);
    if (isFact(fact) && isJsonWithin(fact, MAX_MESSAGE_LENGTH)) facts[key] = fact;
  }
  return facts;
}
