// Drafts, from the tile. The background holds them, so every key press goes there at once.
import { onAppStateChange } from "neutron-tools/app";
import useSWR, { mutate, type SWRResponse } from "swr";
import { create } from "zustand";

import { askBackground, plain } from "../backend.ts";
import type { Key } from "../desk.ts";
import { type Draft, DRAFTS_TOPIC, type Typed, type Unsaved } from "./draft.ts";

const RETRY_MS = 2_000;
const FRESH = { dedupingInterval: 0 };

/** What was typed and has not reached the background yet. */
const useUnsent = create<Partial<Record<Key, { typed: Typed; error?: unknown }>>>(() => ({}));

function rereadDrafts(): Promise<unknown> {
  return mutate((key) => Array.isArray(key) && key[0] === DRAFTS_TOPIC);
}

onAppStateChange(DRAFTS_TOPIC, () => void rereadDrafts());

export function readDraft(id: Key): Promise<Draft | null> {
  return askBackground("draft_find", { id });
}

export function useDraft(open?: Key): SWRResponse<Draft | null, unknown> {
  return useSWR(
    open === undefined ? null : [DRAFTS_TOPIC, open],
    ([, id]: [string, Key]) => readDraft(id),
    FRESH,
  );
}

export function useUnsaved(): Unsaved[] {
  const read = () => askBackground<Unsaved[]>("drafts_unsaved", {});
  return useSWR([DRAFTS_TOPIC], read, FRESH).data ?? [];
}

export function useTyping(open: Key): { typed: Typed; error?: unknown } | undefined {
  return useUnsent((unsent) => unsent[open]);
}

export function type(open: Key, typed: Typed): void {
  const earlier = useUnsent.getState()[open];
  useUnsent.setState({ [open]: { ...earlier, typed } });
  if (!earlier) void handOver(open);
}

async function handOver(open: Key): Promise<void> {
  const latest = (): Typed | undefined => useUnsent.getState()[open]?.typed;
  for (let typed = latest(); typed; typed = latest()) {
    try {
      await mutate([DRAFTS_TOPIC, open], await askBackground("draft_type", plain(typed)));
      if (latest() === typed) useUnsent.setState({ [open]: undefined });
    } catch (error) {
      useUnsent.setState({ [open]: { typed: latest() ?? typed, error } });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export async function tellDraft(
  act: "save" | "fork" | "overwrite" | "discard",
  args: { id: string; theirs?: Draft["base"] },
): Promise<void> {
  await askBackground(`draft_${act}`, plain(args));
  await rereadDrafts();
}
