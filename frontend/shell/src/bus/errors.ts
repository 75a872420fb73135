// The refusals that several parts of the bus share, and how any failure goes on the wire.
import { AgentError } from "@icp-sdk/core/agent";
import { type JsonValue, KernelPolicyError, serializeError } from "neutron-tools/protocol";
import { isUnanswered, messageOf } from "neutron-ui/errors";

import { isOwner } from "../kernel/roles.ts";
import { type Caller, WireError } from "./contract.ts";

export function invalid(message: string): Error {
  return new KernelPolicyError("INVALID_REQUEST", message);
}

export function busy(message: string): Error {
  return new KernelPolicyError("UI_BUSY", message);
}

export function cancelled(endpoint: string): Error {
  const message = `${endpoint} was closed, reloaded or replaced during the request.`;
  return new KernelPolicyError("REQUEST_CANCELLED", message);
}

export function forbidden(message: string): Error {
  return new KernelPolicyError("OWNER_REQUIRED", message);
}

export function undeclared(what: string): Error {
  return forbidden(`This app's manifest does not declare ${what}.`);
}

/** Spares a reviewer or a member a question whose answer the kernel would refuse. */
export function requireOwner({ person }: Caller, act: string): void {
  if (!isOwner(person)) throw forbidden(`It takes an owner to ${act}. Ask one.`);
}

export function needsUser(message: string): Error {
  return new KernelPolicyError("USER_INTERACTION_REQUIRED", message);
}

export function unknownTool(name: string, endpoint: string): Error {
  return new Error(`Unknown tool '${name}' on ${endpoint}.`);
}

export function toWire(error: unknown): JsonValue {
  if (error instanceof WireError) return error.value;
  if (!(error instanceof AgentError)) return serializeError(error);
  // Its own message holds a stack, and the owner's signature.
  const code = isUnanswered(error) ? "NO_ANSWER" : "NETWORK_REFUSED";
  return { name: "Error", code, message: messageOf(error) };
}
