// Encrypted notes, from the tile. Their text goes to the background, and only ciphertext to the canister.
import { isVetKeysError, requestVetKeys } from "neutron-tools/app";
import { isUnanswered, messageOf } from "neutron-ui/errors";

import {
  askBackground,
  call,
  type Note,
  nullIfMissing,
  type Stamp,
  type Text,
} from "../backend.ts";
import { type Ciphertext, readSlot, type SealedTitle, SLOT } from "./slot.ts";

type Stored = { stamp: Stamp; ciphertext: Ciphertext };

export type OpenNote = Note & {
  /** Present when it could not be decrypted, and so holds only the stand-in. */
  lockedBecause?: string;
};

const TITLES_PER_CALL = 20;

function noteOf(stamp: Stamp, { title, body }: Text): OpenNote {
  return { ...stamp, title, body, encrypted: true };
}

/** The first encrypted note asks an owner for a key. */
export async function ensureKey(): Promise<void> {
  if (await readSlot()) return;
  try {
    await requestVetKeys({ action: "reserve", slot: SLOT });
  } catch (cause) {
    if (isVetKeysError(cause) && cause.code === "owner_required") {
      const message = "Notes has no key yet. It takes an owner to write the first encrypted note.";
      throw new Error(message, { cause });
    }
    // A refusal pauses the app's questions, and a question in a pause is `source_gone`.
    const refusals = ["key_unavailable", "source_gone", "challenge_expired"];
    if (!isVetKeysError(cause) || !refusals.includes(cause.code) || isUnanswered(cause))
      throw cause;
    throw new Error("Notes needs a key. Try again in a moment, then choose Reserve.", { cause });
  }
}

export function readSealed(id: number): Promise<Stored | null> {
  return call<Stored>("notes_sealed_get", { id }).catch(nullIfMissing);
}

export async function openSealed(standIn: Pick<Note, "id"> & Text): Promise<OpenNote | null> {
  const stored = await readSealed(standIn.id);
  if (!stored) return null;
  try {
    return noteOf(stored.stamp, await askBackground<Text>("unseal", stored.ciphertext));
  } catch (error) {
    if (isUnanswered(error)) throw error;
    return { ...noteOf(stored.stamp, standIn), lockedBecause: messageOf(error) };
  }
}

/** Encrypts it again, with the current generation of the key. */
export async function reseal({ id, revision, title, body }: Note): Promise<void> {
  const ciphertext = await askBackground<Ciphertext>("seal", { title, body });
  await call("notes_sealed_replace", { id, revision, ciphertext, edited: false });
}

export function deleteSealed(id: number): Promise<Stamp> {
  return call("notes_sealed_delete", { id });
}

/** Leaves out those that cannot be decrypted. */
export async function readSealedTitles(ids: readonly number[]): Promise<Record<number, string>> {
  const opened: [number, string][] = [];
  for (let from = 0; from < ids.length; from += TITLES_PER_CALL) {
    const some = ids.slice(from, from + TITLES_PER_CALL);
    const titles = await call<SealedTitle[]>("notes_sealed_titles", { ids: some });
    opened.push(...(await askBackground<typeof opened>("unseal_titles", { titles })));
  }
  // Not a Map: SWR takes any two for equal, and would not show the titles.
  return Object.fromEntries(opened);
}

/** The notes that retiring the previous generation would lose. */
export async function findOutdated(): Promise<number[]> {
  const slot = await readSlot();
  const key = slot?.isEnabled && slot.previous?.fingerprint;
  const ids: number[] = [];
  let cursor: number | undefined = 0;
  while (key && cursor !== undefined) {
    const page: { ids: number[]; next?: number } = await call("notes_sealed_with", { key, cursor });
    ids.push(...page.ids);
    cursor = page.next;
  }
  return ids;
}
