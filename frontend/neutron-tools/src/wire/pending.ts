// Requests that await a reply: their numbers, their progress and their deadlines.
import { isJsonWithin } from "../json/value.ts";
import type { MsgBusCallOptions } from "../types/tools.ts";
import { MSG_BUS_MAX_PROGRESS_BYTES, MSG_BUS_MAX_PROGRESS_EVENTS } from "./envelopes.ts";

export interface WaitOptions extends Pick<MsgBusCallOptions, "timeout" | "onProgress"> {
  /** Abandons the wait with the signal's reason. The other side is not told. */
  signal?: AbortSignal;
}

interface Waiting {
  resolve(value: unknown): void;
  reject(error: unknown): void;
  readonly options: WaitOptions;
  readonly deadline: number;
  progressEvents: number;
  abandon?: () => void;
}

const LONGEST_SLEEP_MS = 1000;

export class Pending {
  readonly #waiting = new Map<number, Waiting>();
  readonly #timeoutError: (message: string) => Error;
  #lastId = 0;
  // One timer serves every request, so that a quick call sets and clears none.
  #timer: ReturnType<typeof setTimeout> | undefined;
  #wakeAt = Infinity;

  constructor(timeoutError: (message: string) => Error) {
    this.#timeoutError = timeoutError;
  }

  /** Whatever `send` throws rejects the request. */
  start<T>(options: WaitOptions, send: (id: number) => void): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const { timeout = 0, signal } = options;
      if (!(timeout >= 0)) throw new Error("A timeout is a number of seconds, or 0 for none");
      signal?.throwIfAborted();
      const id = ++this.#lastId;
      send(id);
      const deadline = timeout > 0 ? performance.now() + timeout * 1000 : Infinity;
      const waiting: Waiting = { resolve, reject, options, deadline, progressEvents: 0 };
      this.#waiting.set(id, waiting);
      if (deadline < this.#wakeAt) this.#wakeBy(deadline);
      if (!signal) return;
      waiting.abandon = () => this.reject(id, signal.reason);
      signal.addEventListener("abort", waiting.abandon);
    });
  }

  /** Settles with what `read` returns or throws. A reply that nobody awaits is never read. */
  settle(id: number, read: () => unknown): void {
    const waiting = this.#take(id);
    try {
      waiting?.resolve(read());
    } catch (error) {
      waiting?.reject(error);
    }
  }

  /** False if the event broke the limits and was dropped. */
  progress(id: number, value: unknown): boolean {
    const waiting = this.#waiting.get(id);
    if (!waiting?.options.onProgress) return true;
    if (++waiting.progressEvents > MSG_BUS_MAX_PROGRESS_EVENTS) return true;
    if (!isJsonWithin(value, MSG_BUS_MAX_PROGRESS_BYTES)) return false;
    waiting.options.onProgress(value);
    return true;
  }

  reject(id: number, error: unknown): void {
    this.#take(id)?.reject(error);
  }

  rejectAll(error: Error): void {
    for (const id of this.#waiting.keys()) this.reject(id, error);
  }

  #take(id: number): Waiting | undefined {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (waiting?.abandon) waiting.options.signal?.removeEventListener("abort", waiting.abandon);
    return waiting;
  }

  #wakeBy(deadline: number): void {
    const now = performance.now();
    this.#wakeAt = Math.min(deadline, now + LONGEST_SLEEP_MS);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#expire(), this.#wakeAt - now);
  }

  #expire(): void {
    const now = performance.now();
    let next = (this.#wakeAt = Infinity);
    for (const [id, { deadline, options }] of this.#waiting) {
      if (deadline > now) next = Math.min(next, deadline);
      else this.reject(id, this.#timeoutError(`Timeout after ${options.timeout} seconds`));
    }
    if (next < Infinity) this.#wakeBy(next);
  }
}
