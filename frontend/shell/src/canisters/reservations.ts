// What an app's backend may call: a frame's request to change that, and the list as a frame reads it.
import type { Principal } from "@icp-sdk/core/principal";
import type { JsonObject } from "neutron-tools/protocol";

import type { Caller } from "../bus/contract.ts";
import { invalid, requireOwner, undeclared } from "../bus/errors.ts";
import { fields, matches } from "../bus/shapes.ts";
import { parsePrincipal } from "../candid/from-json.ts";
import {
  answer,
  type Kernel,
  nanoseconds,
  optional,
  type Reservation,
  type ReservationScope,
} from "../kernel/client.ts";
import type { CanisterCall, ReservationChange } from "../prompts/questions.ts";
import { whileCurrent } from "./frame.ts";

const MAX_ACTIONS = 64;
const METHOD = /^\w{1,192}$/;
const SCOPE_KEYS = {
  exact: ["kind", "principal", "method"],
  principal: ["kind", "principal"],
  method: ["kind", "method"],
} as const;

export async function listReservations(kernel: Kernel, caller: Caller): Promise<JsonObject[]> {
  declaration(caller);
  const all = await whileCurrent(caller, answer(kernel.actor.reservation_list()));
  const { id, installation } = caller.app;
  return all.filter((it) => it.app === id && it.installation === installation).map(present);
}

/** Refuses, before anything is read or shown, a request that this frame may not make. */
export function readChanges(caller: Caller, actions: unknown): ReservationChange[] {
  const kinds = declaration(caller).reservation_scopes;
  if (caller.surface.role === "tray") throw invalid("A tray may only list reservations.");
  if (!Array.isArray(actions) || actions.length > MAX_ACTIONS) {
    throw new Error(`actions must be a list of at most ${MAX_ACTIONS}.`);
  }
  const changes = actions.map((action): ReservationChange => {
    const { kind, scope } = fields(action, ["kind", "scope"], "An action");
    if (kind !== "reserve" && kind !== "release") {
      throw new Error("An action's kind must be reserve or release.");
    }
    return { kind, scope: readScope(scope, kinds) };
  });
  const scopes = changes.map(({ scope }) => `${scope.principal[0] ?? ""} ${scope.method[0] ?? ""}`);
  if (new Set(scopes).size < scopes.length) throw new Error("Two actions have the same scope.");
  return changes;
}

/** One prompt covers the changes and `call`, which the caller of this function then makes. */
export async function changeReservations(
  kernel: Kernel,
  caller: Caller,
  changes: readonly ReservationChange[],
  call?: CanisterCall,
): Promise<JsonObject[]> {
  if (changes.length > 0) requireOwner(caller, "change what this app's backend may call");
  if (changes.length > 0 || call) {
    const { description } = declaration(caller);
    await caller.ask({ kind: "backend_access", description, changes, call });
  }
  if (changes.length === 0) return listReservations(kernel, caller);
  const actions = changes.map(({ kind, scope }) =>
    kind === "reserve" ? { reserve: scope } : { release: scope },
  );
  const changing = kernel.actor.reservation_change(caller.app.id, actions);
  return (await whileCurrent(caller, answer(changing))).map(present);
}

function declaration({ app }: Caller): {
  description: string;
  reservation_scopes: readonly string[];
} {
  const declared = app.manifest.capabilities?.backend_calls;
  if (!declared) throw undeclared("backend_calls");
  return declared;
}

function readScope(scope: unknown, declaredKinds: readonly string[]): ReservationScope {
  const { kind, principal, method } = fields(scope, SCOPE_KEYS.exact, "A scope");
  if (kind !== "exact" && kind !== "principal" && kind !== "method") {
    throw new Error("A scope's kind must be exact, principal or method.");
  }
  if (!declaredKinds.includes(kind)) throw undeclared(`${kind} in reservation_scopes`);
  fields<string>(scope, SCOPE_KEYS[kind], `A scope of the kind ${kind}`);
  return {
    principal: optional(kind === "method" ? undefined : readPrincipal(principal)),
    method: optional(kind === "principal" ? undefined : readMethod(method)),
  };
}

function readPrincipal(text: unknown): Principal {
  const principal = parsePrincipal(text);
  if (principal) return principal;
  throw new Error("A scope's principal must be a canister id.");
}

function readMethod(name: unknown): string {
  if (matches(name, METHOD)) return name;
  throw new Error("A scope's method must be 1 to 192 letters, digits or _.");
}

function present(reservation: Reservation): JsonObject {
  const [[principal], [method]] = [reservation.scope.principal, reservation.scope.method];
  return {
    id: String(reservation.id),
    appId: reservation.app,
    installationUid: String(reservation.installation),
    scopeKind: !principal ? "method" : method === undefined ? "principal" : "exact",
    principal: principal?.toText() ?? null,
    method: method ?? null,
    createdAt: nanoseconds(reservation.created_at_ms),
    createdBy: reservation.created_by.toText(),
  };
}
