// Keeps the tray's badge at the number of things that wait for a person.
import { onAppStateChange, setTrayState } from "neutron-tools/app";

import { readWaiting } from "./waiting.ts";

const MAX_BADGE = 9999;

async function count(): Promise<void> {
  const { queued, byHand, unknown, unanswered, unmatched } = await readWaiting();
  const all = queued + byHand + unknown + unanswered + unmatched;
  await setTrayState({ badge: Math.min(all, MAX_BADGE) });
}

// One after another, so that an older count never replaces a newer one.
let counting = Promise.resolve();
const recount = (): void => void (counting = counting.then(count).catch(console.warn));

onAppStateChange("backend", recount);
recount();
