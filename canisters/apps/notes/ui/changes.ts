// Tells the views when to read the canister again: after a write, or a change to the key.
import { onAppStateChange } from "neutron-tools/app";
import { useEffect } from "react";

import { SAVED_TOPIC } from "./drafts/draft.ts";
import { KEYS_TOPIC } from "./encryption/slot.ts";

const readers = new Set<() => unknown>();

/** The shell announces this tile's writes too, but only at its next poll. */
export function announceWrite(): void {
  for (const reread of readers) reread();
}

for (const topic of ["backend", SAVED_TOPIC, KEYS_TOPIC]) onAppStateChange(topic, announceWrite);

export function useRereadOnWrite(reread: () => unknown): void {
  useEffect(() => {
    readers.add(reread);
    return () => void readers.delete(reread);
  }, [reread]);
}
