// Idempotency keys for frames' writes. A frame that repeats a write whose result it never got is
// retrying, and gets the same key, whatever its own code knows of keys.
import type { Caller } from "../bus/contract.ts";

export interface Attempt {
  readonly key: string;
  /** The request that was filed, if the write needs an approval. */
  approval?: bigint;
}

interface Try {
  readonly write: string;
  readonly attempt: Attempt;
  readonly caller: Caller;
  hasFailed?: true;
}

/** By app, the writes whose results have not been delivered. */
const undelivered = new Map<string, Set<Try>>();

/** `write` is equal for two calls that ask the same. */
export async function attempting<T>(
  caller: Caller,
  write: string,
  send: (attempt: Attempt) => Promise<T>,
): Promise<T> {
  const tries = undelivered.get(caller.app.id) ?? new Set();
  undelivered.set(caller.app.id, tries);
  const lost = [...tries].filter(isLost);
  const earlier = lost.find((it) => it.write === write);
  // Another write may undo a lost one, so after that a repeat is meant anew.
  for (const it of earlier ? [earlier] : lost) tries.delete(it);

  const current: Try = { write, caller, attempt: earlier?.attempt ?? { key: crypto.randomUUID() } };
  tries.add(current);
  try {
    const result = await send(current.attempt);
    tries.delete(current);
    return result;
  } catch (error) {
    current.hasFailed = true;
    throw error;
  }
}

/** A frame whose session has ended gets no result, even of a write that is still under way. */
function isLost({ hasFailed, caller }: Try): boolean {
  try {
    caller.recheck();
    return hasFailed ?? false;
  } catch {
    return true;
  }
}
