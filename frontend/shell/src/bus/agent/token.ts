// The token that an agent works under. Its bearer stays with the shell, and no frame sees it.
import type { Principal } from "@icp-sdk/core/principal";
import type { JsonObject } from "neutron-tools/protocol";

import {
  answer,
  connectKernel,
  type Kernel,
  type Person,
  Refused,
  type TokenInfo,
} from "../../kernel/client.ts";
import { keepBearer, keptBearer } from "./bearers.ts";
import { revoked } from "./limits.ts";

const LIFETIME_MS = 12 * 3_600_000;
const PROTOCOL = "2025-11-25";

interface RpcReply {
  readonly result?: JsonObject;
  readonly error?: string | { readonly message: string };
}

/** A token's name is unique in the instance, so it ends in its person's number. */
export function tokenName(appId: string, person: Person): string {
  return `agent-mode.${appId.replaceAll("_", "-")}.${person.id}`;
}

export class AgentToken {
  readonly name: string;
  readonly #id: bigint;
  readonly #bearer: string;
  readonly #kernel: Kernel;
  #proxy?: Principal;

  private constructor(kernel: Kernel, { id, name }: TokenInfo, bearer: string) {
    this.name = name;
    this.#id = id;
    this.#bearer = bearer;
    this.#kernel = kernel;
  }

  /** Takes up the token of an earlier grant in this browser, or else replaces any that is left. */
  static async obtain(kernel: Kernel, name: string): Promise<AgentToken> {
    const tokens = await answer(kernel.actor.token_list());
    const earlier = tokens.find((token) => token.name === name);
    const kept = earlier && keptBearer(earlier);
    if (kept) return new AgentToken(kernel, earlier, kept);
    if (earlier) await answer(kernel.actor.token_revoke(name));
    const {
      token,
      bearer: [bearer = ""],
    } = await answer(
      kernel.actor.token_mint({
        name,
        scopes: [["read", "write"]],
        expires_at_ms: [BigInt(Date.now() + LIFETIME_MS)],
        apps: [],
        tools: [],
        daily_budget: [],
        principal: [],
      }),
    );
    keepBearer(token, bearer);
    return new AgentToken(kernel, token, bearer);
  }

  get credential(): { bearer: string } {
    return { bearer: this.#bearer };
  }

  async isLive(): Promise<boolean> {
    const tokens = await answer(this.#kernel.actor.token_list());
    const expiry = tokens.find(({ id }) => id === this.#id)?.expires_at_ms[0];
    return expiry !== undefined && expiry > Date.now();
  }

  /** By name, so not when another browser's token has taken that name. */
  async revoke(): Promise<void> {
    if (await this.isLive()) await answer(this.#kernel.actor.token_revoke(this.name));
  }

  /** One request to the instance's MCP server, so that this agent sees what any other does. */
  async mcp(method: "tools/list" | "tools/call", params: JsonObject): Promise<JsonObject> {
    const { agent, actor } = this.#kernel;
    this.#proxy ??= (await answer(actor.pulse())).proxy[0];
    if (!this.#proxy) throw new Error("This Neutron has no MCP proxy. Run `neutron setup`.");
    // The proxy answers HTTP with the same method as the kernel.
    const proxy = connectKernel(this.#proxy.toText(), agent).actor;
    const sending = proxy.http_request_update({
      method: "POST",
      url: "/mcp",
      headers: [
        ["authorization", `Bearer ${this.#bearer}`],
        ["mcp-protocol-version", PROTOCOL],
      ],
      body: new TextEncoder().encode(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })),
    });
    const { body } = await sending.catch(async () => {
      if (!(await this.isLive())) throw revoked("The agent's token was revoked, or has expired.");
      // The library's own message may describe the request, which holds the bearer.
      const message = "The proxy did not answer. The token may have spent its daily budget.";
      throw new Refused({ code: "outcome_unknown", message });
    });
    const { result, error } = JSON.parse(new TextDecoder().decode(body)) as RpcReply;
    if (result) return result;
    throw new Error(typeof error === "object" ? error.message : error);
  }
}
