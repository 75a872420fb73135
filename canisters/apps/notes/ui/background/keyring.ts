// The key's generations. A derivation costs cycles, so the browser keeps each for a week.
import { DerivedKeyMaterial } from "@dfinity/vetkeys";
import {
  BROWSER_SECRET_CACHE_MAX_TTL_MS,
  type BrowserSecretCacheKey,
  createBrowserSecretCache,
} from "neutron-tools/browser_secret_cache";
import pLimit from "p-limit";

import { type Generation, readSlot, type Slot } from "../encryption/slot.ts";
import { derive } from "./derive.ts";

export interface Key {
  readonly fingerprint: string;
  readonly material: DerivedKeyMaterial;
}

const RETIRED = "Its key was retired, so nobody can read it again.";
const DISABLED = "The key of Notes is disabled. An owner can enable it under Keys in Settings.";

const cache = createBrowserSecretCache();
/** By fingerprint. In a browser that refuses storage, this alone saves a derivation for each use. */
const held = new Map<string, Key>();
/** An app gets one derivation at a time, and whoever waited finds the key already held. */
const inTurn = pLimit(1);

export function currentKey(): Promise<Key> {
  return inTurn(async () => obtain((await enabledSlot()).current));
}

export function keyWith(fingerprint: string): Promise<Key> {
  return inTurn(async () => {
    const { current, previous } = await enabledSlot();
    const generation = [current, previous].find((it) => it?.fingerprint === fingerprint);
    if (!generation) throw new Error(RETIRED);
    return obtain(generation);
  });
}

/** Forgets whatever an owner has disabled or retired. */
export async function checkSlot(): Promise<void> {
  await inTurn(currentSlot);
}

async function currentSlot(): Promise<Slot | undefined> {
  const slot = await readSlot();
  const usable = slot?.isEnabled ? [slot.current, slot.previous] : [];
  const fingerprints = usable.flatMap((generation) => generation?.fingerprint ?? []);
  for (const fingerprint of held.keys()) {
    if (!fingerprints.includes(fingerprint)) held.delete(fingerprint);
  }
  await cache.prune(fingerprints.map(cacheKeyOf));
  return slot;
}

async function enabledSlot(): Promise<Slot> {
  const slot = await currentSlot();
  if (!slot?.isEnabled) throw new Error(slot ? DISABLED : RETIRED);
  return slot;
}

async function obtain({ number, fingerprint: known }: Generation): Promise<Key> {
  const kept = known && (held.get(known) ?? (await restore(known)));
  if (kept) return kept;
  const { fingerprint, secret } = await derive(number);
  const expiresAtMs = Date.now() + BROWSER_SECRET_CACHE_MAX_TTL_MS;
  await cache.put({ ...cacheKeyOf(fingerprint), secret, expiresAtMs });
  return hold(fingerprint, secret);
}

async function restore(fingerprint: string): Promise<Key | null> {
  const secret = await cache.get(cacheKeyOf(fingerprint));
  return secret && hold(fingerprint, secret);
}

async function hold(fingerprint: string, secret: Uint8Array): Promise<Key> {
  const key = { fingerprint, material: await DerivedKeyMaterial.setup(secret) };
  secret.fill(0);
  held.set(fingerprint, key);
  return key;
}

/** A fingerprint tells apart every generation of every installation on every Neutron. */
function cacheKeyOf(fingerprint: string): BrowserSecretCacheKey {
  return { id: `vetkey/${fingerprint}`, binding: Uint8Array.fromHex(fingerprint) };
}
