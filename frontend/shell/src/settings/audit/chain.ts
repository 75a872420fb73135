// Follows the audit log's hash chain from its oldest entry to a certified head.
import { concatBytes, hexToBytes } from "@noble/hashes/utils.js";
import { hashContent } from "neutron-tools/src/hash.js";

import type { ArchivePage, CertifiedHead } from "../../kernel/client.ts";

export type Head = CertifiedHead["head"];

const NO_ENTRY = "0".repeat(64);

export class Tampered extends Error {
  override readonly name = "Tampered";
  readonly entry: bigint;

  constructor(entry: bigint, fault: "was changed" | "is missing" | "follows a changed archive") {
    super(`Audit entry ${entry} ${fault}.`);
    this.entry = entry;
  }
}

/** Yields the number of entries checked so far, after each batch. */
export async function* followChain(
  head: Head,
  readFrom: (entry: bigint) => Promise<Uint8Array[]>,
  readArchive: (from: bigint) => Promise<ArchivePage>,
): AsyncGenerator<number> {
  let next = head.first;
  let archive: unknown = NO_ENTRY;
  // The entry before the oldest is gone, unless the log is whole.
  let digest = next === 0n ? NO_ENTRY : undefined;
  while (next < head.next) {
    const batch = await readFrom(next);
    if (batch.length === 0) throw new Tampered(next, "is missing");
    // The log may have grown past the certified head meanwhile.
    for (const bytes of batch.slice(0, Number(head.next - next))) {
      const entry = parseEntry(bytes, next);
      archive = entry.archive ?? archive;
      if (digest !== undefined && entry.previous !== digest) {
        throw new Tampered(next === 0n ? next : next - 1n, "was changed");
      }
      digest = hashContent(bytes);
      next += 1n;
    }
    if (next === head.next && digest !== head.digest) throw new Tampered(next - 1n, "was changed");
    yield Number(next - head.first);
  }
  if (head.first > 0n && archive !== (await foldArchive(readArchive))) {
    throw new Tampered(head.first, "follows a changed archive");
  }
}

async function foldArchive(read: (from: bigint) => Promise<ArchivePage>): Promise<string> {
  let page = await read(0n);
  let digest = page.dropped;
  for (;;) {
    for (const bytes of page.entries) digest = hashContent(concatBytes(hexToBytes(digest), bytes));
    if (page.next[0] === undefined) return digest;
    page = await read(page.next[0]);
  }
}

function parseEntry(bytes: Uint8Array, seq: bigint): Record<string, unknown> {
  try {
    const entry = JSON.parse(new TextDecoder().decode(bytes)) as Record<string, unknown>;
    if (entry.seq === Number(seq)) return entry;
  } catch {
    // What is no entry at all is reported as a wrong entry is.
  }
  throw new Tampered(seq, "was changed");
}
