// An outside server, from its URL to an agent's write that a person approves.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";

import { answer, button, dialog, expect, openSettings, openTile, test } from "./fixtures.ts";
import { expectSound, overflows, PHONE } from "./harness/inspect.ts";
import { loseReplies, NO_ANSWER } from "./harness/network.ts";
import { run } from "./harness/oauth-clients.ts";
import { shoot, tab } from "./harness/screens.ts";
import { ISSUER, serveShop, SHOP } from "./harness/shop.ts";

test.use({ reducedMotion: "reduce", routedOrigin: ISSUER });

const item = (within, name) => within.getByRole("listitem", { name, exact: true });
const route = (tool, body) => ({ method: "POST", path: `/api/connectors/shop/${tool}`, body });

async function claudeCode({ scratch, mcpUrl, token }, calls) {
  const server = { type: "http", url: mcpUrl, headers: { Authorization: `Bearer ${token}` } };
  const words = ["-p", "Go.", "--permission-mode", "default", "--allowedTools", "mcp__neutron"];
  const config = ["--mcp-config", JSON.stringify({ mcpServers: { neutron: server } })];
  const home = mkdtempSync(join(scratch, "home-"));
  const named = calls.map(([tool, input]) => [`mcp__neutron__${tool}`, input]);
  return (await run(["node_modules/.bin/claude", ...words, ...config], { home, calls: named }))
    .results;
}

