// One document of one frame, for as long as it holds its port. The port is its only identity.
import {
  type JsonValue,
  KernelPolicyError,
  type MsgBusCallerContext,
  type MsgBusTransportContext,
  msgBusLocalActions,
} from "neutron-tools/protocol";
import {
  type AttachmentCallResult,
  AttachmentProtocolError,
} from "neutron-tools/src/wire/attachments.js";
import { Channel, type Handlers } from "neutron-tools/src/wire/channel.js";
import type { AttachmentRequest } from "neutron-tools/src/wire/families.js";
import type { WaitOptions } from "neutron-tools/src/wire/pending.js";

import type { Person } from "../kernel/client.ts";
import type { InstalledApp, PromptCategory } from "../kernel/installed.ts";
import type { Answers, Question } from "../prompts/questions.ts";
import type { PromptQueue } from "../prompts/queue.ts";
import type { AgentMode } from "./agent/mode.ts";
import { type Caller, type Host, type Registration, type Surface, WireError } from "./contract.ts";
import { endpointOf } from "./directory.ts";
import { cancelled, forbidden, needsUser, undeclared } from "./errors.ts";
import { FloodGauge } from "./flood.ts";
import { randomId } from "./shapes.ts";

const FOCUS_LAG_MS = 200;

const BACKGROUND_CATEGORIES: Partial<Record<Question["kind"], PromptCategory>> = {
  list_tools: "frontend_tool",
  call_tool: "frontend_tool",
  approval: "frontend_tool",
  canister_call: "signed_canister_call",
  backend_access: "backend_access",
  connect: "connection",
  disconnect: "connection",
};

export function isInstalled(host: Host, { id, release }: InstalledApp): boolean {
  return host.apps().some((app) => app.id === id && app.release === release);
}

export class Session implements Caller {
  readonly id = randomId();
  readonly endpoint: string;
  readonly app: InstalledApp;
  readonly surface: Surface;
  readonly role: Surface["role"];
  readonly iframe: HTMLIFrameElement;
  /** What a tool's handler is told about this caller. */
  readonly context: MsgBusCallerContext;
  readonly flood = new FloodGauge();
  readonly #life = new AbortController();
  readonly signal = this.#life.signal;
  readonly #channel: Channel;
  readonly #host: Host;
  readonly #prompts: PromptQueue;
  readonly #agents: AgentMode;

  constructor(
    frame: Registration,
    port: MessagePort,
    { host, prompts, agents }: { host: Host; prompts: PromptQueue; agents: AgentMode },
    handlersFor: (session: Session) => Handlers,
  ) {
    this.app = frame.app;
    this.surface = frame.surface;
    this.role = frame.surface.role;
    this.iframe = frame.iframe;
    this.endpoint = endpointOf(frame.app.id, frame.surface);
    this.context = {
      endpoint: this.endpoint,
      appId: this.app.id,
      role: this.role,
      sessionId: this.id,
    };
    this.#host = host;
    this.#prompts = prompts;
    this.#agents = agents;
    port.addEventListener("message", () => this.#countMessage());
    this.#channel = new Channel(port, handlersFor(this));
  }

  get person(): Person {
    return this.#host.person();
  }

  isLive(): boolean {
    return !this.signal.aborted && isInstalled(this.#host, this.app);
  }

  recheck(): void {
    if (!this.isLive()) throw cancelled(this.endpoint);
  }

  onEnd(listener: () => void): void {
    this.signal.addEventListener("abort", listener, { once: true });
  }

  end(): void {
    const reason = cancelled(this.endpoint);
    const changed = new AttachmentProtocolError("ATTACHMENT_ENDPOINT_CHANGED", reason.message);
    this.#channel.close(reason, changed);
    this.#life.abort(reason);
  }

  isFocused(): boolean {
    return document.activeElement === this.iframe;
  }

  /** A frame's message can overtake the browser's word that a tap has just focused that frame. */
  async hasGesture(): Promise<boolean> {
    const isActive = () => this.isFocused() && navigator.userActivation.isActive;
    if (isActive()) return true;
    await new Promise((done) => AbortSignal.timeout(FOCUS_LAG_MS).addEventListener("abort", done));
    this.recheck();
    return isActive();
  }

  /** `act` begins the refusal's sentence. */
  async requireGesture(act: string, ...roles: ("tile" | "tray")[]): Promise<void> {
    if (roles.some((role) => role === this.role) && (await this.hasGesture())) return;
    throw needsUser(`${act} from a click or a key press in the focused ${roles.join(" or ")}.`);
  }

  notify(message: JsonValue): void {
    this.#channel.notify(message);
  }

  exec(
    action: string,
    payload: JsonValue,
    options: WaitOptions & { transportContext?: MsgBusTransportContext },
  ): Promise<JsonValue> {
    return this.#reply(this.#channel.exec(action, payload, this.#excusingProgress(options)));
  }

  execWithAttachments(
    request: AttachmentRequest,
    options: WaitOptions,
  ): Promise<AttachmentCallResult> {
    return this.#reply(this.#channel.execWithAttachments(request, this.#excusingProgress(options)));
  }

  /** Resolves at any answer from the document that holds the port, or when the session ends. */
  async ping(): Promise<void> {
    await Promise.allSettled([this.#channel.exec(msgBusLocalActions.toolsList)]);
  }

  requireMayAsk(kind: Question["kind"]): void {
    if (this.#agents.isInTurn(this.app.id)) {
      const message =
        "This app is in an agent's turn. Make the call with the handler's own client.";
      throw new KernelPolicyError("SCOPED_CONTEXT_REQUIRED", message);
    }
    if (this.role === "background") {
      const category = BACKGROUND_CATEGORIES[kind];
      if (!category) throw forbidden("A background may not do this.");
      if (!this.app.manifest.capabilities?.background_ui_requests?.categories.includes(category)) {
        throw undeclared(`${category} in background_ui_requests`);
      }
    }
    this.#prompts.requireRoom(this.app.id);
  }

  async ask<Q extends Question>(question: Q, withdraw?: AbortSignal): Promise<Answers[Q["kind"]]> {
    this.requireMayAsk(question.kind);
    return this.askOwner(question, withdraw);
  }

  /** For a caller that has its own rules on what may be asked. */
  async askOwner<Q extends Question>(
    question: Q,
    withdraw?: AbortSignal,
  ): Promise<Answers[Q["kind"]]> {
    const asker = { appId: this.app.id, appName: this.app.name, role: this.role };
    const signal = withdraw ? AbortSignal.any([this.signal, withdraw]) : this.signal;
    const answer = await this.#prompts.ask(asker, question, signal);
    this.recheck();
    return answer;
  }

  async #reply<T>(pending: Promise<T>): Promise<T> {
    try {
      return await pending;
    } catch (error) {
      // A frame's own error, which may be any JSON, reaches its caller as it was sent.
      throw error instanceof Error && "cause" in error
        ? new WireError(error.cause as JsonValue)
        : error;
    } finally {
      this.flood.uncount();
    }
  }

  #excusingProgress(options: WaitOptions): WaitOptions {
    const { onProgress } = options;
    if (!onProgress) return options;
    return {
      ...options,
      onProgress: (value) => {
        this.flood.uncount();
        onProgress(value);
      },
    };
  }

  #countMessage(): void {
    if (!this.flood.overflows() || this.signal.aborted) return;
    this.end();
    this.#host.toast(`${this.app.name} sent too many messages and was disconnected.`);
  }
}
