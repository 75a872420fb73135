// Takes a provider's callback to the kernel, once, and tells whoever waits for that flow.
import { KernelPolicyError } from "neutron-tools/protocol";
import { messageOf } from "neutron-ui/errors";

import type { Host } from "../bus/contract.ts";
import { answer, type Connection, optional } from "../kernel/client.ts";
import { type Callback, CHANNEL, type Message, type Result, SAVED_FLOW } from "./channel.ts";
import { type Flow, forgetFlow } from "./flows.ts";

interface Waiter {
  readonly flow: string;
  onCallback(): void;
  settle(result: Result, connection?: Connection): void;
}

export class SignIns {
  readonly #host: Host;
  readonly #channel = new BroadcastChannel(CHANNEL);
  readonly #waiters = new Set<Waiter>();
  readonly #closed: AbortSignal;

  constructor(host: Host, closed: AbortSignal) {
    this.#host = host;
    this.#closed = closed;
    this.#channel.onmessage = ({ data }: MessageEvent<Message>) => {
      if (data.type === "neutron:connection:callback") this.#hear(data);
      else if (data.type === "neutron:connection:result") this.#settle(data);
    };
    closed.addEventListener("abort", () => this.#channel.close());
  }

  /** Resolves once the key is stored: with the connection, unless another tab stored it. */
  wait(flow: Flow, signal: AbortSignal, onExchange?: () => void): Promise<Connection | undefined> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<Connection | undefined>();
    const expire = (): void => reject(expired());
    const timer = setTimeout(expire, flow.expiresAt - Date.now());
    let isExchanging = false;
    const waiter: Waiter = {
      flow: flow.id,
      onCallback() {
        if (!isExchanging) onExchange?.();
        isExchanging = true;
      },
      settle: ({ ok, error }, connection) => (ok ? resolve(connection) : reject(new Error(error))),
    };
    this.#waiters.add(waiter);
    const stop = AbortSignal.any([signal, this.#closed]);
    stop.addEventListener("abort", () => reject(stop.reason));
    return promise.finally(() => {
      clearTimeout(timer);
      this.#waiters.delete(waiter);
    });
  }

  #waitersOf(flow: string): Waiter[] {
    return [...this.#waiters].filter((waiter) => waiter.flow === flow);
  }

  #hear(callback: Callback): void {
    const waiters = this.#waitersOf(callback.flow);
    if (waiters.length === 0 && localStorage.getItem(SAVED_FLOW) !== callback.flow) return;
    for (const waiter of waiters) waiter.onCallback();
    // Every tab hears every repeat. The first to take the lock acts, and keeps it for good.
    void navigator.locks.request(`${CHANNEL} ${callback.flow}`, { ifAvailable: true }, (lock) =>
      lock ? this.#complete(callback).then(() => new Promise(() => {})) : undefined,
    );
  }

  async #complete({ flow, code, issuer, error }: Callback): Promise<void> {
    forgetFlow(flow);
    const type = "neutron:connection:result";
    let result: Result = { type, flow, ok: true };
    let connection: Connection | undefined;
    try {
      if (code === undefined) throw new Error(`The provider did not sign you in. ${error}`);
      connection = await answer(
        this.#host.kernel.actor.connection_complete(flow, code, optional(issuer)),
      );
      this.#host.toast(`${connection.account[0] ?? connection.provider.name} is connected.`);
    } catch (failure) {
      result = { type, flow, ok: false, error: messageOf(failure) };
    }
    if (!this.#closed.aborted) this.#channel.postMessage(result);
    this.#settle(result, connection);
  }

  #settle(result: Result, connection?: Connection): void {
    for (const waiter of this.#waitersOf(result.flow)) waiter.settle(result, connection);
  }
}

function expired(): Error {
  return new KernelPolicyError("REQUEST_EXPIRED", "The sign-in was not finished in time.");
}
