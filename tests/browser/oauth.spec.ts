// Signing in with OAuth: real clients, the conformance suite, and the consent page.
import { once } from "node:events";
import { cpSync, globSync, mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

import { button, dialog, expect, openSettings, pair, test as base } from "./fixtures.ts";
import { axeFaults, overflows, PHONE } from "./harness/inspect.ts";
import { CLIENTS, run } from "./harness/oauth-clients.ts";
import { serveOutside } from "./harness/outside.ts";
import { shoot } from "./harness/screens.ts";

/** RFC 7636's example. */
const VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

const CLAUDE_CODE = {
  client_id: "https://claude.ai/oauth/claude-code-client-metadata",
  client_name: "Claude Code",
  redirect_uris: ["http://localhost/callback", "http://127.0.0.1/callback"],
};

const test = base.extend({
  /** Where a client's browser comes back to. Ends the test's sign-ins too. */
  async landing({ cli }, use) {
    const server = createServer((_, response) => response.end("Back at the client."));
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${server.address().port}/callback`);
    server.close().closeAllConnections();
    for (const { name } of await signIns(cli)) await cli("token", "revoke", name);
  },
});

const signIns = async (cli) => (await cli("token", "list")).filter(({ client }) => client);
const newHome = ({ scratch }) => mkdtempSync(join(scratch, "home-"));

/** Gives the URL that the browser is sent to. */
async function press(page, choice) {
  const back = page.waitForRequest(/[?&]iss=/);
  await button(dialog(page), choice).click();
  const request = await back;
  await request.response();
  return request.url();
}

const allowingIn = (page) => async (link) => {
  await page.goto(link, { waitUntil: "commit" });
  return press(page, "Allow");
};

async function register({ url }, client_name, redirect) {
  const body = JSON.stringify({ client_name, redirect_uris: [redirect] });
  return (await (await fetch(`${url}/oauth/register`, { method: "POST", body })).json()).client_id;
}

function linkFor({ url }, client_id, more = {}) {
  const pkce = { code_challenge: CHALLENGE, code_challenge_method: "S256" };
  const query = new URLSearchParams({ response_type: "code", client_id, ...pkce, ...more });
  return `${url}/oauth/authorize?${query}`;
}

async function redeem({ url }, client_id, back) {
  const code = new URL(back).searchParams.get("code");
  const form = { grant_type: "authorization_code", client_id, code, code_verifier: VERIFIER };
  const body = new URLSearchParams(form);
  return (await fetch(`${url}/oauth/token`, { method: "POST", body })).json();
}

for (const [title, make] of Object.entries(CLIENTS)) {
  test(`${title} signs in, calls a tool, refreshes, and stops at a revocation`, async ({
    shell,
    cli,
    instance,
    landing,
  }) => {
    // This browser takes every port of `localhost` for the instance's.
    await shell.route(/^http:\/\/localhost:/, async (route) => {
      const url = route.request().url().replace("localhost", "127.0.0.1");
      await route.fulfill({ response: await route.fetch({ url }) });
    });
    const stopClaude = await serveOutside(instance, ({ headers, url }, response) => {
      const isKnown = `https://${headers.host}${url}` === CLAUDE_CODE.client_id;
      response.writeHead(isKnown ? 200 : 404).end(JSON.stringify(CLAUDE_CODE));
    });
    const client = make({ url: instance.mcpUrl, home: newHome(instance), landing });
    const refuse = () => Promise.reject(new Error("It asks to sign in again."));

    expect(await client.search(allowingIn(shell)).finally(stopClaude)).toContain("matches");
    expect(await signIns(cli)).toMatchObject([{ name: client.token, scopes: ["read", "write"] }]);

    const before = client.refreshToken();
    client.spoilAccessToken();
    expect(await client.search(refuse)).toContain("matches");
    expect(client.refreshToken()).not.toBe(before);

    await cli("token", "revoke", client.token);
    await expect(client.search(refuse)).rejects.toThrow("It asks to sign in again.");
  });
}

test("two processes that share one refresh token both stay signed in", async ({
  shell,
  cli,
  instance,
  landing,
}) => {
  const homes = [newHome(instance), newHome(instance)];
  const both = homes.map((home) =>
    CLIENTS["the Python client"]({ url: instance.mcpUrl, home, landing }),
  );
  await both[0].search(allowingIn(shell));
  cpSync(homes[0], homes[1], { recursive: true });
  const seen = new Set([both[1].refreshToken()]);
  for (let round = 0; round < 2; round++) {
    const renewals = both.map(async (client) => {
      client.spoilAccessToken();
      const refuse = () => Promise.reject(new Error("It was signed out."));
      expect(await client.search(refuse)).toContain("matches");
      seen.add(client.refreshToken());
    });
    await Promise.all(renewals);
  }
  expect([seen.size, (await signIns(cli)).length]).toEqual([5, 1]);
});

