// Unsaved drafts, in this browser. They are encrypted, since some belong to encrypted notes.
import { createStore, del, get, keys, set, update } from "idb-keyval";
import pLimit from "p-limit";

const store = createStore("neutron.notes.drafts.v1", "drafts");
const CIPHER_KEY = "cipher";

type Sealed = { iv: Uint8Array<ArrayBuffer>; data: ArrayBuffer };

const inOrder = pLimit(1);
const held = new Set<string>();
let isWorking = true;
let cipherKey: Promise<CryptoKey> | undefined;

export function keepDraft(draft: { id: string }): Promise<void> {
  void hold(draft.id);
  return stored(async () => {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const plain = new TextEncoder().encode(JSON.stringify(draft));
    const data = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await key(), plain);
    await set(draft.id, { iv, data } satisfies Sealed, store);
  });
}

export function eraseDraft(id: string): Promise<void> {
  return stored(() => del(id, store));
}

/** Gives each stored draft once the page that was saving it has closed. */
export async function inheritDrafts<Draft>(adopt: (draft: Draft) => unknown): Promise<void> {
  const ids = (await keys<string>(store)).filter((id) => id !== CIPHER_KEY);
  const inherit = async (id: string): Promise<void> => {
    const sealed = (await hold(id)) && (await get<Sealed>(id, store));
    if (!sealed) return;
    const { iv, data } = sealed;
    const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv }, await key(), data);
    adopt(JSON.parse(new TextDecoder().decode(plain)) as Draft);
  };
  await Promise.all(ids.map(inherit));
}

/** A browser that refuses storage must not keep a note from the canister too. */
async function stored(change: () => Promise<void>): Promise<void> {
  const [{ status }] = await Promise.allSettled([inOrder(change)]);
  isWorking = status === "fulfilled";
}

export function isStorageWorking(): boolean {
  return isWorking;
}

/** Makes the draft this page's until it closes. False if it was so already. */
async function hold(id: string): Promise<boolean> {
  if (held.has(id)) return false;
  held.add(id);
  const { promise, resolve } = Promise.withResolvers<boolean>();
  navigator.locks.request(id, () => new Promise(() => resolve(true))).catch(console.error);
  return promise;
}

function key(): Promise<CryptoKey> {
  return (cipherKey ??= openKey());
}

async function openKey(): Promise<CryptoKey> {
  const uses: KeyUsage[] = ["encrypt", "decrypt"];
  const fresh = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, uses);
  let key = fresh;
  await update<CryptoKey>(CIPHER_KEY, (kept) => (key = kept ?? fresh), store);
  return key;
}
