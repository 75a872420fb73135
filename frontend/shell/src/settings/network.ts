// Reaching other canisters from the shell's own address.
import { HttpAgent } from "@icp-sdk/core/agent";

import type { Kernel, Pulse } from "../kernel/client.ts";
import { isLocal } from "../session/place.ts";

export const ANONYMOUS: RequestInit = {
  credentials: "omit",
  referrerPolicy: "no-referrer",
  cache: "no-store",
  redirect: "error",
};

export function canisterOrigin(canister: string): string {
  return isLocal()
    ? `http://${canister}.localhost:${location.port}`
    : `https://${canister}.icp0.io`;
}

/** `*.localhost` does not resolve in Node or Python, so a local URL names the canister in its query. */
export function mcpUrl({ proxy: [proxy], mcp_origin: [origin] }: Pulse): string | undefined {
  return origin?.includes(`//${proxy}.localhost`)
    ? `http://127.0.0.1:${location.port}/mcp?canisterId=${proxy}`
    : origin && `${origin}/mcp`;
}

/** The page cannot know a local instance's folder, so it names the replica instead. */
export function topUpCommand(canister: string): string {
  return isLocal()
    ? `neutron top-up ${canister} 2T --network http://127.0.0.1:${location.port}`
    : `icp canister top-up ${canister} --amount 2t -n ic`;
}

export function rootKey({ agent }: Kernel): Uint8Array {
  if (!agent.rootKey) throw new Error("The network's root key is not known yet: reload the page.");
  return agent.rootKey;
}

/** Tells other people's canisters nothing of who is asking. */
export function anonymousAgent(kernel: Kernel): HttpAgent {
  return HttpAgent.createSync({
    host: kernel.agent.host.href,
    rootKey: rootKey(kernel),
    fetch: (url, options) => fetch(url, { ...options, ...ANONYMOUS }),
  });
}
