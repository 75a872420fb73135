// Working through the requests that wait, oldest first.
import { go } from "../route.ts";
import { usePulse } from "../state.ts";

/** The request that was last opened from the list, until the person leaves Approvals. */
let place: bigint | undefined;

export const placeInList = (): bigint | undefined => place;

export function keepPlace(id: bigint): void {
  place = id;
}

export function leave(): void {
  place = undefined;
  go("");
}

/** Goes back to where the person came from. */
export function putOff(id: bigint): void {
  if (place === undefined) return leave();
  keepPlace(id);
  go("approvals");
}

/** Those after `id`, and then those that were passed over. */
export function useOthersWaiting(id: bigint): bigint[] {
  const waiting = Array.from(usePulse()?.pending_approvals ?? []);
  return [...waiting.filter((other) => other > id), ...waiting.filter((other) => other < id)];
}
