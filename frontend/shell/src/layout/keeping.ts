// Where a desk is kept. Each tab has its own, and the first tab's is also what a new tab starts with.
import type { Desk } from "./desk.ts";
import { restoreDesk } from "./stored.ts";

/** Also names the lock that the first tab holds until it closes. */
const DESK_KEY = "neutron.desk.v1";

let isFirstTab = false;

export function keptDesk(): Desk {
  return restoreDesk(sessionStorage.getItem(DESK_KEY) ?? localStorage.getItem(DESK_KEY));
}

export function keepDesk(desk: Desk): void {
  sessionStorage.setItem(DESK_KEY, JSON.stringify(desk));
  if (isFirstTab) return keepForNewTabs();
  // Never waits for the lock, which would pass it to another tab whenever the first reloads.
  void navigator.locks.request(DESK_KEY, { ifAvailable: true }, async (lock) => {
    if (!lock) return;
    isFirstTab = true;
    keepForNewTabs();
    await new Promise(() => undefined);
  });
}

function keepForNewTabs(): void {
  localStorage.setItem(DESK_KEY, sessionStorage.getItem(DESK_KEY) ?? "");
}
