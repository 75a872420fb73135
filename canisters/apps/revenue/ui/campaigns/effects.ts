// What saving a sequence would do to the people who are in it.
import { type Input, read } from "../backend.ts";

const EFFECTS = [
  ["resumed", "People who had finished, and will get another letter"],
  ["rescheduled", "People whose next letter is another, or comes at another time"],
  ["due_now", "Letters that become due at once"],
  ["finished", "People who will get no more letters"],
  ["reworded", "Waiting letters that change"],
  ["withdrawn", "Waiting letters that are withdrawn"],
  ["approvals_lost", "Approvals that no longer stand"],
] as const;

export async function effectsOf(
  id: string,
  steps: Input<"crm.campaigns.sequence_preview">["steps"],
): Promise<string[]> {
  const pages = [await read("crm.campaigns.sequence_preview", { id, steps })];
  for (let cursor; (cursor = pages.at(-1)?.next);) {
    pages.push(await read("crm.campaigns.sequence_preview", { id, steps, cursor }));
  }
  return EFFECTS.flatMap(([name, label]) => {
    const count = pages.reduce((sum, page) => sum + page[name], 0);
    return count > 0 ? `${label}: ${count.toLocaleString()}` : [];
  });
}
