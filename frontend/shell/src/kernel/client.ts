// The kernel's Candid interface, as the signed-in person calls it.
import { Actor, type ActorSubclass, type HttpAgent } from "@icp-sdk/core/agent";

import { type _SERVICE, idlFactory, type Refusal } from "./generated/kernel.did.ts";
import { readAfterWrites } from "./lag.ts";

export type * from "./generated/kernel.did.ts";

export interface Kernel {
  readonly id: string;
  /** Signs as that person's device. */
  readonly agent: HttpAgent;
  readonly actor: ActorSubclass<_SERVICE>;
  /** Has the next reads wait until every node knows what one has just shown. */
  noteChange(): void;
}

export function connectKernel(id: string, agent: HttpAgent, roundMs = 0): Kernel {
  const actor = Actor.createActor<_SERVICE>(idlFactory, { agent, canisterId: id });
  return { id, agent, actor, noteChange: readAfterWrites(actor, roundMs) };
}

/** The kernel's typed no. Its message is one sentence that says what to do next. */
export class Refused extends Error {
  override readonly name = "Refused";
  readonly code: string;

  constructor({ code, message }: Refusal) {
    super(message);
    this.code = code;
  }
}

export async function answer<T>(reply: Promise<{ Ok: T } | { Err: Refusal }>): Promise<T> {
  const result = await reply;
  if ("Err" in result) throw new Refused(result.Err);
  return result.Ok;
}

export function optional<T>(value: T | undefined): [] | [T] {
  return value === undefined ? [] : [value];
}

/** The kernel counts milliseconds. The bus carries nanoseconds, as a decimal string. */
export function nanoseconds(ms: bigint): string {
  return String(ms * 1_000_000n);
}
