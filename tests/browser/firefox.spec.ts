// The shell in the system's Firefox. Playwright drives only its own build, so Puppeteer drives this one.
import puppeteer from "puppeteer-core";

import { expect, test } from "./fixtures.ts";
import { onPath } from "./harness/chromium.ts";

/** All but loopback goes to a proxy where nothing listens, and no name is looked up. */
const OFFLINE = {
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.http_port": 1,
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.ssl_port": 1,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.dns.forceResolve": "127.0.0.1",
  // As people have it. Puppeteer would put every frame in one process.
  "fission.webContentIsolationStrategy": 1,
};

const see = (within, selector) => within.locator(selector).wait();
/** By keyboard, which needs no frame to have been painted. */
async function press(page, within, selector) {
  await (await within.locator(selector).waitHandle()).focus();
  await page.keyboard.press("Enter");
}

test("in Firefox a person pairs, uses a tile and approves a request", async ({ cli, mcp }) => {
  const use = async (name, args) =>
    (await mcp.callTool({ name, arguments: args })).structuredContent;
  const executablePath = onPath("firefox-esr", "FIREFOX");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    extraPrefsFirefox: OFFLINE,
    timeout: 90_000,
  });
  try {
    const page = await browser.newPage();
    await page.goto((await cli("pair")).link);
    await page.locator("button ::-p-text(Launcher)").click();
    await page.locator("dialog button ::-p-text(Notes)").click();
    const notes = await page.waitForFrame((frame) => frame.url().includes("/app/notes/index.html"));

    await press(page, notes, '[aria-label="New note"]');
    await (await notes.locator('[placeholder="Title"]').waitHandle()).type("From Firefox");
    const found = async () => (await use("notes_search", { query: "From Firefox" })).matches;
    await expect.poll(found).toMatchObject([{ title: "From Firefox" }]);

    const before = await cli("call", "vault_sent");
    const request = { tool: "vault_send", arguments: { to: "Ada" } };
    await page.goto((await use("approval_request", request)).link);
    await page
      .locator("dialog button:not([disabled], [aria-disabled=true])::-p-text(Approve)")
      .click();
    await see(page, "dialog ::-p-text(sent to Ada)");
    expect(await cli("call", "vault_sent")).toBe(before + 1);
    await cli("call", "notes_delete", JSON.stringify({ id: (await found())[0].id }));
  } finally {
    await browser.close();
  }
  const [{ devices }] = await cli("people", "list");
  const { principal } = devices.find(({ label }) => label === "Firefox on Linux");
  await cli("people", "remove", "Owner", "--device", principal);
});
