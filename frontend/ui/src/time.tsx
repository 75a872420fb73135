// Moments, given as milliseconds since 1970, in words.
import { type ReactNode, useEffect, useState } from "react";

type Milliseconds = number | bigint;

const UNITS = [
  ["year", 365 * 86_400_000],
  ["month", 30 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

// English, since the words stand inside English sentences.
const relative = new Intl.RelativeTimeFormat("en");

export function formatDateTime(at: Milliseconds): string {
  return new Date(Number(at)).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "medium",
  });
}

function formatRelative(at: Milliseconds, now: number): string {
  const ahead = Number(at) - now;
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  return unit ? relative.format(Math.round(ahead / unit[1]), unit[0]) : "just now";
}

/** The present, read again at that interval. */
export function useNow(intervalMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return now;
}

/** "5 minutes ago", with the exact moment as its tooltip. */
export function Time({ at }: { at: Milliseconds }): ReactNode {
  const now = useNow(30_000);
  return (
    <time dateTime={new Date(Number(at)).toJSON()} title={formatDateTime(at)}>
      {formatRelative(at, now)}
    </time>
  );
}
