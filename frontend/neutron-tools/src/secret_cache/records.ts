// The cache's stored records: their form, when they are dead, and how a secret is sealed into one.
import { concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";

import { between, exactly, matching, oneOf, type Guard, type Guarded } from "../json/shape.ts";

export const BROWSER_SECRET_CACHE_MAX_RECORDS = 8;
export const BROWSER_SECRET_CACHE_MAX_TTL_MS = 7 * 24 * 60 * 60 * 1000;
const MAX_BYTES = 4_096;
const IV_BYTES = 12;
const TAG_BYTES = 16;
const DOMAIN = "neutron.browser-secret-cache.v1";

export type BrowserSecretCacheKey = { id: string; binding: Uint8Array };
export type BrowserSecretCachePut = BrowserSecretCacheKey & {
  secret: Uint8Array;
  expiresAtMs: number;
};

export type KeyRecord = Guarded<typeof isKeyRecord>;
export type SecretRecord = Guarded<typeof isSecretRecord>;

const isId = matching(/^[\w.:/-]{1,160}$/);
const isTime = between(0, Number.MAX_SAFE_INTEGER);

function buffer(least: number, most: number): Guard<ArrayBuffer> {
  return (value): value is ArrayBuffer =>
    value instanceof ArrayBuffer && between(least, most)(value.byteLength);
}

export function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array && between(1, MAX_BYTES)(value.length);
}

export function isCacheKey({ id, binding }: BrowserSecretCacheKey): boolean {
  return isId(id) && isBytes(binding);
}

export function sameBytes(left: Uint8Array, right: Uint8Array): boolean {
  return left.length === right.length && left.every((byte, index) => byte === right[index]);
}

export const isKeyRecord = exactly({
  kind: oneOf("kek"),
  schema: oneOf(1),
  key: (key): key is CryptoKey =>
    key instanceof CryptoKey &&
    !key.extractable &&
    key.algorithm.name === "AES-GCM" &&
    (key.algorithm as AesKeyAlgorithm).length === 256 &&
    key.usages.includes("encrypt") &&
    key.usages.includes("decrypt"),
});

const isSecretRecord = exactly({
  kind: oneOf("secret"),
  schema: oneOf(1),
  id: isId,
  binding: buffer(1, MAX_BYTES),
  iv: buffer(IV_BYTES, IV_BYTES),
  ciphertext: buffer(1 + TAG_BYTES, MAX_BYTES + TAG_BYTES),
  createdAtMs: isTime,
  expiresAtMs: isTime,
});

export function isLifetime(createdAtMs: number, expiresAtMs: number): boolean {
  return (
    isTime(expiresAtMs) && between(1, BROWSER_SECRET_CACHE_MAX_TTL_MS)(expiresAtMs - createdAtMs)
  );
}

export function isLive(record: unknown, now: number): record is SecretRecord {
  return (
    isSecretRecord(record) &&
    isLifetime(record.createdAtMs, record.expiresAtMs) &&
    record.createdAtMs <= now &&
    record.expiresAtMs > now
  );
}

export async function seal(
  crypto: Crypto,
  key: CryptoKey,
  put: BrowserSecretCachePut,
  createdAtMs: number,
): Promise<SecretRecord> {
  const { id, expiresAtMs } = put;
  const binding = new Uint8Array(put.binding).buffer;
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES)).buffer;
  const header = { kind: "secret", schema: 1, id, binding, iv, createdAtMs, expiresAtMs } as const;
  const ciphertext = await crypto.subtle.encrypt(cipher(header), key, put.secret as BufferSource);
  return { ...header, ciphertext };
}

export async function unseal(
  crypto: Crypto,
  key: CryptoKey,
  record: SecretRecord,
): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.decrypt(cipher(record), key, record.ciphertext));
}

/** The tag also covers the id, the binding and both times, so none can be changed in storage. */
function cipher(header: Omit<SecretRecord, "ciphertext">): AesGcmParams {
  const fields = [utf8ToBytes(DOMAIN), utf8ToBytes(header.id), new Uint8Array(header.binding)];
  const additionalData = concatBytes(
    ...fields.flatMap((field) => [bigEndian(field.length, 4), field]),
    bigEndian(header.createdAtMs, 8),
    bigEndian(header.expiresAtMs, 8),
  );
  return { name: "AES-GCM", iv: header.iv, additionalData, tagLength: 8 * TAG_BYTES };
}

function bigEndian(value: number, bytes: number): Uint8Array {
  return hexToBytes(value.toString(16).padStart(2 * bytes, "0"));
}
