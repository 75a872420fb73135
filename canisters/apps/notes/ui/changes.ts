// Tells the views when to read the canister again: after a write, or a change to the key.
import { onAppStateChange } from "neutron-tools/app";
import { useEffect } from "react";

import { SAVED_TOPIC } from "./drafts/draft.ts";
import { KEYS_TOPIC } from "./encryption/slot.ts";

const ownWrites = new EventTarget();

/** The shell announces this tile's writes too, but only at its next poll. */
export function announceWrite(): void {
  ownWrites.dispatchEvent(new Event("write"));
}

export function useRereadOnWrite(reread: () => unknown): void {
  useEffect(() => {
    const listener = (): void => void reread();
    const subscriptions = ["backend", SAVED_TOPIC, KEYS_TOPIC].map((topic) =>
      onAppStateChange(topic, listener),
    );
    ownWrites.addEventListener("write", listener);
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe();
      ownWrites.removeEventListener("write", listener);
    };
  }, [reread]);
}
