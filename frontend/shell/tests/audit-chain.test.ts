import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { followChain } from "../src/settings/audit/chain.ts";

function writeLog(length, archive) {
  let previous = "0".repeat(64);
  const digests = [];
  const entries = Array.from({ length }, (_, seq) => {
    const bytes = Buffer.from(JSON.stringify({ seq, previous, event: { who: "ann" }, archive }));
    digests.push((previous = createHash("sha256").update(bytes).digest("hex")));
    return bytes;
  });
  const head = (first = 0, next = length) => ({
    first: BigInt(first),
    next: BigInt(next),
    digest: digests[next - 1],
  });
  return { entries, head };
}

const follow = (head, entries, archived = []) =>
  Array.fromAsync(
    followChain(
      head,
      async (from) => entries.slice(Number(from), Number(from) + 3),
      async (from) => ({
        dropped: "0".repeat(64),
        entries: archived.slice(Number(from), Number(from) + 1),
        next: from + 1n < archived.length ? [from + 1n] : [],
      }),
    ),
  );

const edited = (bytes, from, to) => Buffer.from(bytes.toString().replace(from, to));

test("a whole log is followed to its head, batch by batch", async () => {
  const { entries, head } = writeLog(7);
  assert.deepEqual(await follow(head(), entries), [3, 6, 7]);
});

test("entries dropped by retention, or written after the head, are left out", async () => {
  const { entries, head } = writeLog(9);
  assert.deepEqual(await follow(head(2, 7), entries), [3, 5]);
});

test("the archive must fold to the hash that the chain names", async () => {
  const archived = writeLog(2).entries;
  const fold = (before, bytes) => createHash("sha256").update(before).update(bytes).digest();
  const { entries, head } = writeLog(4, archived.reduce(fold, Buffer.alloc(32)).toString("hex"));
  assert.deepEqual(await follow(head(2), entries, archived), [2]);
  for (const forged of [archived.slice(1), archived.with(1, edited(archived[1], "ann", "bob"))]) {
    await assert.rejects(follow(head(2), entries, forged), /changed archive/);
  }
});

test("a change to any entry is found and named", async () => {
  const { entries, head } = writeLog(7);
  for (const [seq, bytes] of entries.entries()) {
    for (const forged of [edited(bytes, "ann", "bob"), Buffer.from("null"), bytes.subarray(1)]) {
      await assert.rejects(follow(head(), entries.with(seq, forged)), {
        message: `Audit entry ${seq} was changed.`,
      });
    }
  }
});

test("removed, swapped and withheld entries are found", async () => {
  const { entries, head } = writeLog(7);
  const swapped = entries.with(2, entries[3]).with(3, entries[2]);
  await assert.rejects(follow(head(), entries.toSpliced(4, 1)), { entry: 4n });
  await assert.rejects(follow(head(), swapped), { entry: 2n });
  await assert.rejects(follow(head(), entries.slice(0, 5)), /entry 5 is missing/);
});

test("a rewritten chain that agrees with itself does not reach the certified head", async () => {
  const { entries, head } = writeLog(4);
  let previous = "0".repeat(64);
  const rewritten = entries.map((bytes) => {
    const forged = edited(edited(bytes, "ann", "bob"), /[0-9a-f]{64}/, previous);
    previous = createHash("sha256").update(forged).digest("hex");
    return forged;
  });
  assert.deepEqual(await follow({ ...head(), digest: previous }, rewritten), [3, 4]);
  await assert.rejects(follow(head(), rewritten), { entry: 3n });
});

test("a log that claims to be whole starts from nothing", async () => {
  const { entries, head } = writeLog(2);
  const grafted = entries.with(0, edited(entries[0], "0".repeat(64), "1".repeat(64)));
  await assert.rejects(follow(head(), grafted), { entry: 0n });
});
