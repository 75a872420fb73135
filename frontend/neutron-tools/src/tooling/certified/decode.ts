// Turns an asset's bytes into what they hold, within a limit that the caller chooses.
import { callBytes, Refusal } from "../rust.ts";
import { attempt, CertifiedAssetError, checkLimit, checkSize } from "./error.ts";

export interface CertifiedAssetDecodeOptions {
  maxDecodedBytes: number;
}

/** Unpacks gzip, and gives any other bytes back as they are. */
export function decodeCertifiedAssetBytes(
  bytes: Uint8Array,
  { maxDecodedBytes }: CertifiedAssetDecodeOptions,
): Uint8Array {
  checkLimit("maxDecodedBytes", maxDecodedBytes);
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) {
    checkSize("the asset", bytes.length, maxDecodedBytes);
    return bytes;
  }
  try {
    return callBytes("package.gunzip", bytes, String(maxDecodedBytes));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new CertifiedAssetError(
      error.code === "size_limit" ? "size_limit" : "decompression",
      error.message,
    );
  }
}

export function decodeCertifiedAssetText(
  bytes: Uint8Array,
  options: CertifiedAssetDecodeOptions,
): string {
  const decoded = decodeCertifiedAssetBytes(bytes, options);
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return attempt(() => decoder.decode(decoded), "text_decode", "the asset is not UTF-8");
}

export function decodeCertifiedAssetJson<T = unknown>(
  bytes: Uint8Array,
  options: CertifiedAssetDecodeOptions,
): T {
  const text = decodeCertifiedAssetText(bytes, options);
  return attempt(() => JSON.parse(text) as T, "json_decode", "the asset is not JSON");
}
