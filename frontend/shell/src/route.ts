// Where the person is. The kernel serves one page, so places live in the URL's fragment.
import { useSyncExternalStore } from "react";

const SETTINGS_PAGES = [
  "apps",
  "access",
  "notifications",
  "connections",
  "rules",
  "keys",
  "audit",
  "cycles",
] as const;

export type SettingsPage = (typeof SETTINGS_PAGES)[number];

export interface Route {
  readonly settings?: SettingsPage;
  readonly inbox?: true;
  readonly activity?: true;
  /** An id, as the link has it. */
  readonly approval?: string;
}

function subscribe(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function useRoute(): Route {
  const fragment = useSyncExternalStore(subscribe, () => location.hash.slice(1));
  const [place, page] = fragment.split("/");
  if (place === "settings")
    return { settings: SETTINGS_PAGES.find((known) => known === page) ?? "apps" };
  if (place === "approvals") return { inbox: true };
  if (place === "activity") return { activity: true };
  return { approval: new URLSearchParams(fragment).get("approval") ?? undefined };
}

export function go(
  place: "" | "activity" | "approvals" | `approval=${bigint}` | `settings/${SettingsPage}`,
): void {
  if (location.hash.slice(1) !== place) location.hash = place;
}

/** The page of Settings to start on. */
export function openSettings(isOwner: boolean): void {
  go(isOwner ? "settings/apps" : "settings/access");
}

/** Never swaps a dialog that someone is reading for another. */
export function showApproval(id: bigint, signal: AbortSignal): Promise<void> {
  const place = `approval=${id}` as const;
  if (document.querySelector("dialog[open]") || signal.aborted) return Promise.resolve();
  go(place);
  return new Promise((resolve) => {
    const check = (): void => {
      if (location.hash.slice(1) === place && !signal.aborted) return;
      unsubscribe();
      resolve();
    };
    const unsubscribe = subscribe(check);
    signal.addEventListener("abort", check);
  });
}
