// A provider's key, from the sign-in or a paste to the one background that may read it.
import { createHmac, randomBytes } from "node:crypto";

import {
  answer,
  button,
  dialog,
  expect,
  frameIn,
  invoke,
  openSettings,
  openTile,
  test as base,
} from "./fixtures.ts";
import { expectSound } from "./harness/inspect.ts";
import { OPENROUTER, OpenRouter } from "./harness/openrouter.ts";
import { serveOutside } from "./harness/outside.ts";

const test = base.extend({
  async openrouter({ instance, context }, use) {
    const openrouter = new OpenRouter();
    await context.route(`${OPENROUTER}/**`, openrouter.answerBrowser);
    const stop = await serveOutside(instance, openrouter.answerKernel);
    await use(openrouter);
    await stop();
  },
});
test.use({ routedOrigin: OPENROUTER, reducedMotion: "reduce" });

async function backgroundOf(shell, app) {
  const frame = await frameIn(shell.locator(`iframe[src*="app=${app}&role=background"]`));
  await frame.waitForFunction(() => globalThis.sdk);
  return frame;
}

async function popupOf(shell, press) {
  const [popup] = await Promise.all([shell.context().waitForEvent("page"), press()]);
  await expect(button(popup, "Authorize")).toBeVisible();
  return popup;
}

/** The popup closes itself once the key is stored. */
const finish = (popup, choice) =>
  Promise.all([popup.waitForEvent("close"), button(popup, choice).click({ noWaitAfter: true })]);

/** Opens a callback's address in a tab of its own, until the shell has heard it twice. */
async function visitCallback(shell, address) {
  const page = await shell.context().newPage();
  await shell.evaluate(() => {
    globalThis.heard = [];
    globalThis.ear = new BroadcastChannel("neutron:connections:v1");
    ear.onmessage = ({ data }) => heard.push(data.type);
  });
  await page.goto(address);
  await expect.poll(() => shell.evaluate(() => heard.length)).toBeGreaterThan(1);
  await page.close();
  await shell.bringToFront();
  expect(await shell.evaluate(() => (ear.close(), heard))).not.toContain(
    "neutron:connection:result",
  );
}

async function expectNowhere(secrets, shell, cli) {
  const audit = JSON.stringify(await cli("audit", "--limit", "200"));
  expect(audit).toContain("connection.");
  const seen = [
    audit,
    JSON.stringify(await cli("connection", "list")),
    await shell.content(),
    await shell.evaluate(() => JSON.stringify([localStorage, sessionStorage])),
  ].join();
  for (const secret of secrets) expect(seen).not.toContain(secret);
}

test("a background connects across a reload, and it alone gets the key", async ({
  installApps,
  shell,
  openrouter,
  cli,
  instance,
}) => {
  await installApps("envoy", "rival");
  let envoy = await backgroundOf(shell, "envoy");
  const request = () => invoke(envoy, "requestConnection", { provider: "openrouter" });
  const acquire = (frame) => invoke(frame, "acquireConnectionCredential", "openrouter");
  const proceed = "Continue to OpenRouter";

  const cutShort = request().catch(() => "reloaded");
  await expect(button(shell, proceed)).toBeEnabled();
  await expect(dialog(shell)).toContainText(OPENROUTER);
  await expectSound(shell);
  await shell.evaluate(() => {
    const { open } = window;
    window.open = () => ((window.open = open), null);
  });
  await button(shell, proceed).click();
  await expect(dialog(shell)).toContainText("Your browser blocked the window");
  const popup = await popupOf(shell, () => answer(shell, proceed));
  expect(await popup.evaluate(() => opener)).toBeNull();

  // Neither a stranger's flow nor a link that names none may use up the owner's.
  const callback = `${instance.shell}/connections/callback.html`;
  await visitCallback(shell, `${callback}?flow=${"f".repeat(43)}&code=planted`);
  const stray = await shell.context().newPage();
  await stray.goto(`${callback}?code=planted`);
  await expect(stray.getByRole("heading")).toHaveText("Nothing to connect");
  await stray.close();

  await shell.reload();
  expect(await cutShort).toBe("reloaded");
  envoy = await backgroundOf(shell, "envoy");
  await finish(popup, "Authorize");
  await expect(shell.getByText("OpenRouter is connected.")).toBeVisible();
  await visitCallback(shell, openrouter.callbacks[0]);
  expect(openrouter.exchanges.map(({ ok }) => ok)).toEqual([true]);

  const [{ key, verifier }] = openrouter.exchanges;
  const { ok: summary } = await request();
  expect(summary).toMatchObject({ appId: "envoy", provider: "openrouter" });
  expect(await invoke(envoy, "listConnections")).toEqual({ ok: [summary] });
  expect(await acquire(envoy)).toEqual({ ok: { provider: "openrouter", credential: key } });

  const rival = await backgroundOf(shell, "rival");
  expect(await invoke(rival, "listConnections")).toEqual({ ok: [] });
  expect((await acquire(rival)).error.message).toContain("not connected");
  expect((await acquire(await openTile(shell, "Envoy"))).error.code).toBe("INVALID_REQUEST");
  expect((await acquire(await openTile(shell, "Caller"))).error.code).toBe("OWNER_REQUIRED");
  await cli("app", "switch", "envoy", "connections", "openrouter", "off");
  expect((await acquire(envoy)).error.code).toBe("disabled");
  await cli("app", "switch", "envoy", "connections", "openrouter", "on");
  await expectNowhere([key, verifier], shell, cli);

  const removal = invoke(envoy, "disconnectConnection", "openrouter");
  await answer(shell, "Disconnect");
  expect(await removal).toEqual({ ok: summary });
  expect((await acquire(envoy)).error).toEqual({
    name: "Error",
    message: expect.stringContaining("not connected"),
  });

  // With no reload in between, the request itself brings the news.
  const again = request();
  await finish(await popupOf(shell, () => answer(shell, proceed)), "Authorize");
  expect((await again).ok.createdAt).not.toBe(summary.createdAt);
  expect((await acquire(envoy)).ok.credential).toBe(openrouter.exchanges[1].key);
});

