// What closing this page would lose.
import { create } from "zustand";

/** The names of whatever holds unsaved work. */
export const useUnsaved = create<ReadonlySet<string>>(() => new Set());

export function noteUnsaved(holder: string, isUnsaved: boolean): void {
  const holders = new Set(useUnsaved.getState());
  if (holders.delete(holder) === isUnsaved) return;
  useUnsaved.setState(isUnsaved ? holders.add(holder) : holders, true);
}
