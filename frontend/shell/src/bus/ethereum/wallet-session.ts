// One tile's bounded use of one wallet.
import {
  assertBoundedJson,
  isRecord,
  type JsonValue,
  KernelPolicyError,
  toError,
} from "neutron-tools/protocol";
import { listOf, matching } from "neutron-tools/src/json/shape.js";

import { WireError } from "../contract.ts";
import { busy, needsUser, undeclared } from "../errors.ts";
import type { Session } from "../session.ts";
import { randomId } from "../shapes.ts";
import { ADDRESS, type Allowed, checkChain, checkParams, METHODS } from "./methods.ts";

const LIFETIME_MS = 20 * 60_000;
const MAX_REQUESTS = 512;
const MAX_IN_FLIGHT = 8;
const MAX_ACCOUNTS = 16;
const MAX_RESULT_BYTES = 256 * 1024;

export interface Provider {
  request(request: { method: string; params?: JsonValue[] }): Promise<unknown>;
}

export class WalletSession {
  readonly id = randomId();
  readonly #tile: Session;
  readonly #provider: Provider;
  readonly #methods: readonly string[];
  readonly #allowed: Allowed;
  readonly #uses = new Map<string, number>();
  #expiresAt = Date.now() + LIFETIME_MS;
  #requests = 0;
  #inFlight = 0;

  constructor(tile: Session, provider: Provider) {
    const { chains = [], methods = [] } = tile.app.manifest.capabilities?.ethereum_provider ?? {};
    this.#tile = tile;
    this.#provider = provider;
    this.#methods = methods;
    this.#allowed = { chains, accounts: [] };
  }

  isLive(): boolean {
    return Date.now() < this.#expiresAt && this.#tile.isLive();
  }

  end(): void {
    this.#expiresAt = 0;
  }

  async request(name: unknown, givenParams: unknown): Promise<JsonValue> {
    this.#recheck();
    const method = METHODS.get(name);
    if (typeof name !== "string" || !method || !this.#methods.includes(name)) {
      throw undeclared("that wallet method");
    }
    const params = checkParams(method, givenParams ?? [], this.#allowed);
    this.#spend(name, method.usesPerSession);
    this.#inFlight++;
    try {
      if (name === "eth_sendTransaction") checkChain(await this.#ask("eth_chainId"), this.#allowed);
      const result = await this.#ask(name, params);
      if (name === "eth_requestAccounts") this.#allowed.accounts = parseAccounts(result);
      return result;
    } finally {
      this.#inFlight--;
    }
  }

  #recheck(): void {
    this.#tile.recheck();
    if (!this.isLive()) throw spent("The wallet session has ended.");
  }

  #spend(name: string, usesPerSession?: number): void {
    const uses = this.#uses.get(name) ?? 0;
    if (usesPerSession && !this.#tile.isFocused()) throw needsUser(`${name} needs a focused tile.`);
    if (uses === usesPerSession) throw spent(`This wallet session has no ${name} left.`);
    if (this.#requests >= MAX_REQUESTS) throw spent("This wallet session has no requests left.");
    if (this.#inFlight >= MAX_IN_FLIGHT) throw busy("Wait for a wallet request to finish.");
    this.#uses.set(name, uses + 1);
    this.#requests++;
  }

  async #ask(method: string, params: JsonValue[] = []): Promise<JsonValue> {
    let result: unknown;
    try {
      result = await this.#provider.request(params.length > 0 ? { method, params } : { method });
    } catch (error) {
      throw walletError(error);
    }
    this.#recheck();
    result ??= null;
    assertBoundedJson(result, "The wallet's result", MAX_RESULT_BYTES);
    return result as JsonValue;
  }
}

export function spent(reason: string): Error {
  return new KernelPolicyError("REQUEST_EXPIRED", `${reason} Connect to the wallet again.`);
}

const isAccounts = listOf(matching(ADDRESS), 0, MAX_ACCOUNTS);

function parseAccounts(result: unknown): string[] {
  if (!isAccounts(result)) {
    throw new Error(`The wallet must offer a list of at most ${MAX_ACCOUNTS} addresses.`);
  }
  return result.map((account) => account.toLowerCase());
}

/** Keeps EIP-1193's numeric code, by which an app tells that the person said no. */
function walletError(error: unknown): WireError {
  const code = isRecord(error) && Number.isInteger(error.code) && { code: Number(error.code) };
  return new WireError({ name: "Error", message: toError(error).message.slice(0, 1000), ...code });
}
