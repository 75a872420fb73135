// Which note is open.
import { create } from "zustand";

/** A saved note's id, or a draft's. */
export type Key = number | string;

interface Desk {
  readonly open?: Key;
  /** Of a new note. It is chosen before any typing, which is saved as it comes. */
  readonly isNewEncrypted?: boolean;
}

export const useDesk = create<Desk>(() => ({}));

export function show(open: Key | undefined): void {
  useDesk.setState({ open }, true);
}

export function startNote({ encrypted }: { encrypted: boolean }): void {
  useDesk.setState({ open: crypto.randomUUID(), isNewEncrypted: encrypted });
}
