// Gives each document of a registered frame one port, and notices when that document is replaced.
import { isMsgBusFrameReady, MSG_BUS_FRAME_PROBE } from "neutron-tools/src/frame_handshake.js";

import type { Registration } from "./contract.ts";
import type { Session } from "./session.ts";

const PROBE = { type: MSG_BUS_FRAME_PROBE, version: 1 };
const SILENT_ROUNDS = 3;
const ROUND_MS = 100;

interface Doubt {
  rounds: number;
  timer?: ReturnType<typeof setTimeout>;
}

export class Handshake {
  readonly frame: Registration;
  readonly #open: (port: MessagePort, reloaded: boolean) => Session;
  readonly #listening = new AbortController();
  #session?: Session;
  /** A document loads once, so a second load during a session is another document's. */
  #sessionSawLoad = false;
  #hasConnected = false;
  #doubt?: Doubt;

  constructor(frame: Registration, open: (port: MessagePort, reloaded: boolean) => Session) {
    this.frame = frame;
    this.#open = open;
    const { signal } = this.#listening;
    window.addEventListener("message", (event) => this.#onMessage(event), { signal });
    frame.iframe.addEventListener("load", () => this.#onLoad(), { signal });
    this.#post(PROBE);
  }

  close(): void {
    this.#listening.abort();
    this.#endSession();
  }

  #onMessage(event: MessageEvent): void {
    const { iframe, origin } = this.frame;
    if (!event.source || event.source !== iframe.contentWindow || event.origin !== origin) return;
    if (!isMsgBusFrameReady(event.data)) return;
    this.frame.onReady?.();
    // A session that was cut off stays so until the frame loads again.
    if (!this.#session) this.#connect();
    else if (!this.#session.signal.aborted) this.#question(this.#session);
  }

  #onLoad(): void {
    if (!this.#session || this.#sessionSawLoad || this.#session.signal.aborted) {
      if (this.frame.surface.role === "background") this.#awaitReady();
      else void this.#awaitAnswer(this.#connect());
    }
    this.#sessionSawLoad = true;
  }

  /** A document that finds its port waiting never says `ready`, so an answer has to stand for it. */
  async #awaitAnswer(session: Session): Promise<void> {
    if (!this.frame.onReady) return;
    await session.ping();
    if (!session.signal.aborted) this.frame.onReady();
  }

  /**
   * A further `ready` comes from a new document, or from the connected one, which would drop its
   * pending calls if it got another port. Only the connected one can answer on the port, but it
   * may be busy. So time counts only while the window shows, by answering probes, that it is not.
   */
  #question(session: Session): void {
    const doubt = (this.#doubt ??= this.#ping(session));
    doubt.timer ??= setTimeout(() => {
      doubt.timer = undefined;
      if (++doubt.rounds < SILENT_ROUNDS) this.#post(PROBE);
      else this.#connect();
    }, ROUND_MS);
  }

  #ping(session: Session): Doubt {
    const doubt: Doubt = { rounds: 0 };
    void session.ping().then(() => this.#doubt === doubt && this.#dropDoubt());
    return doubt;
  }

  #dropDoubt(): void {
    clearTimeout(this.#doubt?.timer);
    this.#doubt = undefined;
  }

  #endSession(): void {
    this.#dropDoubt();
    this.#session?.end();
    this.#session = undefined;
  }

  /** A background counts as started once it connects, so it has to show that its script runs. */
  #awaitReady(): void {
    this.#endSession();
    this.#post(PROBE);
  }

  #connect(): Session {
    this.#endSession();
    const { port1, port2 } = new MessageChannel();
    this.#session = this.#open(port1, this.#hasConnected);
    this.#hasConnected = true;
    this.#sessionSawLoad = false;
    this.#post({ type: "neutron:msgbus:connect", version: 1, sessionId: this.#session.id }, port2);
    this.frame.onConnect?.();
    return this.#session;
  }

  #post(message: object, ...transfer: MessagePort[]): void {
    const { iframe, origin } = this.frame;
    // The only document in a frame that the shell can read is the initial about:blank.
    if (iframe.contentDocument) return;
    iframe.contentWindow?.postMessage(message, origin === "null" ? "*" : origin, transfer);
  }
}
