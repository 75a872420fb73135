// A call that no frame may make: the kernel freezes it, and the person decides in a dialog, if they may.
import type { JsonValue } from "neutron-tools/protocol";
import { hasCode } from "neutron-ui/errors";

import type { Caller } from "../bus/contract.ts";
import { busy } from "../bus/errors.ts";
import {
  answer,
  type ApprovalDetail,
  type CallRequest,
  type Kernel,
  Refused,
} from "../kernel/client.ts";
import type { InstalledApp } from "../kernel/installed.ts";
import { mayApprove } from "../kernel/roles.ts";
import type { Attempt } from "./attempts.ts";
import { whileCurrent } from "./frame.ts";

/** Apps with a request under way. Each request costs cycles and a place in the inbox. */
const asking = new Set<string>();

/** The states in which the call has been made. */
const BEGUN = ["running", "done"];

export async function callWithApproval(
  kernel: Kernel,
  caller: Caller,
  app: InstalledApp,
  { credential, target, arguments: json }: CallRequest,
  attempt: Attempt,
): Promise<JsonValue> {
  caller.requireMayAsk("approval");
  if (asking.has(caller.app.id)) throw busy("This app already waits for an approval. Try later.");
  asking.add(caller.app.id);
  try {
    // An approved call takes no idempotency key, so a retry goes back to the same request.
    const earlier =
      attempt.approval === undefined
        ? undefined
        : await answer(kernel.actor.approval_get([], attempt.approval));
    if (earlier && BEGUN.includes(earlier.approval.state)) return resultOf(earlier);
    const file = () =>
      kernel.actor.approval_request({ credential, target, arguments: json, note: [], then: [] });
    const detail = earlier?.approval.state === "pending" ? earlier : await answer(file());
    attempt.approval = detail.approval.id;
    const outcome = await decide(kernel, caller, app, detail);
    // The frame is told that it waits, so a repeat is no retry. The kernel finds it while it does.
    if (outcome.approval.state === "pending") attempt.approval = undefined;
    return resultOf(outcome);
  } finally {
    asking.delete(caller.app.id);
    caller.recheck();
  }
}

/** What is not this person's to decide stays pending. */
async function decide(
  kernel: Kernel,
  caller: Caller,
  app: InstalledApp,
  detail: ApprovalDetail,
): Promise<ApprovalDetail> {
  const { id, tool } = detail.approval;
  const tell = (approve: boolean, reason: [] | [string]) =>
    answer(kernel.actor.approval_decide({ credential: [], id, approve, reason, left_out: [] }));
  try {
    caller.recheck();
    if (detail.approval.app !== app.id) {
      throw new Refused({ code: "not_found", message: `${app.name} has no tool ${tool}.` });
    }
    if (!mayApprove(caller.person, detail.approval)) return detail;
    // The kernel gives the preview only to one who may decide, so it is read again as the person.
    const shown = await whileCurrent(caller, answer(kernel.actor.approval_get([], id)));
    await whileCurrent(caller, caller.ask({ kind: "approval", detail: shown }));
    return await tell(true, []);
  } catch (error) {
    // Only the app could tell that it takes an owner.
    if (hasCode(error, "owner_only")) {
      return { ...detail, approval: { ...detail.approval, needs_owner: [true] } };
    }
    // The first failure is the one to report. A request that cannot be rejected has been decided
    // in the inbox, or will expire.
    await tell(false, ["It was not approved in the shell's dialog."]).catch(() => undefined);
    throw error;
  }
}

function resultOf({
  approval: { state, reason, tool, needs_owner },
  result: [json],
}: ApprovalDetail): JsonValue {
  if (state === "done" && json !== undefined) return JSON.parse(json) as JsonValue;
  if (state === "done") {
    const message = `${tool} ran, but its result was too large to keep. Do not repeat it.`;
    throw new Refused({ code: "too_large", message });
  }
  if (state === "pending") {
    const message = needs_owner[0]
      ? "This takes an owner, so it has gone to one. It is done once they approve it."
      : "This has gone to a reviewer. It is done once they approve it.";
    throw new Refused({ code: "approval_pending", message });
  }
  const message = reason[0] ?? `The request to run ${tool} is ${state}. See Approvals.`;
  throw new Refused({ code: `approval_${state}`, message });
}
