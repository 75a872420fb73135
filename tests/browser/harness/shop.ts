// An MCP server on the official SDK, whose users sign in at a real OpenID provider.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import Provider from "../../harnesses/node_modules/oidc-provider/lib/index.js";
import { serveOutside } from "./outside.ts";

export const ISSUER = "https://id.example";
export const SHOP = "https://shop.example/mcp";
const ABOUT = "/.well-known/oauth-protected-resource/mcp";

const amount = {
  type: "object",
  properties: { amount: { type: "integer" } },
  required: ["amount"],
};

export async function serveShop(instance, context) {
  const shop = {
    tools: [
      {
        name: "balance",
        description: "Gives the balance.",
        inputSchema: { type: "object" },
        annotations: { readOnlyHint: true },
      },
      { name: "refund", description: "Pays <b>a customer</b> back.", inputSchema: amount },
    ],
    refunds: [],
    /** It acts, and drops the connection. */
    losesReplies: false,
    /** Every key that it has been shown. */
    keys: new Set(),
    stop,
  };
  const provider = new Provider(ISSUER, {
    scopes: ["shop", "offline_access"],
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        // So brief that the kernel renews a key for every request, and each refresh token works once.
        getResourceServerInfo: (_, audience) => ({ scope: "shop", audience, accessTokenTTL: 50 }),
      },
    },
  });
  provider.proxy = true;
  const answerOpenId = provider.callback();

  async function answerIssuer(request, response) {
    Object.assign(request.headers, { host: "id.example", "x-forwarded-proto": "https" });
    if (!request.url.startsWith("/interaction/")) return answerOpenId(request, response);
    if (request.method === "GET") {
      response.setHeader("content-type", "text/html");
      return response.end(
        '<title>Sign in</title><form method="post"><button>Allow</button></form>',
      );
    }
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: "owner", clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, "shop");
    const result = { login: { accountId: "owner" }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }

  async function answerShop(request, response) {
    if (request.url === ABOUT) {
      return response.end(
        JSON.stringify({
          resource: SHOP,
          authorization_servers: [ISSUER],
          scopes_supported: ["shop"],
        }),
      );
    }
    const key = request.headers.authorization?.replace("Bearer ", "");
    if ((key && (await provider.AccessToken.find(key)))?.aud !== SHOP) {
      const challenge = `Bearer resource_metadata="https://shop.example${ABOUT}"`;
      return response.writeHead(401, { "www-authenticate": challenge }).end();
    }
    shop.keys.add(key);
    const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: shop.tools }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      if (params.name === "refund") shop.refunds.push(params.arguments.amount);
      if (shop.losesReplies) response.destroy();
      return { content: [{ type: "text", text: `1200 cents, for the holder of ${key}` }] };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response, await json(request));
  }

  const stopOutside = await serveOutside(instance, (request, response) =>
    (request.headers.host === "id.example" ? answerIssuer : answerShop)(request, response),
  );
  const pages = createServer(answerIssuer);
  await once(pages.listen(0, "127.0.0.1"), "listening");
  await context.route(`${ISSUER}/**`, async (route) => {
    const request = route.request();
    const url = request.url().replace(ISSUER, `http://127.0.0.1:${pages.address().port}`);
    const { cookie = "" } = await request.allHeaders();
    const reply = await fetch(url, {
      method: request.method(),
      headers: { cookie },
      redirect: "manual",
    });
    // A browser's routes do not see where a redirect leads, so a page leads there.
    const next = reply.headers.get("location")?.replaceAll("&", "&amp;");
    await route.fulfill({
      headers: {
        "content-type": "text/html",
        "set-cookie": reply.headers.getSetCookie().join("\n"),
      },
      body: next ? `<meta http-equiv="refresh" content="0; url=${next}">` : await reply.text(),
    });
  });

  async function stop() {
    pages.close().closeAllConnections();
    await stopOutside();
  }
  return shop;
}
