// Looks into an archive for what the picker shows. The kernel, not this, judges the package.
import { decode } from "@msgpack/msgpack";
import {
  normalizeManifestDependencies,
  normalizeManifestDisplayMetadata,
} from "neutron-tools/src/schema.js";

import { Refused } from "../../kernel/client.ts";
import { MIB } from "../units.ts";
import type { Choice } from "./choice.ts";
import { readUpTo } from "./download.ts";

const MOST_ENTRIES = 4096;
const MANIFEST_BYTES = MIB;

export interface Contents extends Choice {
  readonly name: string;
  readonly description?: string;
  readonly entries: number;
  readonly unpackedBytes: number;
}

export async function peek(archive: Uint8Array, listedAs: string): Promise<Contents> {
  try {
    const limits = { maxMapLength: MOST_ENTRIES, maxArrayLength: 0 };
    const files = decode(archive, limits) as Record<string, Uint8Array<ArrayBuffer>>;
    const gzip = new Response(files["neutron.json"]).body as ReadableStream<BufferSource>;
    const json = gzip.pipeThrough(new DecompressionStream("gzip"));
    const text = new TextDecoder().decode(await readUpTo(json, MANIFEST_BYTES, "Its manifest"));
    const manifest = JSON.parse(text) as Record<string, unknown>;
    return {
      id: String(manifest.id),
      version: Number(manifest.version),
      ...normalizeManifestDisplayMetadata(manifest),
      needs: Object.values(normalizeManifestDependencies(manifest) ?? {}),
      entries: Object.keys(files).length,
      unpackedBytes: Object.values(files).reduce((sum, file) => sum + unpackedSize(file), 0),
    };
  } catch {
    const message = `The package of ${listedAs} cannot be read: tell its publisher.`;
    throw new Refused({ code: "invalid_package", message });
  }
}

/** A gzip member ends with it. */
function unpackedSize({ buffer, byteOffset, length }: Uint8Array): number {
  return new DataView(buffer, byteOffset, length).getUint32(length - 4, true);
}
