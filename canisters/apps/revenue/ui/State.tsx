// A state of any record, as a badge.
import { Badge, type Tone } from "neutron-ui";
import { words } from "neutron-ui/app";
import type { ReactNode } from "react";

const TONES: [Tone, string][] = [
  ["success", "active approved sent ok ready VERIFIED INTERESTED WON"],
  [
    "info",
    "queued sending PROBABLE QUESTION REFERRAL REPLIED QUALIFIED MEETING PROPOSAL NEGOTIATION",
  ],
  ["warning", "held paused silent proposed warming unknown missing lapsed TO_TRIAGE CATCH_ALL"],
  ["danger", "failed failing invalid suppressed INVALID UNSUBSCRIBE LOST"],
];

export function State({ of, label = words(of) }: { of: string; label?: string }): ReactNode {
  const tone = TONES.find(([, states]) => states.split(" ").includes(of))?.[0];
  return <Badge tone={tone}>{label}</Badge>;
}