test("an owner signs in to a server and reviews it, and Claude Code reads, is refused, and asks", async ({
  shell,
  cli,
  mcp,
  instance,
}) => {
  test.setTimeout(240_000);
  const shop = await serveShop(instance, shell.context());
  const tile = await openTile(shell, "Connectors");
  await expect(tile.getByText("No servers yet")).toBeVisible();
  await shoot(tile, "Connectors-empty");

  await test.step("the URL goes to the shell, and the sign-in to the kernel", async () => {
    await button(tile, "Add a server").click();
    await dialog(shell).getByLabel("Name").fill("Shop");
    await dialog(shell).getByLabel("URL").fill("http://localhost:3000/mcp");
    await button(dialog(shell), "Add").click();
    await expect(dialog(shell).getByRole("alert")).toContainText("no public host name");
    await dialog(shell).getByLabel("URL").fill(SHOP);
    await expect(dialog(shell)).toContainText("goes only to https://shop.example");
    await expectSound(shell);
    await shoot(shell.mainFrame(), "Connectors-add");
    await answer(shell, "Add");
    await expect(tile.getByText("The server wants a key or a sign-in")).toBeVisible();
    await button(tile, "Key or sign-in").click();
    await expect(button(dialog(shell), "Sign in")).toBeVisible();
    await shoot(shell.mainFrame(), "Connectors-sign-in");
    const opened = shell.context().waitForEvent("page");
    await button(dialog(shell), "Sign in").click();
    await button(await opened, "Allow").click();
    await expect(dialog(shell)).toBeHidden();
  });

  await test.step("its words are shown as text, with a suggested rule each", async () => {
    await expect(item(tile, "shop_refund")).toContainText("Pays <b>a customer</b> back.");
    await expect(tile.getByLabel("Rule for shop_refund")).toHaveValue("ask");
    await expect(tile.getByLabel("Rule for shop_balance")).toHaveValue("allow");
    await shoot(tile, "Connectors-review");
    await button(tile, "Accept these 2 rules").click();
    await expect(dialog(shell)).toContainText(/only read.*balance.*Ask a person first.*refund/);
    await answer(shell, "Approve");
    await expect(button(item(tile, "shop_refund"), "Change the rule")).toBeVisible();
  });

  const [found, read, refused, asked] = await claudeCode(instance, [
    ["api_describe", { query: "shop balance" }],
    ["api_request", route("balance", {})],
    ["api_request", route("refund", { amount: 250 })],
    ["approval_request", { ...route("refund", { amount: 250 }), note: "It arrived broken" }],
  ]);
  expect(found.text).toContain("POST /api/connectors/shop/balance");
  expect(JSON.parse(read.text)).toEqual({
    server: "shop",
    text: "1200 cents, for the holder of [key]",
  });
  expect(refused).toMatchObject({
    failed: true,
    text: expect.stringContaining("approval_request"),
  });
  expect(shop.refunds).toEqual([]);

  await test.step("the server sees an approved call once, though the browser's reply is lost", async () => {
    await shell.goto(JSON.parse(asked.text).link);
    await expect(dialog(shell)).toContainText(/https:\/\/shop\.example.*250/s);
    await expect(button(shell, "Approve")).toBeEnabled();
    await shoot(shell.mainFrame(), "Connectors-request");
    const mend = await loseReplies(shell);
    await button(shell, "Approve").click();
    await expect(dialog(shell).getByRole("status")).toContainText("Done");
    await mend();
    await expect(dialog(shell)).not.toContainText(NO_ANSWER);
    await answer(shell, "Close");
    expect(shop.refunds).toEqual([250]);
  });

  await test.step("and once, though its own reply is lost", async () => {
    shop.losesReplies = true;
    const request = { name: "approval_request", arguments: route("refund", { amount: 300 }) };
    const { id, link } = (await mcp.callTool(request)).structuredContent;
    await shell.goto(link);
    await answer(shell, "Approve");
    const inbox = () => mcp.callTool({ name: "approvals_inbox", arguments: { id } });
    await expect.poll(async () => (await inbox()).structuredContent.state).toBe("unknown");
    await expect(dialog(shell)).toContainText("Outcome unknown");
    await shoot(shell.mainFrame(), "Connectors-unknown");
    await answer(shell, "Close");
    shop.losesReplies = false;
    await tab(tile, "Latest calls");
    await expect(tile.getByRole("row")).toHaveText([
      /Tool/,
      /refund.*No clear answer/,
      /refund.*amount: 250.*Done/,
      /balance.*dev.*Done/,
    ]);
    await shoot(tile, "Connectors-calls");
    await tab(tile, "Tools");
  });

  const refund = (amount) =>
    mcp.callTool({ name: "api_request", arguments: route("refund", { amount }) });
  await test.step("a rule lets small refunds through, until the tool changes", async () => {
    await button(item(tile, "shop_refund"), "Change the rule").click();
    await dialog(shell).getByLabel("Only when").fill("amout > 100");
    await button(dialog(shell), "Save").click();
    await expect(dialog(shell).getByRole("alert")).toContainText("no argument amout");
    await dialog(shell).getByLabel("Only when").fill("amount > 100");
    await expectSound(shell);
    await shoot(shell.mainFrame(), "Connectors-rule");
    await answer(shell, "Save");
    await expect(item(tile, "shop_refund")).toContainText("Ask when amount > 100; otherwise allow");
    expect([(await refund(5)).isError, (await refund(101)).isError]).toEqual([undefined, true]);

    shop.tools[1].description = "Pays <b>anyone</b> back.";
    await button(tile, "Check again").click();
    await expect(item(tile, "shop_refund").getByRole("insertion")).toHaveText("anyone");
    expect((await refund(6)).isError).toBe(true);
    await shell.setViewportSize(PHONE);
    await expect.poll(() => overflows(tile)).toEqual([]);
    await item(tile, "shop_refund").scrollIntoViewIfNeeded();
    await shoot(tile, "Connectors-changed-phone");
    await button(tile, "Accept this rule").click();
    await answer(shell, "Approve");
    await expect(item(tile, "shop_refund").locator("strong")).toHaveText("Ask");
    expect(shop.refunds).toEqual([250, 300, 5]);
  });

  const seen = JSON.stringify([await cli("audit"), await cli("connector", "list", "shop")]);
  expect(shop.keys.size).toBeGreaterThan(3);
  expect([...shop.keys].filter((key) => seen.includes(key))).toEqual([]);
  await button(tile, "Remove").click();
  await answer(shell, "Approve");
  await expect(tile.getByText("No servers yet")).toBeVisible();
  await cli("rule", "set", "shop_refund", "allow");
  await shop.stop();
});

test("an owner sets a rule on a bundled tool in Settings, and lifts it", async ({ shell, mcp }) => {
  await openSettings(shell, "Rules");
  await expect(shell.getByText("No rules yet")).toBeVisible();
  await button(shell, "New rule").click();
  await dialog(shell).getByLabel("App").selectOption("Notes");
  await dialog(shell).getByLabel("Tool").selectOption("notes_search");
  await dialog(shell).getByLabel("Rule").selectOption("Off");
  await answer(shell, "Save");
  await expect(item(shell, "notes_search")).toContainText("Notes · Off");
  await expectSound(shell);
  await shoot(shell.mainFrame(), "Rules");
  const search = () => mcp.callTool({ name: "notes_search", arguments: {} });
  expect((await search()).content[0].text).toContain("switched notes_search off");

  await button(item(shell, "notes_search"), "Change").click();
  await expect(dialog(shell).getByLabel("Rule")).toHaveValue("off");
  await dialog(shell).getByLabel("Rule").selectOption("Allow");
  await answer(shell, "Save");
  await expect(shell.getByText("No rules yet")).toBeVisible();
  expect((await search()).isError).toBeFalsy();
});
