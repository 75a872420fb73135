// A derivation starts only when the frame that asked for it answers its challenge.
import type { VetKeyDeriveChallenge } from "neutron-tools/protocol";

import type { Caller } from "../contract.ts";
import { inFlightLimit } from "../in-flight.ts";
import { randomId } from "../shapes.ts";
import { keepNewest } from "../state.ts";
import { refusal } from "./errors.ts";

const LIFETIME_MS = 60_000;
const MAX_PER_APP = 8;
const MAX_OVERALL = 64;
const DERIVATIONS_PER_APP = 1;
const DERIVATIONS_OVERALL = 4;
const REMEMBERED_MS = 60_000;
const MAX_REMEMBERED = 256;

interface Pending {
  /** One session of one endpoint, and so one release of the app and one owner. */
  readonly caller: Caller;
  readonly expiresAt: number;
  /** Throws, and spends nothing, if too many derivations are in flight. */
  start(): void;
  expire(): void;
}

export class Challenges {
  readonly #pending = new Map<string, Pending>();
  /** Any other id that is not pending counts as used. */
  readonly #expired = new Map<string, { caller: Caller; forgetAt: number }>();
  readonly #asDerivation = inFlightLimit(DERIVATIONS_PER_APP, DERIVATIONS_OVERALL);

  /** Announces a challenge, and once that is approved gives what `derive` gives. */
  issue<T>(
    caller: Caller,
    announce: (challenge: VetKeyDeriveChallenge) => void,
    derive: () => Promise<T>,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#requireRoom(caller);
      const challengeId = `vkc_${randomId()}`;
      const expiresAt = Date.now() + LIFETIME_MS;
      const finish = (outcome: () => void): void => {
        this.#pending.delete(challengeId);
        clearTimeout(timer);
        caller.signal.removeEventListener("abort", abandon);
        outcome();
      };
      const abandon = (): void => finish(() => reject(refusal("source_gone")));
      const expire = (): void => {
        const forgetAt = Date.now() + REMEMBERED_MS;
        keepNewest(this.#expired, challengeId, { caller, forgetAt }, MAX_REMEMBERED);
        finish(() => reject(refusal("challenge_expired")));
      };
      const start = (): void => {
        const derived = this.#asDerivation(derive, caller.app.id);
        finish(() => resolve(derived));
      };
      const timer = setTimeout(expire, LIFETIME_MS);
      caller.signal.addEventListener("abort", abandon);
      this.#pending.set(challengeId, { caller, expiresAt, start, expire });
      announce({ type: "challenge", challengeId, expiresAt: String(expiresAt) });
    });
  }

  /** To any frame but its own a challenge is unknown, and it stays pending. */
  approve(caller: Caller, challengeId: string): void {
    const pending = this.#pending.get(challengeId);
    if (pending?.caller === caller) {
      // A hidden tab's timers run late.
      if (Date.now() < pending.expiresAt) return pending.start();
      pending.expire();
    }
    const expired = this.#expired.get(challengeId);
    const hasExpired = expired?.caller === caller && Date.now() < expired.forgetAt;
    throw refusal(hasExpired ? "challenge_expired" : "challenge_consumed");
  }

  #requireRoom(caller: Caller): void {
    const callers = Array.from(this.#pending.values(), (pending) => pending.caller);
    const own = callers.filter(({ app }) => app.id === caller.app.id);
    if (own.includes(caller) || own.length >= MAX_PER_APP || callers.length >= MAX_OVERALL) {
      throw refusal("busy");
    }
  }
}
