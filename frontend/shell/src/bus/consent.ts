// A person's leave for one app to list or call another's tools.
import { answer } from "../kernel/client.ts";
import type { InstalledApp } from "../kernel/installed.ts";
import { isOwner } from "../kernel/roles.ts";
import type { Duration, Of, ToolTarget } from "../prompts/questions.ts";
import type { Invocation } from "./agent/invocation.ts";
import type { Host, SessionGrant } from "./contract.ts";
import { cancelled } from "./errors.ts";
import type { Session } from "./session.ts";

export const EVERY_TOOL = "*";
const COVERED = new Error("The grant for this call was revoked. Call again.");

/** Another app's frame or backend. */
export interface Target {
  readonly app: InstalledApp;
  readonly endpoint: string;
  readonly role: ToolTarget["role"];
  /** Names what a session grant ends with: a frame's session, or a backend's release. */
  readonly id: string;
  /** Throws `REQUEST_CANCELLED` if that has ended. */
  recheck(): void;
  isLive(): boolean;
}

interface Pair {
  readonly caller: Session;
  readonly target: Target;
  /** In an agent's turn, this is asked in the owner's place. */
  readonly invocation?: Invocation;
}

/** With no tool, it is leave to list. */
interface Leave extends Pair {
  readonly tool?: string;
}

type CallDetails = Omit<Of<"call_tool">, "kind" | "target" | "durations">;

export class Consent {
  readonly #host: Host;
  readonly #grants = new Set<Leave>();
  readonly #asking = new Map<Leave, AbortController>();

  constructor(host: Host) {
    this.#host = host;
  }

  toList(pair: Pair): Promise<void> {
    return this.#obtain(pair, { kind: "list_tools", target: describe(pair.target) });
  }

  toCall(
    pair: Pair,
    details: CallDetails,
    offered: readonly Duration[] = ["once", "session", "always"],
  ): Promise<void> {
    const tool = details.tool.name;
    // A stored grant holds in everyone's shell.
    const mayStore = tool !== EVERY_TOOL && isOwner(pair.caller.person);
    const durations = offered.filter((duration) => duration !== "always" || mayStore);
    return this.#obtain(
      { ...pair, tool },
      { kind: "call_tool", target: describe(pair.target), ...details, durations },
    );
  }

  sessionGrants(): SessionGrant[] {
    this.prune();
    return Array.from(this.#grants, (grant) => ({
      callerApp: grant.caller.app.id,
      targetApp: grant.target.app.id,
      ...(grant.tool !== undefined && { tool: grant.tool }),
      revoke: () => void this.#grants.delete(grant),
    }));
  }

  /** Drops the grants whose caller or target is gone, and withdraws questions about such a target. */
  prune(): void {
    for (const grant of this.#grants) if (!isLive(grant)) this.#grants.delete(grant);
    for (const [{ target }, asking] of this.#asking) {
      if (!target.isLive()) asking.abort(cancelled(target.endpoint));
    }
  }

  async #obtain(leave: Leave, question: Of<"list_tools" | "call_tool">): Promise<void> {
    if (this.#covers(leave)) return;
    const asking = new AbortController();
    this.#asking.set(leave, asking);
    let duration: Duration | undefined;
    try {
      duration = await (leave.invocation?.ask(question) ??
        leave.caller.ask(question, asking.signal));
    } catch (error) {
      // A question is withdrawn, and the call goes on, once a grant covers it.
      if (error !== COVERED || !this.#covers(leave)) throw error;
    } finally {
      this.#asking.delete(leave);
    }
    recheck(leave);
    if (duration === "session") this.#grants.add(leave);
    if (duration === "always") await this.#store(leave);
    for (const [other, waiting] of this.#asking) if (this.#covers(other)) waiting.abort(COVERED);
    recheck(leave);
  }

  #covers({ caller, target, tool }: Leave): boolean {
    if (caller.app.id === target.app.id) return true;
    for (const grant of this.#grants) {
      const samePair = grant.caller === caller && grant.target.id === target.id;
      if (samePair && (grant.tool === tool || grant.tool === EVERY_TOOL)) return true;
    }
    const app = this.#host.apps().find(({ id }) => id === caller.app.id);
    const stored = target.role === "backend" ? app?.grants : app?.frame_grants;
    return stored?.some((grant) => grant.app === target.app.id && grant.tool === tool) ?? false;
  }

  async #store({ caller, target, tool }: Leave): Promise<void> {
    if (tool === undefined || tool === EVERY_TOOL) return;
    const { actor } = this.#host.kernel;
    await answer(
      target.role === "backend"
        ? actor.app_grant(caller.app.id, tool)
        : actor.app_set_frame_grant(caller.app.id, { app: target.app.id, tool }, true),
    );
    await this.#host.grantsChanged();
  }
}

function isLive({ caller, target }: Leave): boolean {
  return caller.isLive() && target.isLive();
}

function recheck({ caller, target }: Leave): void {
  caller.recheck();
  target.recheck();
}

function describe({ app, role }: Target): ToolTarget {
  return { appId: app.id, appName: app.name, role };
}
