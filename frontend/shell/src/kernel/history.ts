// Reading the apps' history, and taking calls back. Every one of these is an update call.
import { type Activity, type ActivityFilter, answer, type Kernel, optional } from "./client.ts";

/** What is left out does not narrow the calls. */
export interface Filter {
  readonly actor?: string;
  readonly app?: string;
  readonly sinceMs?: number;
  readonly row?: bigint;
  /** A position. */
  readonly before?: bigint;
}

const POSITIONS_IN_A_MS = 1_000n;
/** A longer pause ends a stretch of work. */
const PAUSE_MS = 30 * 60_000;
const LONGEST_STRETCH_MS = 24 * 3_600_000;

function encode({ actor, app, sinceMs, row, before }: Filter): ActivityFilter {
  return {
    actor: optional(actor),
    app: optional(app),
    since_ms: optional(sinceMs === undefined ? undefined : BigInt(Math.max(sinceMs, 0))),
    row: optional(row),
    before: optional(before),
  };
}

export function readActivity({ actor }: Kernel, filter: Filter): Promise<Activity> {
  return answer(actor.activity({ credential: [], filter: encode(filter) }));
}

export function tryUndo({ actor }: Kernel, filter: Filter): Promise<Activity> {
  return answer(actor.undo({ filter: encode(filter), is_trial: true }));
}

/** Goes on to the end. It is safe to repeat, and then leaves out what has gone back already. */
export async function undo(kernel: Kernel, filter: Filter): Promise<Activity> {
  const page = await answer(kernel.actor.undo({ filter: encode(filter), is_trial: false }));
  return page.next[0] === undefined
    ? page
    : joined(page, await undo(kernel, { ...filter, before: page.next[0] }));
}

export function joined(newer: Activity, older: Activity): Activity {
  const silent = [...newer.unavailable, ...older.unavailable].map((it) => [it.app, it] as const);
  const unavailable = [...new Map(silent).values()];
  return { entries: [...newer.entries, ...older.entries], next: older.next, unavailable };
}

/** When the stretch of work began in which `actor` made a call at `endMs`. */
export async function startOfStretch(
  kernel: Kernel,
  { actor, app }: Filter,
  endMs: number,
): Promise<number> {
  let start = endMs;
  while (endMs - start < LONGEST_STRETCH_MS) {
    const before = BigInt(start + 1) * POSITIONS_IN_A_MS;
    const { entries, next } = await readActivity(kernel, { actor, app, before });
    for (const { at_ms } of entries) {
      if (start - Number(at_ms) > PAUSE_MS) return start;
      start = Number(at_ms);
    }
    if (next.length === 0) break;
    // Whatever lies this close belongs to it, so a runaway's thousands of calls need not be read.
    start -= PAUSE_MS;
  }
  return start;
}
