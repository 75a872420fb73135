// Budgets and audits a frame's call of its own backend. `canisters/` checks and makes the call.
import { jsonPayloadBytes, SELF_CALL_BINARY_MAX_BYTES } from "neutron-tools/protocol";
import type { SelfCallRequest, SplitValue } from "neutron-tools/src/wire/self_call.js";

import type { Invocation } from "./agent/invocation.ts";
import type { Trace } from "./audit.ts";
import { bytesOf } from "./budget.ts";
import type { Parts } from "./parts.ts";
import type { Session } from "./session.ts";

/** The largest reply: its blobs, the Candid around them, and what decoding may allocate. */
const REPLY_BYTES = SELF_CALL_BINARY_MAX_BYTES + (128 + 512) * 1024;

export function callSelf(
  bus: Parts,
  caller: Session,
  request: SelfCallRequest,
  invocation?: Invocation,
): Promise<SplitValue> {
  const { tool, method, args, blobs } = request;
  const metadataBytes = { input: jsonPayloadBytes(args), output: 0 };
  const trace: Trace = { target: "kernel", tool, metadataBytes, selfCall: { method } };

  async function call(): Promise<SplitValue> {
    const { selfCall } = await import("../canisters/self-call.ts");
    caller.recheck();
    const { ok, blobs, facts } = await selfCall(bus.host.kernel, invocation ?? caller, request);
    caller.flood.uncount();
    trace.selfCall = { method, mode: facts.mode };
    trace.metadataBytes = facts.metadataBytes;
    trace.binaryFields = facts.binaryFields;
    return { value: ok, blobs };
  }

  const reserved = bytesOf(blobs) + REPLY_BYTES;
  return bus.audit.recording(caller, trace, () => bus.budget.holding(caller, reserved, call));
}
