// Tells a burst of messages from a flood.

const BURST = 10_000;
const SUSTAINED_PER_SECOND = 200;

export class FloodGauge {
  #level = 0;
  #drainedAt = Date.now();

  /** Counts one message. */
  overflows(): boolean {
    const now = Date.now();
    const drained = (Math.max(now - this.#drainedAt, 0) / 1000) * SUSTAINED_PER_SECOND;
    this.#level = Math.max(this.#level - drained, 0) + 1;
    this.#drainedAt = now;
    return this.#level > BURST;
  }

  /** Takes back a message that waited on a round trip, which the calls in flight already pace. */
  uncount(): void {
    this.#level--;
  }
}
