// People and roles: what an owner does in Settings, and what a member's and a reviewer's shell then is.
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import {
  answer,
  button,
  call,
  clickInNewFrame,
  dialog,
  expect,
  frameIn,
  iframes,
  onClick,
  openSettings,
  openTile,
  pair,
  test as base,
} from "./fixtures.ts";
import { expectSound, overflows, PHONE } from "./harness/inspect.ts";
import { root, startInstance } from "./harness/instance.ts";
import { scriptedModel } from "./harness/model.ts";
import { OPENROUTER, OpenRouter } from "./harness/openrouter.ts";
import { serveOutside } from "./harness/outside.ts";
import { install } from "./harness/packages.ts";
import { outcome, row, screen, seedCampaign, shoot, submit, tab } from "./harness/screens.ts";

const candid = await readFile(join(root, "candid/kernel.did"), "utf8");
const OWNERS_METHODS = candid.split("// The rest is for owners.")[1].match(/(?<=^ {2})\w+(?= :)/gm);

// These tests rename the first owner, and leave notes, keys and requests behind.
const test = base.extend({
  instance: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern.
    async ({}, use) => {
      const { instance, stop } = await startInstance();
      await install(instance, "caller");
      await use(instance);
      await stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],

  /** A browser that is not paired yet. It fails the test if it calls what is for owners. */
  async guest({ newContext }, use) {
    const context = await newContext();
    const methods = new Set();
    context.on("request", (request) => {
      // In CBOR, a byte for its length comes before a short text.
      const sent = request.postDataBuffer()?.toString("latin1") ?? "";
      const [, header, text] = /method_name([`-w])(.{0,23})/s.exec(sent) ?? [];
      if (header) methods.add(text.slice(0, header.charCodeAt(0) - 0x60));
    });
    await use(await context.newPage());
    expect([methods.has("pulse"), OWNERS_METHODS.includes("status")]).toEqual([true, true]);
    expect(OWNERS_METHODS.filter((method) => methods.has(method))).toEqual([]);
  },
});
test.use({ reducedMotion: "reduce", routedOrigin: OPENROUTER });

const tool = (cli, name, args = {}) => cli("call", name, JSON.stringify(args), "--yes");
const item = (within, name) => within.getByRole("listitem", { name, exact: true });
const copyable = (page, name) =>
  dialog(page).getByRole("group", { name }).getByRole("code").textContent();
const pages = (page) => page.getByRole("navigation", { name: "Settings" }).getByRole("link");

async function invite(cli, name, role, apps) {
  return (await cli("people", "invite", name, "--role", role, "--apps", apps)).link;
}

async function inspect(page, name) {
  await shoot(page.mainFrame(), name);
  await expectSound(page);
  const size = page.viewportSize();
  await page.setViewportSize(PHONE);
  await shoot(page.mainFrame(), `${name}-phone`);
  await page.setViewportSize(size);
}

test("an owner gives their name, invites someone, and sees what ends before removing them", async ({
  shell,
  guest,
  cli,
}) => {
  await shell.getByRole("link", { name: "give your name" }).click();
  await expect(item(shell, "Owner")).toContainText("Terminal key");
  await shoot(shell.mainFrame(), "People-unnamed");
  await button(shell, "Give your name").click();
  await dialog(shell).getByLabel("Name").fill(" Olive ");
  await answer(shell, "Save");
  await expect(button(shell, "Change Olive")).toBeVisible();
  await expect(button(shell, "Remove Olive")).toBeHidden();

  await button(shell, "Invite someone").click();
  await dialog(shell).getByLabel("Name").fill("olive");
  await dialog(shell).getByLabel("Notes").check();
  await button(shell, "Invite").click();
  await expect(dialog(shell).getByRole("alert")).toContainText("already named");
  await dialog(shell).getByLabel("Name").fill("Zoë <b>");
  await inspect(shell, "People-invite");
  await button(shell, "Invite").click();
  const lost = await copyable(shell, "Link");
  await answer(shell, "Close");
  const zoe = item(shell, "Zoë <b>");
  await expect(zoe).toContainText(/Member.*Not signed in.*Notes/);
  await button(zoe, "Make a new link").click();
  const link = await copyable(shell, "Link");
  await shoot(shell.mainFrame(), "People-link");
  await answer(shell, "Close");

  await test.step("her link outlives being opened by the owner, and replaces the first", async () => {
    await shell.goto(link);
    await expect(shell.getByText("That link is for someone else")).toContainText("Olive");
    await guest.goto(lost);
    await expect(guest.getByText("already been used")).toBeVisible();
    await shoot(guest.mainFrame(), "Door");
    await openSettings(shell, "Access & Security");
    await pair(guest, link);
    await expect(item(zoe, "Chrome on Linux")).toBeVisible();
  });

  await test.step("she sees only what is hers, and mints no more than she has", async () => {
    await button(guest, "Account").click();
    await expect(guest.getByRole("menu")).toContainText("Zoë <b> Member");
    await shoot(guest.mainFrame(), "Account");
    await guest.getByRole("menuitem", { name: "My devices and tokens" }).click();
    await button(guest, "Rename Chrome on Linux").click();
    await dialog(guest).getByLabel("Name").fill("Laptop");
    await answer(guest, "Save");
    await expect(guest.getByText("No tokens yet")).toBeVisible();
    await expect(guest.getByRole("main")).not.toContainText("Olive");

    await button(guest, "Mint token").click();
    await dialog(guest).getByLabel("Name").fill("reader");
    await dialog(guest).getByLabel("All the apps").uncheck();
    await expect(dialog(guest).locator(".checkbox > label")).toHaveText([
      "read",
      "write",
      "scripts",
      /^All/,
      "Notes",
    ]);
    await dialog(guest).getByLabel("Notes", { exact: true }).check();
    await dialog(guest).getByLabel("Only these tools").fill("notes_get,  notes_s* ");
    await shoot(guest.mainFrame(), "Mint-member");
    await button(guest, "Mint").click();
    const [bearer, url] = [await copyable(guest, "Token"), await copyable(guest, "MCP URL")];
    await answer(guest, "Done");
    const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json" };
    const send = async (init) =>
      (await fetch(url.replace("/mcp", "/api/notes"), { headers, ...init })).status;
    expect([await send(), await send({ method: "POST", body: '{"title":"No"}' })]).toEqual([
      200, 403,
    ]);
    await inspect(guest, "People-member");
  });

  await expect(item(shell, "reader")).toContainText(/Belongs to Zoë <b>.*notes_get, notes_s\*/);
  await inspect(shell, "People");
  await button(shell, "Remove Zoë <b>").click();
  await expect(dialog(shell).getByRole("listitem")).toHaveText(["Laptop", "reader"]);
  await shoot(shell.mainFrame(), "People-remove");
  await answer(shell, "Remove");
  await expect(guest.getByText("This browser's access has ended")).toBeVisible();
  expect((await cli("token", "list")).map(({ name }) => name)).toEqual(["dev"]);
});

test("a member works in her apps, is told what takes an owner, and her shell follows a change", async ({
  shell,
  guest,
  cli,
  instance,
}) => {
  test.setTimeout(240_000);
  const { model, stop } = await scriptedModel(guest.context());
  await seedCampaign(cli, "spring", 2);
  await pair(guest, await invite(cli, "Mia", "member", "agent,caller,notes,revenue"));
  await button(guest, "Launcher").click();
  await expect(button(dialog(guest), "Notes")).toBeVisible();
  await expect(button(dialog(guest), "Work board")).toBeHidden();
  await guest.keyboard.press("Escape");
  const notes = await openTile(guest, "Notes");

  await test.step("an owner reserves the key, and she reads what it encrypts", async () => {
    await clickInNewFrame(button(notes, "New encrypted note"));
    await expect(notes.getByText("It takes an owner to write the first")).toBeVisible();
    const owners = await openTile(shell, "Notes");
    await clickInNewFrame(button(owners, "New encrypted note"));
    await answer(shell, "Reserve");
    await owners.getByLabel("Title", { exact: true }).fill("Safe code");
    await expect(notes.getByRole("button", { name: "Safe code" })).toBeVisible();
  });

  await test.step("she takes back her own delete, and sees nobody else's changes", async () => {
    await tool(cli, "notes_create", { title: "Bread" });
    await notes.getByRole("button", { name: "Bread" }).click();
    await button(notes, "Delete").click();
    await expect(guest.getByText("Deleted the note “Bread”.")).toBeVisible();
    await button(guest, "Undo").click();
    await expect(notes.getByRole("button", { name: "Bread" })).toBeVisible();
    await button(guest, "Activity").click();
    await expect(dialog(guest).getByRole("listitem")).toHaveText([
      /^Undo.*Mia \(you\)/,
      /^Deleted.*Mia \(you\) · Notes/,
    ]);
    await answer(guest, "Close");
    await button(shell, "Activity").click();
    await shell.getByLabel("Who").selectOption("Mia");
    await expect(dialog(shell).getByRole("listitem")).toHaveCount(2);
    await answer(shell, "Close");
  });

  await test.step("an app gets no lasting grant from her, no install, and no app that is not hers", async () => {
    const caller = await openTile(guest, "Caller");
    const search = call(caller, "app:notes:backend", "notes_search");
    await expect(button(guest, "Allow for this session")).toBeVisible();
    await expect(button(guest, "Always allow")).toBeHidden();
    await answer(guest, "Allow once");
    expect((await search).ok.matches).toHaveLength(2);
    const other = await call(caller, "app:work:backend", "work.projects.list");
    expect(other.error.message).toContain("Unknown endpoint");
    const offer = await onClick(caller, () =>
      sdk.offerAppInstall({ kind: "package_url", url: "http://127.0.0.1/a.neutron" }),
    );
    expect(offer.error.message).toBe("It takes an owner to install an app. Ask one.");
    await button(guest, "Close Caller").click();
  });

  await test.step("her approval of a letter goes to a reviewer, and her rejection stands", async () => {
    await guest.getByRole("button", { name: "Outreach that waits" }).click();
    const tray = await frameIn(iframes(guest, "Outreach that waits"));
    await expect(button(tray, "Letters to review 2")).toBeVisible();
    await button(guest, "Close Outreach that waits").click();
    const review = await openTile(guest, "Review");
    await review.getByRole("button", { name: "Approve" }).click();
    await review.getByRole("button", { name: "Reject" }).click();
    await expect(outcome(review).getByRole("status")).toHaveText(
      /Gone to a reviewer: 1.*Rejected: 1/,
    );
    await shoot(review, "Member-asked");
    await expect(button(guest, "Approvals")).toBeVisible();
    await expect(button(shell, "Approvals, 1 waiting")).toBeVisible();
    expect((await tool(cli, "crm.sends.pending", { campaign: "spring" })).sends).toHaveLength(1);
    await button(guest, "Close Review").click();
    await button(guest, "Approvals").click();
    await dialog(guest).getByRole("link", { name: "Send" }).click();
    await expect(dialog(guest)).toContainText("until a reviewer or an owner has approved it");
    await button(guest, "Withdraw it").click();
    await expect(dialog(guest)).toContainText("Reason: Withdrawn");
    await answer(guest, "Close");
    await guest.keyboard.press("Escape");
  });

  await test.step("she is told of an answer until she has read it, in a later tab too", async () => {
    const review = await openTile(guest, "Review");
    await review.getByRole("button", { name: "Approve" }).click();
    await expect(outcome(review).getByRole("status")).toContainText("Gone to a reviewer");
    await button(guest, "Close Review").click();
    const told = guest.getByRole("status").filter({ hasText: "Your request" });
    await expect(told).toBeHidden();
    const [{ id }] = (await cli("approvals")).filter(({ state }) => state === "pending");
    await cli("approvals", "reject", String(id), "--reason", "Not this week");
    await expect(told).toContainText("Rejected");
    await shoot(guest.mainFrame(), "Member-answered");
    const later = await guest.context().newPage();
    await later.goto(guest.url());
    await expect(later.getByRole("link", { name: "Your request" })).toBeVisible();
    await later.close();
    await told.getByRole("link").click();
    await expect(dialog(guest)).toContainText("Reason: Not this week");
    await answer(guest, "Close");
    await expect(told).toBeHidden();
  });

  await test.step("the agent works under a token of hers, and with a key of hers", async () => {
    await openSettings(shell, "Connections");
    await button(item(shell, "OpenRouter for Agent"), "Paste a key").click();
    await dialog(shell).getByLabel("Key", { exact: true }).fill("sk-or-v1-0123456789abcdef");
    await answer(shell, "Store");
    const openrouter = new OpenRouter();
    await guest.context().route(`${OPENROUTER}/auth?*`, openrouter.answerBrowser);
    const stopOpenRouter = await serveOutside(instance, openrouter.answerKernel);
    const chat = await openTile(guest, "Agent");
    await button(chat, "Connect OpenRouter").click();
    const opened = guest.context().waitForEvent("page");
    await answer(guest, "Continue to OpenRouter");
    await button(await opened, "Authorize").click({ noWaitAfter: true });
    await button(chat, "Turn on Agent Mode").click();
    await answer(guest, "Turn on Agent Mode");
    const [letter] = (await tool(cli, "crm.sends.pending", { campaign: "spring" })).sends;
    model.script = [
      ["notes_create", { title: "From the chat" }],
      ["approval_request", { tool: "crm.sends.approve", arguments: { id: letter.id } }],
      (result) => `It is ${JSON.parse(result).state}.`,
    ];
    await chat.getByLabel("Message").fill("Note it, and send the letter");
    await button(chat, "Send").click();
    await expect(chat.getByRole("log")).toContainText("It is pending.");
    await expect(notes.getByRole("button", { name: "From the chat" })).toBeVisible();
    expect((await cli("token", "list")).at(-1).person.name).toBe("Mia");
    expect(model.requests[0].authorization).toBe(`Bearer ${openrouter.exchanges[0].key}`);
    await stopOpenRouter();
    stop();
  });

  await test.step("an app that is taken from her closes, and leaves nothing in her browser", async () => {
    const inNotes = async (work) =>
      (await frameIn(iframes(guest, "Notes background"))).evaluate(work);
    await inNotes(() => localStorage.setItem("secret", "kept"));
    await openSettings(shell, "Access & Security");
    await button(shell, "Change Mia").click();
    await dialog(shell).getByLabel("Notes").uncheck();
    await dialog(shell).getByLabel("Work board").check();
    await answer(shell, "Save");
    await expect.poll(() => notes.isDetached()).toBe(true);
    await openTile(guest, "Work board");
    await cli("people", "change", "Mia", "--apps", "notes");
    expect(await inNotes(() => localStorage.getItem("secret"))).toBeNull();

    await button(guest, "Settings").click();
    await expect(pages(guest).filter({ hasText: "Access" })).toBeVisible();
    await expect(pages(guest).filter({ hasText: "Cycles" })).toBeHidden();
    await button(guest, "Mint token").click();
    await cli("people", "change", "Mia", "--role", "reviewer");
    await expect(dialog(guest).getByLabel("wire")).toBeVisible();
  });
});

test("an owner who is made a member loses the owners' pages and the other apps at once", async ({
  page,
  cli,
}) => {
  await pair(page, (await cli("people", "invite", "Omar", "--role", "owner")).link);
  const board = await openTile(page, "Work board");
  await openSettings(page, "Audit");
  await expect(page.getByRole("list", { name: "Audit rows" })).toBeVisible();
  await cli("people", "change", "Omar", "--role", "member", "--apps", "notes");
  await expect(page.getByText("The Audit page is for owners")).toBeVisible();
  await expect.poll(() => board.isDetached()).toBe(true);
});

test("on a phone, a reviewer follows a link and approves a letter, and can do no more", async ({
  shell,
  guest,
  cli,
  mcp,
  instance,
}) => {
  await seedCampaign(cli, "autumn", 1);
  const [{ id }] = (await tool(cli, "crm.sends.pending", { campaign: "autumn" })).sends;
  const request = { tool: "crm.sends.approve", arguments: { id } };
  const { link } = (await mcp.callTool({ name: "approval_request", arguments: request }))
    .structuredContent;

  // She is sent the request before she has opened her invitation, which opens in another tab.
  await guest.goto(link);
  await expect(guest.getByText("Pair this browser")).toBeVisible();
  const phone = await guest.context().newPage();
  await guest.close();
  await phone.setViewportSize(PHONE);
  await phone.goto(await invite(cli, "Rae", "reviewer", "revenue"));
  await expect(button(phone, "Approve")).toBeEnabled();
  expect(await overflows(phone)).toEqual([]);
  await shoot(phone.mainFrame(), "Reviewer-request");
  await answer(phone, "Approve");
  await expect
    .poll(async () => (await tool(cli, "crm.inbox.draft_get", { id })).status)
    .toBe("approved");

  await test.step("she cannot install an app or open another", async () => {
    await phone.goto(`${instance.shell}/#settings/apps`);
    await expect(phone.getByText("The Apps page is for owners")).toBeVisible();
    await expect(phone.getByLabel("Package file")).toBeHidden();
    await shoot(phone.mainFrame(), "Reviewer-settings");
    await button(phone, "Workspace 1").click();
    await button(phone, "Launcher").click();
    await phone.getByLabel("Search apps").fill("notes");
    await expect(phone.getByText("An owner chooses the apps")).toBeVisible();
    await phone.keyboard.press("Escape");
  });

  await test.step("waiving review waits for an owner", async () => {
    const policy = async () =>
      (await tool(cli, "crm.campaigns.get", { id: "autumn" })).setup.review_policy;
    const tile = await openTile(phone, "Revenue Engine");
    await tile.getByLabel("Campaign", { exact: true }).selectOption("autumn");
    await screen(tile, "Campaigns");
    await tab(tile, "Setup");
    await button(row(tile, "Every letter"), "Change").click();
    await submit(tile, { Policy: "Letters leave unread" });
    await expect(outcome(tile).getByRole("status")).toContainText("This takes an owner");
    await shoot(tile, "Reviewer-waiver");
    expect(await policy()).toBe("every_letter");
    const waiting = (await cli("approvals")).filter(({ state }) => state === "pending");
    expect(waiting).toMatchObject([{ tool: "crm.campaigns.setup_put", needs_owner: true }]);
  });

  await test.step("the audit log names her", async () => {
    await openSettings(shell, "Audit");
    await shell.getByLabel("Actor").fill("rae");
    const rows = shell.getByRole("list", { name: "Audit rows" }).getByRole("listitem");
    await expect(
      rows.filter({ hasText: /approval\.approve \d+ crm\.sends\.approve.*Rae/ }),
    ).toHaveCount(1);
    await expect(rows.filter({ hasText: /approval\.request.*Rae\s+revenue/ })).toHaveCount(1);
    await expect(rows.filter({ hasNotText: "Rae" })).toHaveCount(0);
    await rows.first().locator("summary").click();
    await inspect(shell, "Audit-reviewer");
  });
});
