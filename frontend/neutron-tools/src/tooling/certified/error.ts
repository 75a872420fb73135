// How reading a certified asset fails.

export type CertifiedAssetErrorCode =
  | "invalid_configuration"
  | "invalid_response"
  | "size_limit"
  | "invalid_certificate"
  | "invalid_witness"
  | "certified_data_mismatch"
  | "uncertified_path"
  | "presence_mismatch"
  | "hash_mismatch"
  | "decompression"
  | "text_decode"
  | "json_decode";

export class CertifiedAssetError extends Error {
  override name = "CertifiedAssetError";
  readonly code: CertifiedAssetErrorCode;

  constructor(code: CertifiedAssetErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function ensure(
  holds: unknown,
  code: CertifiedAssetErrorCode,
  message: string,
): asserts holds {
  if (!holds) throw new CertifiedAssetError(code, message);
}

export function attempt<T>(action: () => T, code: CertifiedAssetErrorCode, message: string): T {
  try {
    return action();
  } catch (cause) {
    throw new CertifiedAssetError(code, message, { cause });
  }
}

export function checkLimit(name: string, limit: number): void {
  ensure(
    Number.isSafeInteger(limit) && limit > 0,
    "invalid_configuration",
    `${name} must be a positive whole number`,
  );
}

export function checkSize(subject: string, bytes: number, limit: number): void {
  ensure(bytes <= limit, "size_limit", `${subject} has more than ${limit} bytes`);
}
