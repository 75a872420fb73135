// Turns what a frame sent into the values that `IDL` encodes, guided by the method's types.
import { Principal } from "@icp-sdk/core/principal";
import { isJsonObject, type SelfCallValue } from "neutron-tools/protocol";
import { decodeIcrcAccount } from "neutron-tools/src/icrc_account.js";
import { hexToBytes } from "@noble/hashes/utils.js";

import { COST, Meter } from "./limits.ts";
import {
  accountFields,
  CandidError,
  type Composite,
  type Dialect,
  type Integer,
  rangeOf,
  slot,
  type Type,
} from "./types.ts";

export type Path = readonly (string | number)[];

export function pathText(path: Path): string {
  const step = (key: string | number) =>
    typeof key === "string" && /^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return `args${path.map(step).join("")}`;
}

export function fromJson(
  types: readonly Type[],
  args: readonly SelfCallValue[],
  dialect: Dialect,
): unknown[] {
  const meter = new Meter("The call");

  function convert(type: Type, value: unknown, path: Path): unknown {
    // Options that were left out cost nothing to send, so the size of `args` is no bound.
    meter.add("bytes of decoded values", COST.scalar);
    switch (type.kind) {
      case "null":
      case "reserved":
        return value === null ? null : refuse(path, "must be null");
      case "empty":
        return refuse(path, "has the type empty, which has no values");
      case "bool":
        return typeof value === "boolean" ? value : refuse(path, "must be true or false");
      case "text":
        if (typeof value !== "string") refuse(path, "must be a string");
        return value.isWellFormed() ? value : refuse(path, "holds half of a surrogate pair");
      case "principal":
        return parsePrincipal(value) ?? refuse(path, "must be a principal as text");
      case "float32":
      case "float64": {
        if (typeof value !== "number") refuse(path, "must be a number");
        const rounded = type.kind === "float32" ? Math.fround(value) : value;
        return Number.isFinite(rounded) ? rounded : refuse(path, `does not fit in ${type.kind}`);
      }
      case "blob":
        if (dialect === "json") return jsonBlob(value, path);
        return value instanceof Uint8Array ? value : refuse(path, "must be a Uint8Array");
      case "opt":
        return value === null || value === undefined ? [] : [convert(type.inner, value, path)];
      case "vec":
        if (!Array.isArray(value)) refuse(path, "must be an array");
        return Array.from(value, (item, index) => child(type.inner, item, path, index));
      case "tuple":
        if (!Array.isArray(value) || value.length !== type.fields.length) {
          refuse(path, `must be an array of ${type.fields.length}`);
        }
        return Object.fromEntries(
          type.fields.map((field) => [
            slot(field),
            child(field.type, value[field.id], path, field.id),
          ]),
        );
      case "record":
        return record(type, value, path);
      case "variant": {
        const [arm, ...more] = isJsonObject(value) ? Object.entries(value) : [];
        if (!arm || more.length > 0) refuse(path, "must be an object with one key, the tag");
        const field = type.fields.find(({ label }) => label === arm[0]);
        if (!field) refuse(path, `has no tag ${quote(arm[0])}`);
        return { [slot(field)]: child(field.type, arm[1], path, field.label) };
      }
      default:
        return integer(type.kind, value, path);
    }
  }

  function child(type: Type, value: unknown, path: Path, key: string | number): unknown {
    meter.check("levels of nesting", path.length);
    return convert(type, value, [...path, key]);
  }

  function record(type: Composite, value: unknown, path: Path): unknown {
    const account = dialect === "json" && typeof value === "string" && accountFields(type);
    if (account) {
      const { owner, subaccount } = parse(value, path, "an ICRC-1 account", decodeIcrcAccount);
      return { [slot(account[0])]: owner, [slot(account[1])]: subaccount ? [subaccount] : [] };
    }
    if (!isJsonObject(value)) refuse(path, "must be an object");
    const given = new Map(Object.entries(value));
    const entries = type.fields.map((field) => {
      const item = given.get(field.label);
      given.delete(field.label);
      if (item === undefined && field.type.kind !== "opt") {
        refuse([...path, field.label], "is missing");
      }
      return [slot(field), child(field.type, item, path, field.label)] as const;
    });
    for (const key of given.keys()) refuse(path, `has no field ${quote(key)}`);
    return Object.fromEntries(entries);
  }

  function integer(kind: Integer, value: unknown, path: Path): bigint {
    const { minimum, maximum, big } = rangeOf(kind);
    if (big) {
      if (typeof value !== "string" || !/^-?\d+$/.test(value)) {
        refuse(path, 'must be a decimal string, such as "12"');
      }
      meter.check("digits in a number", value.replace("-", "").length);
    } else if (typeof value !== "number" || !Number.isInteger(value)) {
      refuse(path, "must be a whole number");
    }
    const number = BigInt(value);
    const fits = number >= (minimum ?? number) && number <= (maximum ?? number);
    return fits ? number : refuse(path, `does not fit in ${kind}`);
  }

  if (args.length !== types.length) {
    throw new CandidError(`The method takes ${types.length} argument(s), not ${args.length}.`);
  }
  return types.map((type, index) => convert(type, args[index], [index]));
}

/** The textual form of a principal ignores case. */
export function parsePrincipal(text: unknown): Principal | undefined {
  if (typeof text !== "string" || !/^[a-z2-7-]{1,63}$/i.test(text.trim())) return undefined;
  try {
    return Principal.fromText(text.trim().toLowerCase());
  } catch {
    return undefined;
  }
}

function jsonBlob(value: unknown, path: Path): Uint8Array {
  const isByte = (item: unknown) => typeof item === "number" && item === (item & 0xff);
  if (Array.isArray(value) && value.every(isByte)) return Uint8Array.from(value as number[]);
  return parse(value, path, "hex, or an array of bytes", hexToBytes);
}

function parse<T>(value: unknown, path: Path, what: string, parser: (text: string) => T): T {
  if (typeof value !== "string") refuse(path, `must be ${what}`);
  try {
    return parser(value);
  } catch {
    return refuse(path, `must be ${what}`);
  }
}

function quote(key: string): string {
  return JSON.stringify(key.slice(0, 80));
}

function refuse(path: Path, problem: string): never {
  throw new CandidError(`${pathText(path)} ${problem}.`);
}
