// Plain JSON: its types, and one pass that both checks and sizes a value nobody has vouched for.

export type JsonValue = null | boolean | number | string | JsonValue[] | JsonObject;
export type JsonObject = { [key: string]: JsonValue };

export const MSG_BUS_MAX_PAYLOAD_BYTES = 1_048_576;
const MAX_DEPTH = 128;
/** Shared references can make a small message expand without end, so every walk has a ceiling. */
const MAX_MEASURED_BYTES = 16 * MSG_BUS_MAX_PAYLOAD_BYTES;
const NOT_ONE_BYTE = /[^ !#-[\]-~]/;
const utf8 = new TextEncoder();

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** Whether the value is a plain object. Its members are not examined. */
export function isJsonObject(value: unknown): value is JsonObject {
  if (!isRecord(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export function isJsonValue(value: unknown): value is JsonValue {
  return isJsonWithin(value, MAX_MEASURED_BYTES);
}

export function isJsonWithin(value: unknown, maximumBytes: number): value is JsonValue {
  try {
    measureJson(value, "Value", maximumBytes);
    return true;
  } catch {
    return false;
  }
}

export function jsonPayloadBytes(value: JsonValue): number {
  return measureJson(value, "Payload", MAX_MEASURED_BYTES);
}

export function assertBoundedJson(
  value: unknown,
  label = "Payload",
  maximumBytes = MSG_BUS_MAX_PAYLOAD_BYTES,
): asserts value is JsonValue {
  measureJson(value, label, maximumBytes);
}

/** The value's size as UTF-8 JSON. Throws as soon as it proves too large, or not to be JSON. */
export function measureJson(root: unknown, label: string, maximumBytes: number): number {
  let bytes = 0;

  function refuse(fault: string): never {
    throw new Error(`${label} ${fault}`);
  }

  function add(more: number): void {
    bytes += more;
    if (bytes > maximumBytes) refuse(`exceeds ${maximumBytes} bytes`);
  }

  function addText(text: string): void {
    const plain = text.length + 2;
    add(plain);
    if (NOT_ONE_BYTE.test(text)) add(utf8.encode(JSON.stringify(text)).length - plain);
  }

  function addValue(value: unknown, depth: number): void {
    if (typeof value === "string") return addText(value);
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) {
      return add(String(value).length);
    }
    if (depth >= MAX_DEPTH) refuse(`is cyclic, or nests deeper than ${MAX_DEPTH} levels`);
    if (Array.isArray(value)) {
      add(Math.max(value.length + 1, 2));
      // A port also carries an array's named properties, which no schema or dialog would see.
      if (Object.values(value).length !== value.length) {
        refuse("must be JSON, but holds an array with gaps or named properties");
      }
      for (const item of value) addValue(item, depth + 1);
    } else if (isJsonObject(value)) {
      const keys = Object.keys(value);
      add(Math.max(2 * keys.length + 1, 2));
      for (const key of keys) {
        addText(key);
        addValue(value[key], depth + 1);
      }
    } else {
      refuse(`must be JSON, but holds ${describe(value)}`);
    }
  }

  addValue(root, 0);
  return bytes;
}

function describe(value: unknown): string {
  if (value === undefined || typeof value === "number") return String(value);
  return isRecord(value) ? "an object that is not plain" : `a ${typeof value}`;
}

/** Whether `candidate` repeats `known`. The walk goes no further than `known` does. */
export function sameJson(known: JsonValue | undefined, candidate: unknown): boolean {
  if (!isRecord(known)) return known === candidate;
  if (Array.isArray(known)) {
    return (
      Array.isArray(candidate) &&
      candidate.length === known.length &&
      known.every((item, index) => sameJson(item, candidate[index]))
    );
  }
  if (!isJsonObject(candidate)) return false;
  const keys = Object.keys(known);
  return (
    keys.length === Object.keys(candidate).length &&
    keys.every((key) => Object.hasOwn(candidate, key) && sameJson(known[key], candidate[key]))
  );
}
