// Searches all that the replica stores. docs/localnet.md gives the journal's format.
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import type { Instance } from "./instance.ts";

const BATCH_HEADER_BYTES = 48;
const REMOVE = 0;
const KEYS = [
  "state",
  "request",
  "canister",
  "snapshot",
  "snapshot part",
  "outcalls",
  "master keys",
  "snapshot upload",
  "ledger",
];
const PARTS = ["module", "chunk", "heap", "stable"];

/** Which kinds of entry hold each text, or held it: the journal keeps overwritten pages too. */
export async function placesHolding({ dir }: Instance, texts: string[]): Promise<string[][]> {
  const places = texts.map(() => new Set<string>());
  for (const [place, value] of entries(await readFile(join(dir, "replica/journal")))) {
    texts.forEach((text, index) => value.includes(text) && places[index].add(place));
  }
  return places.map((found) => [...found]);
}

function* entries(journal: Buffer): Generator<[string, Buffer]> {
  const values = new Map<string, Buffer>();
  let at = journal.indexOf("\n") + 1;
  const take = (length: number) => journal.subarray(at, (at += length));
  const varint = (): number =>
    journal[at] < 128 ? journal[at++] : journal[at++] - 128 + 128 * varint();

  function readKey(): string {
    const key = KEYS[varint()];
    if (["state", "outcalls", "master keys", "ledger"].includes(key)) return key;
    take(key === "request" ? 32 : varint());
    if (key.startsWith("snapshot")) varint();
    if (["request", "snapshot", "snapshot upload"].includes(key)) return key;
    const part = PARTS[varint()];
    if (part === "chunk") take(32);
    else if (part !== "module") varint();
    return part;
  }

  while (at + BATCH_HEADER_BYTES <= journal.length) {
    const length = Number(take(BATCH_HEADER_BYTES).readBigUInt64LE());
    const end = at + length;
    // The replica is still writing this batch.
    if (end > journal.length) return;
    for (let left = varint(); left > 0; left--) {
      const [start, place] = [at, readKey()];
      const key = journal.toString("hex", start, at);
      if (varint() === REMOVE) {
        values.delete(key);
        continue;
      }
      const value = Buffer.alloc(varint());
      values.get(key)?.copy(value);
      for (let runs = varint(); runs > 0; runs--) {
        const offset = varint();
        take(varint()).copy(value, offset);
      }
      values.set(key, value);
      yield [place, value];
    }
    if (at !== end) throw new Error("The journal's format has changed.");
  }
}
