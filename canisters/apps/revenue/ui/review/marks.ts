// A reviewer's decisions, which are gathered and then made together.
import { noteUnsaved } from "neutron-ui";
import { isAwaitingApproval, tell } from "neutron-ui/app";
import { create } from "zustand";

import { type Letter, write } from "../backend.ts";

export type Verdict = "approved" | "rejected";

/** By letter. A mark is for the revision that was read, and for no other. */
export type Marks = ReadonlyMap<number, { verdict: Verdict; revision: number }>;

/** They outlive the screen, so that a look at another tab loses no review. */
export const useMarks = create<{ marks: Marks; byHand: boolean }>(() => ({
  marks: new Map(),
  byHand: false,
}));
useMarks.subscribe(({ marks }) => noteUnsaved("marks", marks.size > 0));

export function verdictOf({ id, revision }: Letter, marks: Marks): Verdict | undefined {
  const mark = marks.get(id);
  return mark?.revision === revision ? mark.verdict : undefined;
}

/** A member's approvals become a request, and the rest of their review still stands. */
function unlessHandedOver(error: unknown): undefined {
  if (!isAwaitingApproval(error)) throw error;
}

/** The approvals go first, so that turning down their dialog leaves everything as it was. */
export async function decide(
  letters: readonly Letter[],
  marks: Marks,
  byHand: boolean,
): Promise<void> {
  const marked = (verdict: Verdict): Letter[] =>
    letters.filter((it) => verdictOf(it, marks) === verdict);
  const ids = marked("approved").map(({ id, revision }) => ({ id, revision }));
  const approved = ids[0]
    ? await write("crm.sends.approve_many", { ids, by_hand: byHand || undefined }).catch(
        unlessHandedOver,
      )
    : { results: [] };
  for (const { id, revision } of marked("rejected")) {
    await write("crm.sends.reject", { id, expected_revision: revision });
  }
  // A letter that comes back to the queue is read again.
  const left = new Map(useMarks.getState().marks);
  for (const { id } of letters) left.delete(id);
  useMarks.setState({ marks: left, byHand: false });

  const rejected = `Rejected: ${marked("rejected").length}.`;
  if (!approved) {
    const waiting = `Gone to a reviewer: ${ids.length}. Your request is under Approvals.`;
    return tell(`${waiting} ${rejected}`, "info");
  }
  const { results } = approved;
  const delay = marked("approved").find((it) => it.delay)?.delay?.sentence;
  const faults = marked("approved").flatMap(({ id, to }) => {
    const result = results.find((it) => it.id === id);
    // An approved call goes without a letter that is no longer as it was read.
    return result ? (result.error ?? []) : `The letter to ${to} has changed since you read it.`;
  });
  const outcome = `Approved: ${ids.length - faults.length}. ${rejected}`;
  if (faults.length === 0)
    tell(delay ? `${outcome} They need no second review. ${delay}` : outcome);
  else tell([`${outcome} Not approved:`, ...faults].join("\n"), "warning");
}
