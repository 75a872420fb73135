// What survives a reload. Where the browser denies storage, it lasts as long as the page.
import { clear, entries, set } from "idb-keyval";

import type { Entry } from "../transcript.ts";

type Setting = "model" | "draft";

const unstoredSettings = new Map<Setting, string>();
const unstoredTurns = new Map<string, Entry[]>();

/** Undefined if storage is denied or full. */
async function tryStorage<T>(work: () => T): Promise<Awaited<T> | undefined> {
  try {
    return await work();
  } catch {
    return undefined;
  }
}

export async function setting(name: Setting): Promise<string | undefined> {
  return (
    unstoredSettings.get(name) ?? (await tryStorage(() => localStorage.getItem(name))) ?? undefined
  );
}

export async function putSetting(name: Setting, value: string): Promise<void> {
  unstoredSettings.set(name, value);
  await tryStorage(() => {
    localStorage.setItem(name, value);
    unstoredSettings.delete(name);
  });
}

/** By key, oldest first. */
export async function turns(): Promise<Map<string, Entry[]>> {
  const stored = (await tryStorage(() => entries<string, Entry[]>())) ?? [];
  return new Map([...stored, ...unstoredTurns].sort(([a], [b]) => a.localeCompare(b)));
}

/** Each turn has a record of its own, so that two tabs never write over each other. */
export function newTurnKey(): string {
  return `${new Date().toISOString()} ${crypto.randomUUID()}`;
}

export async function putTurn(key: string, turn: Entry[]): Promise<void> {
  const isDone = await tryStorage(() => set(key, turn).then(() => true));
  if (isDone) unstoredTurns.delete(key);
  else unstoredTurns.set(key, turn);
}

export async function clearTurns(): Promise<void> {
  await tryStorage(clear);
  unstoredTurns.clear();
}

export function isAllStored(): boolean {
  return unstoredTurns.size === 0;
}
