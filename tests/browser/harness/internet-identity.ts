// The Internet Computer's public hosts, played by a local instance, and a stand-in for Internet Identity.
import { Ed25519KeyIdentity } from "@icp-sdk/core/identity";
import { Cbor, IC_ROOT_KEY, requestIdOf } from "@icp-sdk/core/agent";
import type { BrowserContext } from "@playwright/test";

import type { Instance } from "./instance.ts";

/** ICRC-29 for the channel, and ICRC-34 for the delegation. */
const WINDOW = `<!doctype html><title>Internet Identity</title><script>
  addEventListener("message", ({ data: { id, method, params }, origin, source }) => {
    const reply = (answer) => source.postMessage({ jsonrpc: "2.0", id, ...answer }, origin);
    if (method === "icrc29_status") return reply({ result: "ready" });
    if (method !== "icrc34_delegation") return reply({ error: { code: 2000, message: "Not supported" } });
    for (const [name, permissions] of [["Continue"], ["Read only", "queries"]]) {
      const button = document.body.appendChild(document.createElement("button"));
      button.textContent = name;
      button.onclick = async () => reply({ result: await delegate(params, permissions) });
    }
  });
</script><body>`;

const base64 = (bytes) => Buffer.from(bytes).toString("base64");

/** Gives the principal that signing in yields. `domain` is a custom domain of the kernel's. */
export async function playMainnet(
  context: BrowserContext,
  { url, kernel }: Instance,
  domain: string,
) {
  const person = Ed25519KeyIdentity.generate();
  await context.exposeFunction("delegate", async ({ publicKey, maxTimeToLive }, permissions) => {
    const expiration = BigInt(Date.now()) * 1_000_000n + BigInt(maxTimeToLive);
    const limits = permissions ? { permissions } : {};
    const hash = requestIdOf({
      pubkey: Uint8Array.from(Buffer.from(publicKey, "base64")),
      expiration,
      ...limits,
    });
    const signature = await person.sign(
      Buffer.concat([Buffer.from("\x1Aic-request-auth-delegation"), hash]),
    );
    const delegation = { pubkey: publicKey, expiration: String(expiration), ...limits };
    return {
      publicKey: base64(person.getPublicKey().toDer()),
      signerDelegation: [{ delegation, signature: base64(signature) }],
    };
  });

  const status = await (await fetch(`${url}/api/v2/status`)).arrayBuffer();
  const rootKey = Buffer.from(Cbor.decode(new Uint8Array(status)).root_key).toString("hex");
  await context.route("**", async (route) => {
    const { hostname, pathname, search } = new URL(route.request().url());
    if (hostname === "id.ai") return route.fulfill({ contentType: "text/html", body: WINDOW });
    const label = hostname === domain ? kernel : hostname.match(/^(.+)\.icp\.net$/)?.[1];
    if (!label && hostname !== "icp-api.io") return route.abort();
    const headers = { ...route.request().headers(), ...(label && { host: `${label}.localhost` }) };
    const response = await route.fetch({ url: url + pathname + search, headers });
    if (!pathname.endsWith(".js")) return route.fulfill({ response });
    // The one thing that a local replica cannot play is the key which the library carries.
    await route.fulfill({ response, body: (await response.text()).replace(IC_ROOT_KEY, rootKey) });
  });
  return person.getPrincipal().toText();
}
