// What waits for a person, in all campaigns.
import { callTool } from "neutron-tools/app";

import type { Output } from "./backend.ts";

const NEEDS_ANSWER = ["INTERESTED", "QUESTION", "REFERRAL", "TO_TRIAGE"];

export interface Waiting {
  readonly queued: number;
  readonly byHand: number;
  readonly unknown: number;
  readonly unanswered: number;
  readonly unmatched: number;
}

// Not through `backend.ts`, which would bring React into the background.
function read<T>(name: string, args = {}): Promise<T> {
  return callTool({ target: "app:revenue:backend", name, arguments: args }) as Promise<T>;
}

export async function readWaiting(): Promise<Waiting> {
  const [pending, outbox, inbox] = await Promise.all([
    read<Output<"crm.sends.pending">>("crm.sends.pending", { limit: 1 }),
    read<Output<"crm.sends.outbox">>("crm.sends.outbox"),
    read<Output<"crm.inbox.list">>("crm.inbox.list", { limit: 1 }),
  ]);
  const unanswered = NEEDS_ANSWER.reduce((sum, label) => sum + (inbox.unanswered[label] ?? 0), 0);
  const { by_hand: byHand, unknown } = outbox;
  return { queued: pending.queued, byHand, unknown, unanswered, unmatched: inbox.unmatched ?? 0 };
}
