// The states of a request, in words.
import type { Tone } from "neutron-ui";

interface StateWording {
  readonly label: string;
  readonly tone: Tone;
  readonly meaning?: string;
}

const STATES = new Map<string, StateWording>([
  ["pending", { label: "Waiting", tone: "info" }],
  [
    "running",
    { label: "Running", tone: "info", meaning: "It was approved, and the call is under way." },
  ],
  ["done", { label: "Done", tone: "success", meaning: "It was approved, and ran once." }],
  ["failed", { label: "Failed", tone: "danger", meaning: "It was approved, but the call failed." }],
  [
    "unknown",
    {
      label: "Outcome unknown",
      tone: "warning",
      meaning: "The call was made, but no reply came. Look in the app before trying again.",
    },
  ],
  ["rejected", { label: "Rejected", tone: "neutral", meaning: "Nothing ran." }],
  [
    "expired",
    { label: "Expired", tone: "neutral", meaning: "Nobody decided in time, so nothing ran." },
  ],
  ["void", { label: "Void", tone: "neutral", meaning: "It no longer applies, so nothing ran." }],
]);

export function stateWording(state: string): StateWording {
  return STATES.get(state) ?? { label: state, tone: "neutral" };
}

/** An open inbox or request is read again and again: another owner or an agent may decide it. */
export const LIVE = { refreshInterval: 2_000, dedupingInterval: 0 };
