// Days and times as a person types and reads them, in their browser's time zone.
const MINUTE_MS = 60_000;

export const HERE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** As a field for a day and a time holds it. */
export function typedTime(at?: number | null): string {
  if (!at) return "";
  return new Date(at - new Date(at).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

export function typedDay(at?: number | null): string {
  return typedTime(at).slice(0, 10);
}

/** With its offset, since the app would take a bare time to be in the campaign's zone. */
export function momentAhead(typed: string): string {
  const moment = new Date(typed.includes("T") ? typed : `${typed}T00:00`);
  if (!(moment.getTime() > Date.now())) throw new Error("Choose a time that is still to come.");
  return moment.toISOString();
}

export function formatDay(at: number): string {
  return new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function formatTime(at: number): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
