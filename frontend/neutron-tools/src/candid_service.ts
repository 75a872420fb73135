// A canister's interface, read from its Candid text as a graph of types.
import { callJson } from "./tooling/rust.ts";

export type CandidPrimitive =
  | "null"
  | "bool"
  | "text"
  | "principal"
  | "reserved"
  | "empty"
  | `${"nat" | "int"}${"" | 8 | 16 | 32 | 64}`
  | `float${32 | 64}`;

/** A `blob` is a `vec` of `nat8`, and a tuple is a record whose fields have no names. */
export type CandidType =
  | { kind: CandidPrimitive }
  | { kind: "named"; name: string }
  | { kind: "opt" | "vec"; item: CandidType }
  | { kind: "record" | "variant"; fields: CandidField[] }
  | ({ kind: "func" } & CandidSignature)
  | { kind: "service"; methods: { name: string; type: CandidType }[] };

/** Fields come in ascending order of `id`, as on the wire. */
export interface CandidField {
  id: number;
  /** Null where the label is a number or a position. */
  name: string | null;
  type: CandidType;
}

export type CandidMode = "update" | "query" | "composite_query" | "oneway";

export interface CandidSignature {
  args: CandidType[];
  results: CandidType[];
  mode: CandidMode;
}

export interface CandidMethod extends CandidSignature {
  name: string;
}

export interface CandidService {
  /** Holds every name that a `named` type uses. Recursion always passes through a name. */
  types: Record<string, CandidType>;
  /** Sorted by name. */
  methods: CandidMethod[];
}

/** Throws an `Error` that says what is wrong with the text, whatever the text is. */
export function parseCandidService(text: string): CandidService {
  const { types, service } = callJson<{ types: CandidService["types"]; service: CandidType }>(
    "candid.service",
    text,
  );
  // Following names here shares a signature among its methods, where JSON would copy it for each.
  const follow = <Kind extends CandidType["kind"]>(
    type: CandidType | undefined,
  ): CandidType & { kind: Kind } =>
    type?.kind === "named" ? follow(types[type.name]) : (type as CandidType & { kind: Kind });
  const methods = follow<"service">(service).methods.map(({ name, type }) => {
    const { args, results, mode } = follow<"func">(type);
    return { name, args, results, mode };
  });
  return { types, methods };
}