test("the conformance suite's authorization scenarios pass", async ({
  shell,
  instance,
  landing,
}) => {
  const home = newHome(instance);
  // The suite needs its port named, so this finds a free one.
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const options = {
    url: instance.url,
    "client-id": await register(instance, "Conformance", landing),
    resource: instance.mcpUrl,
    port,
    "output-dir": home,
  };
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const command = ["node_modules/.bin/conformance", "authorization", ...flags];
  await run(command, { home, visit: allowingIn(shell) });
  const checks = globSync(join(home, "*/checks.json")).flatMap((file) =>
    JSON.parse(readFileSync(file, "utf8")),
  );
  expect(Object.fromEntries(checks.map(({ id, status }) => [id, status]))).toEqual({
    "authorization-code-grant": "SUCCESS",
    "authorization-server-metadata": "SUCCESS",
    "authorization-server-metadata-cimd": "SUCCESS",
  });
});

test("a link outlasts pairing, names its client as text, and gives what was chosen", async ({
  page,
  cli,
  instance,
  landing,
}) => {
  const name = "<img src=x> Helper";
  const client = await register(instance, name, landing);
  const link = linkFor(instance, client, { scope: "read write wire approvals", state: "a&b #c" });
  await page.goto(link, { waitUntil: "commit" });
  await expect(page.getByText("An assistant asks to connect.")).toBeVisible();
  await page.goto((await cli("pair")).link);
  await expect(dialog(page)).toContainText(name);
  await page.reload();

  const consent = dialog(page);
  await expect(consent).toContainText(`A program on this device (${new URL(landing).origin})`);
  await expect(consent.getByRole("group", { name: "It may" }).getByRole("checkbox")).toHaveCount(3);
  await shoot(page.mainFrame(), "consent");
  await consent.getByLabel("Add, change and delete data").uncheck();
  await consent.getByLabel("All apps, now and later").uncheck();
  await expect(button(consent, "Allow")).toBeDisabled();
  await consent.getByLabel("Notes").check();
  await consent.getByLabel("Daily budget").fill("1,5B");
  await button(consent, "Allow").click();
  await expect(consent.getByRole("alert")).toContainText("with no comma");
  await consent.getByLabel("Daily budget").fill("2B");
  expect(await axeFaults(page)).toEqual([]);

  const back = await press(page, "Allow");
  const answer = Object.fromEntries(new URL(back).searchParams);
  expect(answer).toMatchObject({ state: "a&b #c", iss: instance.url });
  expect((await redeem(instance, client, back)).scope).toBe("read");
  const token = { name: "img-src-x-helper", client: name };
  expect(await signIns(cli)).toMatchObject([{ ...token, apps: ["notes"], daily_budget: 2e9 }]);

  await page.setViewportSize(PHONE);
  await page.goto(link, { waitUntil: "commit" });
  await expect(consent.getByLabel("It has signed in before")).toHaveValue(token.name);
  await shoot(page.mainFrame(), "consent-phone");
  expect(await overflows(page)).toEqual([]);
  await redeem(instance, client, await press(page, "Allow"));
  expect(await signIns(cli)).toMatchObject([{ ...token, apps: null }]);

  await page.setViewportSize({ width: 1280, height: 720 });
  await pair(page, instance.shell);
  await openSettings(page, "Access & Security");
  await expect(page.getByRole("listitem", { name: token.name })).toContainText(name);
});

test("a refusal or a faulty link grants nothing", async ({ shell, cli, instance, landing }) => {
  const client = await register(instance, "Helper", landing);
  const open = (more) => shell.goto(linkFor(instance, client, more), { waitUntil: "commit" });
  const errorAfter = async (choice) =>
    new URL(await press(shell, choice)).searchParams.get("error");

  await open();
  expect(await errorAfter("Deny")).toBe("access_denied");

  await open({ resource: "https://other.example/mcp" });
  await expect(dialog(shell)).toContainText("nothing was allowed");
  await shoot(shell.mainFrame(), "consent-faulty");
  expect(await errorAfter("Tell the client")).toBe("invalid_target");

  await open({ redirect_uri: "https://other.example/back" });
  await expect(dialog(shell)).toContainText("which the client has not registered");
  await shoot(shell.mainFrame(), "consent-unregistered");
  await expect(dialog(shell).getByRole("button")).toHaveCount(1);
  await button(dialog(shell), "Close").click();
  await pair(shell, instance.shell);
  await expect(dialog(shell)).toBeHidden();
  expect(await signIns(cli)).toEqual([]);
});
