// The states of a request and of its calls, in words.
import type { Tone } from "neutron-ui";

import type { Approval, ApprovalCall } from "../kernel/client.ts";

interface StateWording {
  readonly label: string;
  readonly tone: Tone;
  readonly meaning?: string;
}

const STATES = new Map<string, StateWording>([
  ["pending", { label: "Waiting", tone: "info" }],
  ["running", { label: "Running", tone: "info", meaning: "It was approved, and is under way." }],
  ["done", { label: "Done", tone: "success", meaning: "It was approved, and ran once." }],
  [
    "failed",
    {
      label: "Failed",
      tone: "danger",
      meaning:
        "It was approved, but could not be done. If it is still wanted, it has to be asked for again.",
    },
  ],
  [
    "unknown",
    {
      label: "Outcome unknown",
      tone: "warning",
      meaning: "It was begun, but no reply came. Look in the app before trying again.",
    },
  ],
  [
    "continued",
    {
      label: "Needs another look",
      tone: "warning",
      meaning: "What remains could not run as it was approved, so it is a new request.",
    },
  ],
  ["skipped", { label: "Not run", tone: "neutral" }],
  ["rejected", { label: "Rejected", tone: "neutral", meaning: "Nothing ran." }],
  [
    "expired",
    { label: "Expired", tone: "neutral", meaning: "Nobody decided in time, so nothing ran." },
  ],
  ["void", { label: "Void", tone: "neutral", meaning: "It no longer applies, so nothing ran." }],
]);

function stateWording(state: string, needsAttention: boolean): StateWording {
  const wording = STATES.get(state) ?? { label: state, tone: "neutral" };
  const isShort = state === "done" && needsAttention;
  return isShort ? { ...wording, label: "Needs attention", tone: "warning" } : wording;
}

export function waitsForYou({ state, is_yours_to_decide: [isYours] }: Approval): boolean {
  return state === "pending" && isYours === true;
}

export function requestWording(approval: Approval): StateWording {
  if (approval.state === "pending" && !waitsForYou(approval)) {
    const who = approval.needs_owner[0] ? "an owner" : "a reviewer or an owner";
    const meaning = `Nothing happens until ${who} has approved it.`;
    return { label: "Waiting for someone else", tone: "info", meaning };
  }
  return stateWording(approval.state, approval.needs_attention[0] === true);
}

export function callWording({ state, outcome, omitted }: ApprovalCall): StateWording {
  const hasLostParts = omitted.some(({ obstacle }) => obstacle.length > 0);
  return stateWording(state, hasLostParts || outcome[0]?.needs_attention === true);
}

/** An open inbox or request is read again and again: someone else may decide it. */
export const LIVE = { refreshInterval: 2_000, dedupingInterval: 0 };
