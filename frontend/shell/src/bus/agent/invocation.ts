// One handler's part in a turn. As a caller it stands in for its frame, and changes who is asked.
import { KernelPolicyError, type MsgBusInvocationMetadata } from "neutron-tools/protocol";

import type { Answers, Question } from "../../prompts/questions.ts";
import type { Caller } from "../contract.ts";
import { forbidden, invalid } from "../errors.ts";
import type { Session } from "../session.ts";
import { randomId } from "../shapes.ts";
import { challengeOf } from "./challenge.ts";
import { overLimit, revoked } from "./limits.ts";
import type { Turn } from "./turn.ts";

const MAX_DEPTH = 8;
const MAX_PARALLEL = 4;

/** What the agent's word is enough for. The rest is signed as the owner, who is always asked. */
const AGENTS_ANSWERS: Partial<Answers> = { list_tools: "once", call_tool: "once", open_tile: true };
const OWNERS_QUESTIONS: readonly Question["kind"][] = [
  "approval",
  "backend_access",
  "canister_call",
  "disconnect",
  "install_offer",
];

export class Invocation implements Caller {
  readonly turn: Turn;
  readonly session: Session;
  readonly endpoint: string;
  readonly app: Caller["app"];
  readonly surface: Caller["surface"];
  readonly context: { invocation: MsgBusInvocationMetadata };
  /** From the root to this handler. */
  readonly chain: { appId: string; tool: string }[];
  readonly signal: AbortSignal;
  readonly #life = new AbortController();
  #denial?: Error;
  #inFlight = 0;

  constructor(turn: Turn, session: Session, tool: string, parent?: Invocation) {
    this.turn = turn;
    this.session = session;
    this.endpoint = session.endpoint;
    this.app = session.app;
    this.surface = session.surface;
    this.chain = [...(parent?.chain ?? []), { appId: session.app.id, tool }];
    this.signal = AbortSignal.any([turn.signal, this.#life.signal]);
    const id = parent ? randomId() : turn.id;
    const invocation = { id, rootId: turn.id, capability: randomId() + randomId() };
    this.context = { invocation: parent ? invocation : { ...invocation, agentConsent: true } };
    turn.live.set(id, this);
    turn.dependOn(session, this.signal);
  }

  get person(): Caller["person"] {
    return this.session.person;
  }

  get isRoot(): boolean {
    return this.chain.length === 1;
  }

  child(target: Session, tool: string): Invocation {
    this.recheck();
    if (target.role === "tray") throw invalid("A tray cannot take part in an agent's turn.");
    if (this.chain.length >= MAX_DEPTH) throw overLimit(`Calls nest ${MAX_DEPTH} deep at most.`);
    return new Invocation(this.turn, target, tool, this);
  }

  /** It is valid while its handler runs. A root that is abandoned is told to stop. */
  async during<T>(handler: () => Promise<T>): Promise<T> {
    const forget = (): boolean => this.turn.live.delete(this.context.invocation.id);
    try {
      const result = await handler();
      forget();
      return result;
    } finally {
      if (this.isRoot) this.turn.end(revoked("The turn is over."));
      forget();
      this.#life.abort(new KernelPolicyError("INVOCATION_INVALID", "This invocation is over."));
    }
  }

  /** Counts one of the handler's own calls. */
  async spend<T>(call: () => Promise<T>): Promise<T> {
    if (this.#inFlight >= MAX_PARALLEL) throw overLimit(`Make ${MAX_PARALLEL} calls at a time.`);
    this.turn.countCall();
    this.#inFlight++;
    try {
      return await call();
    } finally {
      this.#inFlight--;
    }
  }

  recheck(): void {
    this.signal.throwIfAborted();
    this.session.recheck();
    if (this.#denial) throw this.#denial;
  }

  requireMayAsk(kind: Question["kind"]): void {
    if (kind in AGENTS_ANSWERS || OWNERS_QUESTIONS.includes(kind)) return;
    throw forbidden("An agent's turn may not do this.");
  }

  async ask<Q extends Question>(question: Q): Promise<Answers[Q["kind"]]> {
    this.requireMayAsk(question.kind);
    this.recheck();
    const challenge = this.isRoot ? undefined : challengeOf(question, this);
    const denial = challenge && (await this.turn.challenge(this, challenge));
    if (denial !== undefined) {
      this.#denial = new KernelPolicyError("AGENT_CONSENT_DENIED", `The agent said no. ${denial}`);
    }
    this.recheck();
    const given = AGENTS_ANSWERS[question.kind] as Answers[Q["kind"]] | undefined;
    const answer = given ?? (await this.session.askOwner(question, this.signal));
    this.recheck();
    return answer;
  }
}
