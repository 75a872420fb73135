// A frame, and a kernel that records what it is sent. The parser and the codecs are the real ones.
import { IDL } from "@icp-sdk/core/candid";
import { decodeSelfCallValue, encodeSelfCallValues } from "neutron-tools/src/wire/self_call.js";
import { KernelPolicyError } from "neutron-tools/protocol";

import { parseService } from "../../src/candid/service.ts";
import { selfCall } from "../../src/canisters/self-call.ts";

export const KERNEL = "rrkah-fqaaa-aaaaa-aaaaq-cai";
export const LEDGER = "ryjl3-tyaaa-aaaaa-aaaba-cai";
let releases = 0n;

export function frame(manifest = {}, id = "vault") {
  const caller = {
    app: { id, name: id, release: ++releases, tools_digest: `digest${releases}`, manifest },
    surface: { role: "tile" },
    person: { role: "owner" },
    asked: [],
    stale: false,
    owner: async () => true,
    recheck() {
      if (caller.stale) throw new KernelPolicyError("REQUEST_CANCELLED", "The frame has gone.");
    },
    requireMayAsk() {},
    ask(question) {
      caller.asked.push(question);
      return caller.owner(question);
    },
  };
  return caller;
}

/** An app with the one function `f`, which answers with its argument unless `reply` is given. */
export function backend(signature, { types = "", reply = (sent) => sent, manifest } = {}) {
  const caller = frame({
    func: { f: {} },
    capabilities: { preapproved_self_calls: { methods: ["f"] } },
    ...manifest,
  });
  const sent = [];
  const receive = (via) => async (call) => {
    sent.push({ via, ...call });
    return { Ok: reply(call.arguments) };
  };
  const actor = {
    app_interface: async () => ({ Ok: [`${types} service : { app_vault__f : ${signature} }`] }),
    function_call: receive("function_call"),
    function_query: receive("function_query"),
  };
  const kernel = { id: KERNEL, actor };
  const send = (envelope) =>
    selfCall(kernel, caller, { tool: "canister.update_self", method: "f", blobs: [], ...envelope });
  async function call(args, envelope) {
    const { value, blobs } = encodeSelfCallValues(args);
    const answer = await send({ args: value, blobs, ...envelope });
    return decodeSelfCallValue(answer.ok, answer.blobs);
  }
  return { kernel, caller, sent, send, call };
}

export const echo = (type, types) => backend(`(${type}) -> (${type})`, { types });

/** Calls a function that returns `type` and answers with `message`. */
export const receive = (type, message, types) =>
  backend(`() -> (${type})`, { types, reply: () => message }).call([]);

export const candid = (type, value) => IDL.encode([type], [value]);

export async function signatureOf(signature, types = "") {
  return (await parseService(`${types} service : { f : ${signature} }`))("f");
}

export const sidecar = (path, ...bytes) => ({
  path,
  byteLength: bytes.length,
  data: Uint8Array.from(bytes).buffer,
});
