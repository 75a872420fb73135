// Agent Mode: a person's one grant, and the turns that start under it.
import {
  type AgentModeStatus,
  KernelPolicyError,
  type MsgBusInvocationMetadata,
} from "neutron-tools/protocol";

import type { AgentDecision, Host } from "../contract.ts";
import { undeclared } from "../errors.ts";
import { isInstalled, type Session } from "../session.ts";
import { Delegations } from "./delegations.ts";
import type { Invocation } from "./invocation.ts";
import { overLimit, Rate, revoked } from "./limits.ts";
import type { AgentToken } from "./token.ts";
import { Turn } from "./turn.ts";

const MAX_DECISIONS = 100;

interface Grant {
  readonly app: Session["app"];
  readonly entrypoint: string;
  readonly token: AgentToken;
}

export class AgentMode {
  readonly delegations = new Delegations();
  readonly newTiles = new Rate("new tiles", [1, 20]);
  readonly focusedTiles = new Rate("changes of focus", [1, 2]);
  readonly #starts = new Rate("turns", [6, 60], [20, 600]);
  readonly #host: Host;
  #grant?: Grant;
  #turn?: Turn;
  #decisions: AgentDecision[] = [];

  constructor(host: Host) {
    this.#host = host;
  }

  status({ app }: Session): AgentModeStatus {
    const entrypoints = [...(app.manifest.capabilities?.agent_entrypoints?.entrypoints ?? [])];
    const enabled = this.#grant?.app.id === app.id;
    const running = enabled && this.#turn !== undefined;
    return { eligible: entrypoints.length > 0, enabled, running, entrypoints };
  }

  async request(caller: Session, entrypoint: unknown): Promise<AgentModeStatus> {
    const { entrypoints, enabled } = this.status(caller);
    if (typeof entrypoint !== "string" || !entrypoints.includes(entrypoint)) {
      throw undeclared("this tool in agent_entrypoints");
    }
    await caller.requireGesture("Ask for Agent Mode", "tile");
    if (enabled && this.#grant?.entrypoint === entrypoint) return this.status(caller);
    const { AgentToken, tokenName } = await import("./token.ts");
    const name = tokenName(caller.app.id, caller.person);
    await caller.ask({ kind: "agent_mode", entrypoint, token: name });
    await this.disable();
    const token = await AgentToken.obtain(this.#host.kernel, name);
    if (!caller.isLive() || this.#grant) {
      throw revoked("Agent Mode changed while the token was being made. Ask again.");
    }
    this.#grant = { app: caller.app, entrypoint, token };
    this.#announce(caller.app.id);
    return this.status(caller);
  }

  stop(): void {
    this.#turn?.end(revoked("The person stopped this turn."));
  }

  /** The grant ends at once. The promise is that of revoking its token. */
  async disable(): Promise<void> {
    await this.#drop("Agent Mode was turned off.")?.token.revoke();
  }

  /** Ends a grant whose token was revoked or has expired, or whose app was replaced. */
  async recheck(): Promise<void> {
    const grant = this.#grant;
    if (!grant) return;
    if (!isInstalled(this.#host, grant.app)) return this.disable();
    if (!(await grant.token.isLive()) && grant === this.#grant) {
      this.#drop("The agent's token was revoked, or has expired.");
    }
  }

  forgetApp(appId: string): void {
    this.#decisions = this.#decisions.filter((it) => it.agent !== appId && it.requester !== appId);
    if (this.#grant?.app.id === appId) this.disable().catch(() => undefined);
  }

  /** The root of a new turn, if this call is one that starts a turn. */
  async start(caller: Session, target: Session, tool: string): Promise<Invocation | undefined> {
    const grant = this.#grant;
    const isEntry =
      grant?.entrypoint === tool &&
      [caller, target].every(({ app }) => app.release === grant.app.release) &&
      [caller, target].every(({ app }) => app.id === grant.app.id) &&
      caller.role === "tile" &&
      target.role === "background";
    if (!isEntry || !(await caller.hasGesture()) || grant !== this.#grant) return undefined;
    if (this.#turn) throw overLimit("A turn is already running. Wait for it, or stop it.");
    this.#starts.take();
    const turn = new Turn(grant.token, target, tool, (decision) => this.#record(decision));
    turn.dependOn(caller, turn.signal);
    turn.signal.addEventListener("abort", () => {
      this.#turn = undefined;
      this.#announce(grant.app.id);
    });
    this.#turn = turn;
    this.#announce(grant.app.id);
    return turn.root;
  }

  /** Throws unless it is one that the shell gave this session, for a call that has not returned. */
  invocation(caller: Session, given: MsgBusInvocationMetadata): Invocation {
    const found = this.#turn?.live.get(given.id);
    const issued = found?.context.invocation;
    const isSame = issued?.rootId === given.rootId && issued.capability === given.capability;
    if (!found || !isSame || found.session !== caller) {
      throw new KernelPolicyError("INVOCATION_INVALID", "This invocation is over, or never was.");
    }
    found.recheck();
    return found;
  }

  isInTurn(appId: string): boolean {
    return [...(this.#turn?.live.values() ?? [])].some(({ app }) => app.id === appId);
  }

  #drop(why: string): Grant | undefined {
    const grant = this.#grant;
    this.#grant = undefined;
    this.#turn?.end(revoked(why));
    if (grant) this.#announce(grant.app.id);
    return grant;
  }

  #record(decision: AgentDecision): void {
    this.#decisions = [...this.#decisions, decision].slice(-MAX_DECISIONS);
    this.#announce(decision.agent);
  }

  #announce(appId: string): void {
    const grant = this.#grant;
    const state = grant && {
      appName: grant.app.name,
      token: grant.token.name,
      running: this.#turn !== undefined,
      decisions: this.#decisions,
    };
    this.#host.agentChanged(appId, state);
  }
}
