// Self calls: byte strings travel beside the JSON, each with the path of the null that it replaces.
import { between, demand, exactly, listOf, matching, oneOf, type Guarded } from "../json/shape.ts";
import { assertBoundedJson, isJsonObject, type JsonValue } from "../json/value.ts";
import type { MsgBusTransportContext } from "../types/tools.ts";
import { parseContext } from "./envelopes.ts";

export const SELF_CALL_BINARY_MAX_BYTES = 1_900_000;
export const SELF_CALL_BINARY_MAX_COUNT = 512;
export const SELF_CALL_METADATA_MAX_BYTES = 65_536;
export const SELF_CALL_VALUE_MAX_DEPTH = 32;
export const SELF_CALL_VALUE_MAX_CONTAINER_ELEMENTS = 4_096;

const TOOLS = [
  "canister.query_self",
  "canister.update_self",
  "canister.call_dialog",
  "backend_calls.request",
] as const;

export type SelfCallObject = { [key: string]: SelfCallValue };
export type SelfCallValue =
  null | boolean | number | string | Uint8Array | ArrayBuffer | SelfCallValue[] | SelfCallObject;
export type SelfCallBlobPathSegment = string | number;
export type SelfCallWireBlob = Guarded<typeof isBlob>;
export type SplitValue = { value: JsonValue; blobs: SelfCallWireBlob[] };

export type SelfCallRequest = {
  tool: (typeof TOOLS)[number];
  method: string;
  args: JsonValue[];
  blobs: SelfCallWireBlob[];
  actions?: JsonValue[];
  context?: MsgBusTransportContext;
};
type Envelope<Kind extends string> = { type: `neutron:self-call:${Kind}`; version: 1; id: number };
export type SelfCallExecEnvelope = Envelope<"exec"> & SelfCallRequest;
export type SelfCallResponseEnvelope = Envelope<"response"> &
  ({ ok: JsonValue; blobs: SelfCallWireBlob[] } | { error: JsonValue });

const isMethod = matching(/^[a-zA-Z_]\w{0,127}$/);
const isKey = matching(/^.{1,256}$/su);
const isIndex = between(0, SELF_CALL_VALUE_MAX_CONTAINER_ELEMENTS - 1);
const isSegment = (value: unknown): value is SelfCallBlobPathSegment =>
  isKey(value) || isIndex(value);
const isBlob = exactly({
  path: listOf(isSegment, 0, SELF_CALL_VALUE_MAX_DEPTH),
  byteLength: between(0, Number.MAX_SAFE_INTEGER),
  data: (value) => value instanceof ArrayBuffer,
});
const isBlobList = listOf(isBlob, 0, SELF_CALL_BINARY_MAX_COUNT);

/** The blobs are copies, so transferring them leaves the caller's buffers usable. */
export function encodeSelfCallValues(root: unknown): SplitValue {
  const blobs: SelfCallWireBlob[] = [];
  let bytes = 0;
  let elements = 0;

  function split(value: unknown, path: SelfCallBlobPathSegment[]): unknown {
    limit(path.length, SELF_CALL_VALUE_MAX_DEPTH, "levels of nesting");
    if (value instanceof ArrayBuffer) return split(new Uint8Array(value), path);
    if (value instanceof Uint8Array) {
      limit(blobs.length + 1, SELF_CALL_BINARY_MAX_COUNT, "byte strings");
      limit((bytes += value.byteLength), SELF_CALL_BINARY_MAX_BYTES, "binary bytes");
      blobs.push({ path, byteLength: value.byteLength, data: new Uint8Array(value).buffer });
      return null;
    }
    if (Array.isArray(value)) {
      limit((elements += value.length), SELF_CALL_VALUE_MAX_CONTAINER_ELEMENTS, "elements");
      return Array.from(value, (item, index) => split(item, [...path, index]));
    }
    if (!isJsonObject(value)) return value;
    const members = Object.entries(value);
    limit((elements += members.length), SELF_CALL_VALUE_MAX_CONTAINER_ELEMENTS, "elements");
    return Object.fromEntries(
      members.map(([key, member]) => {
        demand(isKey, key, "A self call's keys must have 1 to 256 characters");
        return [key, split(member, [...path, key])];
      }),
    );
  }

  const value = split(root, []);
  assertBoundedJson(value, "A self call's value", SELF_CALL_METADATA_MAX_BYTES);
  return { value, blobs };
}

/** A copy of `value` with a `Uint8Array` at each blob's path. */
export function decodeSelfCallValue(value: unknown, blobs: unknown): SelfCallValue {
  const holder: SelfCallValue[] = [copyOfJson(value)];
  for (const { path, data } of parseSelfCallWireBlobs(blobs)) {
    let parent: unknown = holder;
    let key: SelfCallBlobPathSegment = 0;
    for (const segment of path) [parent, key] = [member(parent, key), segment];
    if (member(parent, key) !== null) {
      throw new Error(`The blob at ${JSON.stringify(path)} does not land on a null of its own`);
    }
    (parent as SelfCallObject)[key] = new Uint8Array(data);
  }
  return holder[0] ?? null;
}

export function parseSelfCallWireBlobs(value: unknown): SelfCallWireBlob[] {
  const blobs = demand(
    isBlobList,
    value,
    `A self call's blobs must be a list of at most ${SELF_CALL_BINARY_MAX_COUNT} {path, byteLength, data}`,
  );
  if (blobs.some((blob) => blob.byteLength !== blob.data.byteLength)) {
    throw new Error("A blob's byteLength is not the length of its data");
  }
  const bytes = blobs.reduce((sum, blob) => sum + blob.byteLength, 0);
  limit(bytes, SELF_CALL_BINARY_MAX_BYTES, "binary bytes");
  if (new Set(blobs.map((blob) => JSON.stringify(blob.path))).size < blobs.length) {
    throw new Error("Two blobs have the same path");
  }
  return blobs;
}

/** Holds a request to every limit. Whether its blobs suit the Candid type is not known here. */
export function parseSelfCallRequest(message: Record<string, unknown>): SelfCallRequest {
  const tool = demand(oneOf(...TOOLS), message.tool, "A self call names an unknown tool");
  const method = demand(isMethod, message.method, "A self call's method name is not valid");
  const args = copyOfJson(message.args);
  if (!Array.isArray(args)) throw new Error("A self call's arguments must be a list");
  const blobs = parseSelfCallWireBlobs(message.blobs);
  const request: SelfCallRequest = { tool, method, args, blobs };
  if (message.actions !== undefined) {
    const actions = copyOfJson(message.actions);
    if (tool !== "backend_calls.request" || !Array.isArray(actions)) {
      throw new Error("Only backend_calls.request takes actions, and they must be a list");
    }
    request.actions = actions;
  }
  const context = parseContext(message.context);
  return context ? { ...request, context } : request;
}

/** The copy also parts shared references, so that one blob cannot appear at two paths. */
function copyOfJson(json: unknown): JsonValue {
  const { value, blobs } = encodeSelfCallValues(json);
  if (blobs.length > 0) throw new Error("A self call's bytes must travel in its blobs");
  return value;
}

function member(parent: unknown, key: SelfCallBlobPathSegment): unknown {
  if (typeof key === "number") return Array.isArray(parent) ? parent[key] : undefined;
  return isJsonObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}

function limit(count: number, maximum: number, what: string): void {
  if (count > maximum) throw new Error(`A self call exceeds ${maximum} ${what}`);
}
