// Fetches an asset chunk by chunk, and releases it once the whole matches its certified digest.
import { Principal } from "@icp-sdk/core/principal";
import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";

import { hashContent } from "../../hash.ts";
import {
  decodeCertifiedAssetJson,
  decodeCertifiedAssetText,
  type CertifiedAssetDecodeOptions,
} from "./decode.ts";
import { attempt, checkLimit, checkSize, ensure } from "./error.ts";
import { provenLeaf } from "./proof.ts";

const DEFAULT_LIMITS = {
  maxChunks: 64,
  maxChunkBytes: 2 ** 20,
  maxEncodedBytes: 32 * 2 ** 20,
  maxCertificateBytes: 64 * 2 ** 10,
  maxWitnessBytes: 2 ** 20,
};

export type CertifiedAssetLimits = typeof DEFAULT_LIMITS;
export const CERTIFIED_ASSET_DEFAULT_LIMITS: Readonly<CertifiedAssetLimits> = DEFAULT_LIMITS;

/** As Candid decodes it. */
export interface CertifiedAssetReply {
  certificate: Uint8Array | number[];
  witness: Uint8Array | number[];
  asset: [] | [{ content: Uint8Array | number[]; chunks: bigint }];
}

export interface CertifiedAssetReaderOptions {
  readChunk(request: { key: string; index: bigint }): Promise<CertifiedAssetReply>;
  canisterId: Principal | string;
  rootKey: Uint8Array;
  limits?: Partial<CertifiedAssetLimits>;
}

/** `undefined` means that the asset is proven absent. */
export interface CertifiedAssetReader {
  readRaw(key: string): Promise<Uint8Array | undefined>;
  readText(key: string, options: CertifiedAssetDecodeOptions): Promise<string | undefined>;
  readJson<T = unknown>(key: string, options: CertifiedAssetDecodeOptions): Promise<T | undefined>;
}

interface Chunk {
  content: Uint8Array;
  count: bigint;
  /** Of the whole asset. */
  digest: string;
}

export function createCertifiedAssetReader(
  options: CertifiedAssetReaderOptions,
): CertifiedAssetReader {
  const { readChunk, rootKey } = options;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  for (const [name, limit] of Object.entries(limits)) {
    ensure(name in DEFAULT_LIMITS, "invalid_configuration", `there is no limit ${name}`);
    checkLimit(name, limit);
  }
  ensure(
    rootKey instanceof Uint8Array && rootKey.length > 0,
    "invalid_configuration",
    "rootKey must hold the network's key",
  );
  ensure(typeof readChunk === "function", "invalid_configuration", "readChunk must be a function");
  const canisterId = attempt(
    () => Principal.from(options.canisterId),
    "invalid_configuration",
    "canisterId is not a principal",
  );

  async function fetchChunk(key: string, index: bigint): Promise<Chunk | undefined> {
    const reply = await readChunk({ key, index });
    ensure(
      Array.isArray(reply?.asset) && reply.asset.length <= 1,
      "invalid_response",
      "the reply has no optional asset",
    );
    const certificate = blob("certificate", reply.certificate, limits.maxCertificateBytes);
    const witness = blob("witness", reply.witness, limits.maxWitnessBytes);
    const leaf = await provenLeaf(key, { certificate, witness }, { canisterId, rootKey });
    const [asset] = reply.asset;
    if (!leaf && !asset) return undefined;
    ensure(
      leaf && asset,
      "presence_mismatch",
      `the reply and its proof differ on whether ${key} exists`,
    );
    ensure(leaf.length === 32, "invalid_witness", `what is certified for ${key} is not a digest`);
    ensure(typeof asset.chunks === "bigint", "invalid_response", "the reply has no chunk count");
    const content = blob("chunk", asset.content, limits.maxChunkBytes);
    return { content, count: asset.chunks, digest: bytesToHex(leaf) };
  }

  async function readRaw(key: string): Promise<Uint8Array | undefined> {
    const isPath = key.startsWith("/") && !["?", "#", "\0"].some((it) => key.includes(it));
    ensure(isPath, "invalid_configuration", "a key starts with / and holds no ?, # or NUL");
    const first = await fetchChunk(key, 0n);
    if (!first) return undefined;
    const { count, digest } = first;
    ensure(
      count >= 1 && count <= limits.maxChunks,
      "size_limit",
      `${key} must have 1 to ${limits.maxChunks} chunks`,
    );

    const contents: Uint8Array[] = [];
    for (let index = 0n, total = 0; index < count; index++) {
      const chunk = index === 0n ? first : await fetchChunk(key, index);
      ensure(chunk, "presence_mismatch", `${key} was removed while it was read`);
      ensure(
        chunk.digest === digest,
        "hash_mismatch",
        `${key} changed while it was read: try again`,
      );
      ensure(
        chunk.count === count,
        "invalid_response",
        `the replies differ on how many chunks ${key} has`,
      );
      total += chunk.content.length;
      checkSize(key, total, limits.maxEncodedBytes);
      contents.push(chunk.content);
    }
    const whole = concatBytes(...contents);
    ensure(
      hashContent(whole) === digest,
      "hash_mismatch",
      `${key} is not what the canister certified`,
    );
    return whole;
  }

  return {
    readRaw,
    readText: (key, limit) => readRaw(key).then((it) => it && decodeCertifiedAssetText(it, limit)),
    readJson: (key, limit) => readRaw(key).then((it) => it && decodeCertifiedAssetJson(it, limit)),
  };
}

/** Copies, because the SDK misreads a certificate that is a view into a larger buffer. */
function blob(name: string, value: unknown, limit: number): Uint8Array {
  ensure(
    value instanceof Uint8Array || Array.isArray(value),
    "invalid_response",
    `the reply has no ${name}`,
  );
  checkSize(`the reply's ${name}`, value.length, limit);
  return new Uint8Array(value);
}
