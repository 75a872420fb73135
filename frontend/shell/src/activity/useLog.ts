// The entries on the screen. New ones join at the top and older ones at the foot, so none moves away.
import { useEffect } from "react";
import useSWR, { type SWRResponse, useSWRConfig } from "swr";

import type { Activity, Kernel } from "../kernel/client.ts";
import { type Filter, joined, readActivity } from "../kernel/history.ts";
import { useKernel, useWriteRevision } from "../state.ts";
import { keyOf } from "./words.ts";

/** With the revision of the last write that it is sure to hold. */
type Log = Activity & { readonly revision: bigint };

/** After more than this at once, the list starts anew. */
const PAGES_TO_CATCH_UP = 10;

export function useLog(filter: Filter): SWRResponse<Log, unknown> & { showOlder(): unknown } {
  const kernel = useKernel();
  const revision = useWriteRevision();
  const { cache } = useSWRConfig();
  const log = useSWR<Log, unknown>(`activity ${JSON.stringify(filter)}`, async (key: string) => ({
    ...(await caughtUp(kernel, filter, cache.get(key)?.data as Log | undefined)),
    revision,
  }));
  // One read at a time, or under a stream of writes each would be dropped for the next.
  const isBehind = log.data?.revision !== revision && !log.isValidating && !log.error;
  const { mutate } = log;
  useEffect(() => void (isBehind && mutate()), [isBehind, mutate]);

  async function withOlder(shown?: Log): Promise<Log | undefined> {
    return shown && { ...shown, ...(await withNextPage(kernel, filter, shown)) };
  }
  return { ...log, showOlder: () => mutate(withOlder, { revalidate: false }) };
}

async function withNextPage(kernel: Kernel, filter: Filter, shown: Activity): Promise<Activity> {
  if (shown.next.length === 0) return shown;
  return above(shown, await readActivity(kernel, { ...filter, before: shown.next[0] }));
}

async function caughtUp(kernel: Kernel, filter: Filter, shown?: Activity): Promise<Activity> {
  let fresh = await readActivity(kernel, filter);
  const top = shown?.entries[0]?.position;
  if (!shown || top === undefined) return fresh;
  for (let pages = 1; ; pages++) {
    const [next] = fresh.next;
    if (next === undefined || next <= (shown.next[0] ?? 0n)) return fresh;
    // An undo changes older entries too, and an app that was silent may have some.
    const hasUndo = fresh.entries.some((it) => it.position > top && it.tools.includes("undo"));
    if (next <= top && !hasUndo && shown.unavailable.length === 0) {
      return above(fresh, { ...shown, entries: shown.entries.filter((it) => it.position < next) });
    }
    if (pages === PAGES_TO_CATCH_UP) return fresh;
    fresh = await withNextPage(kernel, filter, fresh);
  }
}

/** A run moves up with each of its writes, and is listed once. */
function above(newer: Activity, older: Activity): Activity {
  const listed = new Set(newer.entries.map(keyOf));
  return joined(newer, { ...older, entries: older.entries.filter((it) => !listed.has(keyOf(it))) });
}
