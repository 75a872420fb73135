// The wallet methods that an app may declare, and the parameters that each accepts.
import type { JsonValue } from "neutron-tools/protocol";
import { demand, matching } from "neutron-tools/src/json/shape.js";

import { undeclared } from "../errors.ts";
import { fields, matches } from "../shapes.ts";

export const ADDRESS = /^0x[0-9a-fA-F]{40}$/;
const HASH = /^0x[0-9a-fA-F]{64}$/;
const QUANTITY = /^0x[0-9a-fA-F]{1,64}$/;
const HEX = /^0x[0-9a-fA-F]*$/;
const MAX_DATA_BYTES = 128 * 1024;

/** What the manifest and the owner's wallet have allowed so far. */
export interface Allowed {
  readonly chains: readonly number[];
  /** In lower case. */
  accounts: readonly string[];
}

type Check = (value: unknown, allowed: Allowed) => void;

export interface Method {
  readonly params: readonly Check[];
  /** Set for a method that opens the wallet's own window, which only a focused tile may do. */
  readonly usesPerSession?: number;
}

function text(pattern: RegExp, description: string): (value: unknown) => string {
  return (value) => demand(matching(pattern), value, `Expected ${description}.`);
}

const address = text(ADDRESS, "an address: 0x and 40 hex digits");
const quantity = text(QUANTITY, "a quantity: 0x and up to 64 hex digits");
const latest = text(/^latest$/, 'the block "latest"');

export function checkChain(chainId: unknown, { chains }: Allowed): void {
  const chain = BigInt(quantity(chainId));
  if (!chains.some((declared) => BigInt(declared) === chain)) throw undeclared(`chain ${chain}`);
}

function transaction(sender: "required" | "optional"): Check {
  return (tx, { accounts }) => {
    const { to, data, from, value } = fields(tx, ["to", "data", "from", "value"], "A transaction");
    address(to);
    if (!matches(data, HEX) || data.length % 2 === 1 || data.length > 2 + 2 * MAX_DATA_BYTES) {
      throw new Error("A transaction's data must be 0x and at most 128 KiB in hex.");
    }
    if (value !== undefined) quantity(value);
    if (from === undefined && sender === "optional") return;
    if (!accounts.includes(address(from).toLowerCase())) {
      throw new Error("A transaction must come from an account given by eth_requestAccounts.");
    }
  };
}

const chainChoice: Check = (choice, allowed) =>
  checkChain(fields(choice, ["chainId"], "The parameter").chainId, allowed);

export const METHODS = new Map<unknown, Method>([
  ["eth_requestAccounts", { params: [], usesPerSession: 1 }],
  ["eth_accounts", { params: [] }],
  ["eth_chainId", { params: [] }],
  ["wallet_switchEthereumChain", { params: [chainChoice], usesPerSession: 1 }],
  ["eth_getCode", { params: [address, latest] }],
  ["eth_call", { params: [transaction("optional"), latest] }],
  ["eth_sendTransaction", { params: [transaction("required")], usesPerSession: 4 }],
  ["eth_getTransactionReceipt", { params: [text(HASH, "a hash: 0x and 64 hex digits")] }],
]);

export function checkParams(method: Method, params: unknown, allowed: Allowed): JsonValue[] {
  if (!Array.isArray(params) || params.length !== method.params.length) {
    throw new Error(`This method takes an array of ${method.params.length} parameters.`);
  }
  method.params.forEach((check, index) => check(params[index], allowed));
  return params as JsonValue[];
}
