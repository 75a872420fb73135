// Where a browser was going when it was stopped at the door. Its pairing link may open in another tab.

const KEY = "neutron.destination.v1";
const KEPT_MS = 24 * 3_600_000;

interface Destination {
  readonly fragment: string;
  readonly until: number;
}

export function keepDestination(fragment: string): void {
  const destination: Destination = { fragment, until: Date.now() + KEPT_MS };
  localStorage.setItem(KEY, JSON.stringify(destination));
}

export function takeDestination(): string | undefined {
  const kept = JSON.parse(localStorage.getItem(KEY) ?? "null") as Destination | null;
  localStorage.removeItem(KEY);
  return kept && Date.now() < kept.until ? kept.fragment : undefined;
}
