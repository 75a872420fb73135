// Closed shapes: a key that the protocol does not name, such as a claimed identity, is refused.
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { isJsonObject } from "neutron-tools/protocol";

type Fields<Key extends string> = { readonly [K in Key]?: unknown };

export function fields<Key extends string>(
  value: unknown,
  keys: readonly Key[],
  label: string,
): Fields<Key> {
  if (isJsonObject(value) && Object.keys(value).every((key) => keys.includes(key as Key)))
    return value as Fields<Key>;
  const allowed = keys.length > 0 ? `only the keys ${keys.join(", ")}` : "no keys";
  throw new Error(`${label} must be an object with ${allowed}.`);
}

export function matches(value: unknown, pattern: RegExp): value is string {
  return typeof value === "string" && pattern.test(value);
}

export function randomId(): string {
  return bytesToHex(randomBytes(16));
}