test("an owner signs in, pastes secrets and disconnects in Settings", async ({
  installApps,
  shell,
  openrouter,
  cli,
  instance,
}) => {
  await installApps("envoy");
  await openSettings(shell, "Connections");
  const rowOf = (provider) => shell.getByRole("listitem", { name: `${provider} for Envoy` });
  const [models, mail] = [rowOf("OpenRouter"), rowOf("Resend")];
  const signIn = () => popupOf(shell, () => button(models, "Sign in").click());

  for (const [choice, reason] of [
    ["Deny", "<b>access_denied</b>"],
    ["Authorize too late", "answered 403"],
  ]) {
    const popup = await signIn();
    await expect(models).toContainText("Finish signing in");
    await button(popup, choice).click();
    await expect(popup.getByRole("status")).toContainText(reason);
    await expect(models.getByRole("alert")).toContainText(reason);
    expect(await popup.content()).not.toContain("sk-or-");
    expect(await shell.content()).not.toContain("sk-or-");
    if (choice === "Deny") await expectSound(popup);
    await popup.close();
  }
  await finish(await signIn(), "Authorize, and drop the query");
  await expect(models.getByRole("heading", { level: 3 })).toHaveText("OpenRouter Connected");
  expect(openrouter.exchanges.map(({ ok }) => ok)).toEqual([false, true]);

  const signingKey = randomBytes(24);
  const [key, secret] = ["re_pasted_0123456789", `whsec_${signingKey.toString("base64")}`];
  async function store(label, text) {
    await dialog(shell).getByLabel(label, { exact: true }).clear();
    await shell.keyboard.insertText(text);
    await button(dialog(shell), "Store").click();
  }
  await button(mail, "Paste a key").click();
  for (const [text, cause] of [
    [`${key}\n${secret}`, "one word"],
    ["12345678", "starts with re_"],
    [key.repeat(300), "too long"],
  ]) {
    await store("Key", text);
    await expect(dialog(shell)).toContainText(cause);
    await expect(dialog(shell)).not.toContainText(key);
  }
  await expectSound(shell);
  await store("Key", `\uFEFF ${key}\r\n`);
  await expect(mail.getByRole("heading", { level: 3 })).toHaveText("Resend Needs a signing secret");
  await button(mail, "Paste the secret").click();
  await store("Signing secret", key);
  await expect(dialog(shell)).toContainText("whsec_");
  await store("Signing secret", secret);
  await expect(dialog(shell)).toBeHidden();
  await expect(mail.getByRole("heading", { level: 3 })).toHaveText("Resend Stored, untried");
  await expectSound(shell);
  await expectNowhere([key, secret, ...openrouter.exchanges.map((it) => it.key)], shell, cli);

  // The URL on the page takes an event that is signed with what was pasted, until the disconnect.
  const hook = await mail.getByRole("group", { name: "Webhook URL" }).locator("code").innerText();
  expect(hook).toBe(`${instance.shell}/hooks/envoy/events`);
  function deliver(id) {
    const time = String(Math.floor(Date.now() / 1000));
    const tag = createHmac("sha256", signingKey).update(`${id}.${time}.{}`).digest("base64");
    const headers = { "svix-id": id, "svix-timestamp": time, "svix-signature": `v1,${tag}` };
    const request = { method: "POST", headers, body: "{}" };
    return shell.evaluate(async ([url, init]) => (await fetch(url, init)).status, [hook, request]);
  }
  expect(await deliver("first")).toBe(202);
  await button(mail, "Disconnect").click();
  await answer(shell, "Disconnect");
  await expect(mail.getByRole("heading", { level: 3 })).toHaveText("Resend Not connected");
  await expect(models.getByRole("heading", { level: 3 })).toHaveText("OpenRouter Connected");
  expect(await deliver("second")).toBe(401);
});
