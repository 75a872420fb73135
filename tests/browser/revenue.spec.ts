// The Revenue Engine, as a person who never opens a terminal uses it.
import { readFile } from "node:fs/promises";

import {
  answer,
  button,
  dialog,
  expect,
  frameIn,
  iframes,
  openSettings,
  openTile,
  test,
} from "./fixtures.ts";
import { serveResend } from "./harness/outside.ts";
import {
  fill,
  outcome,
  reinstall,
  row,
  screen,
  seedCampaign,
  shoot,
  submit,
  submitAndApprove,
  tab,
} from "./harness/screens.ts";

const MARKUP = `<img src="https://evil.example/x" onerror="document.title='hit'">`;
const SCREENS = "Today Campaigns People Review Inbox Deals Claims Fleet Costs".split(" ");
/** As a Danish Excel saves it. */
const LEADS = [
  "\uFEFFE-mail;First Name;Company;Country;Notes",
  "ann@alder.test;Ann;Alder Øl;Ireland;",
  `bo@birch.test;"${MARKUP.replaceAll('"', '""')}";Birch;IE;`,
  "cai@cedar.test;Cai;Cedar;Germany;",
  "dee@dogwood.test;Dee;=1+1;IE;",
  "no address;Eve;Elm;IE;",
  "ANN@alder.test;Ann;Alder;IE;",
].join("\r\n");

test.use({ reducedMotion: "reduce" });

async function drop(tile, name, content) {
  const dataTransfer = await tile.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(bytes), (it) => it.charCodeAt(0))], name));
      // A drag that a script makes has no effects and no file system entry, where a real one has both.
      Object.defineProperty(transfer, "effectAllowed", { value: "all" });
      DataTransferItem.prototype.webkitGetAsEntry = () => ({ isFile: true });
      return transfer;
    },
    [name, Buffer.from(content).toString("base64")],
  );
  for (const type of ["dragenter", "dragover", "drop"]) {
    await tile.locator(".drop-zone").dispatchEvent(type, { dataTransfer });
  }
}

async function saved(shell, press) {
  const [download] = await Promise.all([shell.waitForEvent("download"), press.click()]);
  return readFile(await download.path(), "utf8");
}

test("all fifteen journeys, by clicking, from an empty instance", async ({
  shell,
  cli,
  instance,
}) => {
  test.setTimeout(480_000);
  await reinstall(cli, "revenue");
  const { mails, stopResend } = await serveResend(instance);
  await shell.reload();

  await test.step("1. Connect a provider", async () => {
    await openSettings(shell, "Connections");
    await button(
      shell.getByRole("listitem", { name: "Resend for Revenue Engine" }),
      "Paste a key",
    ).click();
    await dialog(shell).getByLabel("Key", { exact: true }).fill("re_pasted_0123456789");
    await answer(shell, "Store");
  });
  const tile = await openTile(shell, "Revenue Engine");
  const press = (name, within = tile) => button(within, name).click();
  async function pressAndApprove(name, within = tile) {
    await press(name, within);
    await answer(shell, "Approve");
  }
  async function tour(state) {
    for (const name of SCREENS) {
      await screen(tile, name);
      await shoot(tile, `${name}-${state}`);
      await expect(tile.getByRole("alert")).toHaveCount(0);
    }
  }
  await tour("empty");

  await test.step("2 and 3. Domains, mailboxes and an identity", async () => {
    await screen(tile, "Fleet");
    await expect(tile.getByRole("region", { name: "Provider" })).toContainText(
      "Approved letters leave through",
    );
    await press("Add a domain");
    const form = await fill(tile, { Domain: "not a domain", Fleet: "main" });
    await expect(form.getByRole("alert")).toBeVisible();
    await expect(form.getByLabel("Fleet")).toHaveValue("main");
    await submit(tile, { Domain: "mail.firm.test" });
    await press("Record a mailbox");
    await submit(tile, { Address: "sales@mail.firm.test", "Warm-up": "Warm: send up to the cap" });
    await press("New identity");
    await submitAndApprove(tile, {
      Address: "sales@mail.firm.test",
      "Sender's name": "Firm Sales",
    });
    await expect(tile.getByRole("region", { name: "Mailboxes" })).toContainText("1 of 1 warm");
  });

  await test.step("4. Claims", async () => {
    await screen(tile, "Claims");
    await press("New claim");
    await submit(tile, { Claim: "A count takes one evening.", Proof: "Pilot report" });
    await press("Approve");
    await submitAndApprove(tile);
    await expect(row(tile, "one evening")).toContainText("Approved");
  });

  await test.step("5. A campaign and its budget", async () => {
    await screen(tile, "Campaigns");
    await press("New campaign");
    await submit(tile, { Name: "Spring" });
    await expect(button(tile, "Activate")).toBeDisabled();
    await shoot(tile, "Checklist");
    await press("Add the address");
    await submit(tile, { "Postal address": "1 Quay Street, Cork" });
    await press("Choose senders");
    await submitAndApprove(tile, { "sales@mail.firm.test": true });
    await tab(tile, "Setup");
    await press("Change", row(tile, "Monthly budget"));
    await submit(tile, { Amount: "1.200,50" });
    await expect(row(tile, "Monthly budget")).toContainText("€1,200.50");
  });

  await test.step("6 and 7. Import and verify", async () => {
    await screen(tile, "People");
    await drop(tile, "leads.csv", LEADS);
    const preview = tile.getByRole("dialog");
    await expect(preview).toContainText("4 of 6 rows would be imported");
    await expect(preview.getByLabel("Email")).toHaveValue("E-mail");
    await expect(row(preview, "Line 7")).toContainText("repeats the address on line 2");
    await shoot(tile, "Import");
    expect((await cli("call", "crm.people.list")).people).toEqual([]);
    await press("Import them");
    await expect(row(tile, "bo@birch")).toContainText(MARKUP);
    await press("Verify addresses");
    await expect(row(tile, "Probable")).toHaveCount(4);
    await tile.getByLabel("Search people").fill("øl");
    await expect(row(tile, "Probable")).toHaveCount(1);
    expect(await saved(shell, button(tile, "Export"))).toContain("'=1+1");
  });

  await test.step("8 and 9. The sequence; activate and enrol", async () => {
    await screen(tile, "Campaigns");
    await press("Write it");
    await tile.getByLabel("Subject").fill("Stock counts at {{company}}");
    await tile.getByLabel("Text").fill("Hi {{frist_name}}");
    await expect(tile.getByRole("alert")).toContainText("is no field");
    await tile
      .getByLabel("Text")
      .fill("Hi {{first_name}},\n\nA count takes one evening. Shall we talk?");
    await tile.getByRole("checkbox", { name: "A count takes one evening." }).check();
    await expect(tile.getByRole("article")).toContainText(
      /Stock counts at Alder Øl.*Hi Ann.*Quay Street/s,
    );
    await shoot(tile, "Sequence");
    await press("Save the sequence");
    await expect(outcome(tile)).toContainText("saved");
    await tab(tile, "Overview");
    await pressAndApprove("Activate");
    await press("Enrol everyone");
    await expect(outcome(tile)).toContainText("Enrolled: 4");
    await expect(button(shell, "Outreach that waits, 3")).toBeVisible();
  });

  await test.step("10. Review, and send by hand and through the provider", async () => {
    await screen(tile, "Review");
    await tab(tile, "Held");
    await expect(row(tile, "cai@cedar")).toContainText("needs prior consent");
    await shoot(tile, "Held");
    await press("Record consent");
    await submit(tile, { Evidence: "Our form, 3 March" });
    await tab(tile, "To review");
    await expect(button(tile, "Finish with 0 of 4")).toBeVisible();
    await shell.keyboard.press("e");
    await tile.getByRole("dialog").getByLabel("Subject").fill("For Ann");
    await shell.keyboard.press("Escape");
    await button(tile, "Keep writing").click();
    await submit(tile);
    await expect(tile.getByRole("article")).toContainText("For Ann");
    await tile.getByRole("checkbox", { name: "I will send these by hand" }).check();
    await shell.keyboard.press("a");
    await expect(tile.getByRole("article")).toContainText(MARKUP);
    await shoot(tile, "Queue");
    await pressAndApprove("Finish with 1 of 4");
    await tab(tile, "To send");
    expect(await saved(shell, button(tile, "Download"))).toMatch(/Subject: For Ann/);
    await shoot(tile, "Outbox");
    await pressAndApprove("Mark sent");
    await expect(tile.getByText("Nothing waits to leave")).toBeVisible();

    await tab(tile, "To review");
    await expect(button(tile, "Finish with 0 of 3")).toBeVisible();
    for (const key of "aar") await shell.keyboard.press(key);
    await answer(shell, "Approve");
    await expect(outcome(tile)).toContainText("Approved: 2. Rejected: 1.");
    await expect.poll(() => mails.length, { timeout: 90_000 }).toBe(2);
    expect(JSON.stringify(mails.map(({ to }) => to))).toMatch(/bo@birch.*cai@cedar/);
  });

  await test.step("11 and 12. Replies: correct, answer, suppress", async () => {
    await screen(tile, "Inbox");
    for (const [address, text] of [
      ["ann@alder.test", `Well, that depends. ${MARKUP}`],
      ["cai@cedar.test", "What does it cost?"],
    ]) {
      await press("Paste a reply");
      await submit(tile, { "Their address": address, "What they wrote": text });
    }
    const thread = tile.getByRole("region", { name: "Thread" });
    await tile.getByRole("button", { name: /^Cai/ }).click();
    await press("Suppress");
    await submit(tile);
    await expect(thread).toContainText("Suppressed");
    await tile.getByRole("button", { name: /^Ann/ }).click();
    await expect(thread).toContainText(MARKUP);
    await press("Correct");
    await submit(tile, { Reading: "Interested" });
    await expect(outcome(tile)).toContainText("now at Qualified");
    await press("Answer");
    await submit(tile, { Text: "Does Tuesday suit?" });
    await shoot(tile, "Thread");
    await pressAndApprove("Approve and send");
    await expect(thread.getByText("You wrote")).toHaveCount(2, { timeout: 90_000 });
    expect(mails[2]).toMatchObject({
      subject: "Re: For Ann",
      text: expect.stringContaining("Tuesday"),
    });
  });

  await test.step("13, 14 and 15. A deal, the figures, health and costs", async () => {
    await screen(tile, "Deals");
    await press("Advance");
    await submit(tile, { To: "Proposal", Value: "4,800" });
    await expect(row(tile, "Alder")).toContainText(/Proposal.*€4,800.00/);
    await screen(tile, "Costs");
    await press("Record a cost");
    await submit(tile, { Vendor: "Mailboxes", Amount: "45", For: "Spring" });
    await expect(row(tile, "Campaign spring")).toContainText("€45.00 of €1,200.50");
    await screen(tile, "Campaigns");
    for (const name of [
      /Found: 4.*Contacted: 3, Replied: 2, Qualified: 1, Won: 0/,
      /^\w+ \d+: [12]/,
      /Spent: €45.00/,
    ]) {
      await expect(tile.getByRole("img", { name })).toBeVisible();
    }
    await screen(tile, "Fleet");
    await press("Pause", tile.getByRole("region", { name: "Domains" }));
    await expect(tile.getByText("mail.firm.test is paused")).toBeVisible();
  });
  await tour("full");
  await expect(tile.locator("img")).toHaveCount(0);
  await stopResend();
  await cli("connection", "remove", "revenue", "resend");
});

test("twenty letters take twenty keys and one dialog, and a changed one is not approved", async ({
  shell,
  cli,
  mcp,
}) => {
  await seedCampaign(cli, "keys", 21);
  const pending = () => cli("call", "crm.sends.pending", '{"campaign": "keys"}');
  const [first] = (await pending()).sends;
  await shell.getByRole("button", { name: /^Outreach that waits, / }).click();
  const tray = await frameIn(iframes(shell, "Outreach that waits"));
  await tray.getByRole("button", { name: "Letters to review" }).click();
  const tile = await frameIn(iframes(shell, "Revenue Engine"));
  await tile.getByLabel("Campaign", { exact: true }).selectOption("keys");
  await expect(tile.getByRole("article")).toContainText("Hi P0");
  await tile.getByRole("article").click();

  const edit = {
    method: "PATCH",
    path: `/api/admin/crm/inbox/drafts/${first.id}`,
    body: { body_text: "Pay me" },
  };
  await mcp.callTool({ name: "admin_request", arguments: edit });
  await expect(tile.getByText("This letter changed after it was shown")).toBeVisible();
  await shell.keyboard.press("a");
  await expect(tile.getByRole("article")).toContainText("Hi P0");
  await expect(button(tile, "Finish with 0 of 21")).toBeVisible();
  await button(tile, "Show the new version").click();
  await expect(tile.getByRole("article")).toContainText("Pay me");
  await shell.keyboard.press("r");

  for (let key = 0; key < 20; key++) await shell.keyboard.press("a");
  await expect(dialog(shell)).toContainText("Hi P20");
  await answer(shell, "Approve");
  await expect(outcome(tile)).toContainText("Approved: 20. Rejected: 1.");
  expect((await pending()).queued).toBe(0);
});

test("a file imports as Excel saves it, whatever its size, or says how to save it", async ({
  shell,
  cli,
}) => {
  await cli("call", "crm.campaigns.create", '{"name": "files"}');
  const tile = await openTile(shell, "People");
  await tile.getByLabel("Campaign", { exact: true }).selectOption("files");
  const preview = tile.getByRole("dialog");
  const pick = (buffer) =>
    tile
      .locator("input[type=file]")
      .setInputFiles({ name: "leads.csv", mimeType: "text/csv", buffer });
  const text = "Email\tCompany\r\nann@alder.example\tØl\r\n";
  for (const [bytes, expected] of [
    [Buffer.from(text, "latin1"), /not UTF-8.*CSV UTF-8/],
    [Buffer.from("PK\x03\x04\x14\x00\x06\x00"), /damaged workbook.*CSV UTF-8/],
    [Buffer.from('Email\n"ann@alder.example\n'), /Line 2 opens a quote/],
    [Buffer.from(`\uFEFF${text}`, "utf16le"), /1 of 1 rows.*Øl/s],
  ]) {
    await pick(bytes);
    await expect(preview).toContainText(expected);
    await button(preview, "Cancel").click();
  }

  const rows = Array.from({ length: 1100 }, (_, n) => `p${n}@wide.example,${"x".repeat(450)}`);
  await pick(Buffer.from(["Email,Keywords", ...rows, "nobody,x"].join("\n")));
  await expect(preview).toContainText("1,100 of 1,101 rows");
  await expect(row(preview, "Line 1102")).toBeVisible();
  await button(preview, "Import them").click();
  await expect(outcome(tile)).toContainText("Imported 1,100");
  await button(tile, "Next").click();
  await expect(row(tile, "p50@wide")).toBeVisible();
  const lines = (await saved(shell, button(tile, "Export"))).trim().split("\n");
  expect([lines.length, lines.filter((line) => line.includes("@wide")).length]).toEqual([
    1101, 1100,
  ]);
});

test("opt-outs in a lead file and a do-not-contact list are previewed first", async ({
  shell,
  cli,
}) => {
  await cli("call", "crm.campaigns.create", '{"name": "marks"}');
  const tile = await openTile(shell, "People");
  await tile.getByLabel("Campaign", { exact: true }).selectOption("marks");
  const preview = tile.getByRole("dialog");
  await drop(tile, "leads.csv", "Email,Email Opt Out\ngus@marks.example,true");
  await expect(preview).toContainText(
    "To be added to the do-not-contact list, for every campaign: 1",
  );
  await button(preview, "Import them").click();
  await expect(preview).toBeHidden();

  await tab(tile, "Do not contact");
  await expect(row(tile, "gus@marks.example")).toContainText("opted out");
  await button(tile, "Add to the list").click();
  await preview
    .getByLabel("Addresses or domains")
    .fill("Email,Referrer\neva@marks.example,rep@marks.example");
  await expect(button(preview, "Suppress")).toBeDisabled();
  await button(preview, "Email").click();
  await expect(preview).toContainText("Addresses to add: 1");
  await button(preview, "Suppress").click();
  await expect(preview).toBeHidden();
  await expect(row(tile, "eva@marks.example")).toBeVisible();
  await expect(row(tile, "rep@marks.example")).toHaveCount(0);
});

test("what was made can be corrected and removed, and a delete is offered back", async ({
  shell,
  cli,
}) => {
  await reinstall(cli, "revenue");
  await shell.reload();
  const call = (tool, args) => cli("call", tool, JSON.stringify(args), "--yes");
  await call("crm.campaigns.create", { name: "Autumn" });
  await call("crm.claims.create", { claim: "We are quick", proof_source: "The log" });
  await call("crm.costs.record", {
    vendor: "ads",
    cents: 4500,
    currency: "EUR",
    campaign: "autumn",
  });
  await call("crm.identities.create", { address: "sales@firm.example", display_name: "Sales" });
  await call("crm.fleet.mailbox_put", { address: "box@firm.example" });
  const tile = await openTile(shell, "Revenue Engine");
  const form = tile.getByRole("dialog");

  await row(tile, "Autumn").click();
  await tab(tile, "Sequence");
  await expect(tile.getByLabel("We are quick")).toHaveAccessibleDescription(/held until/);
  await tile.getByLabel("Days after enrolment").pressSequentially("5,5");
  await button(tile, "Save the sequence").click();
  await expect(outcome(tile)).toContainText("Correct the days of letter 1.");
  await tab(tile, "Setup");
  await tab(tile, "Sequence");
  await expect(tile.getByLabel("Days after enrolment")).toHaveValue("5,5");
  await shoot(tile, "Sequence-mistyped");
  await button(tile, "Discard").click();
  await submit(tile);
  await tab(tile, "Setup");
  await button(tile, "Archive this campaign").click();
  await button(tile, "Unarchive").click();
  await expect(tile.getByText("Draft", { exact: true })).toBeVisible();
  await button(tile, "Delete this campaign").click();
  await expect(outcome(tile)).toContainText("cost");

  await screen(tile, "Costs");
  await button(tile, "For a campaign").click();
  await submit(tile, { Amount: "40" });
  await expect(row(tile, "Campaign Autumn")).toContainText("Overspent");
  await shoot(tile, "Costs-overspent");
  await button(tile, "For a campaign").click();
  await expect(await fill(tile, { Amount: "400" })).toContainText("Autumn has a budget already");
  await button(form, "Cancel").click();
  await button(form, "Discard it").click();
  const costs = tile.getByRole("grid", { name: "Costs" });
  await button(costs, "Edit").click();
  await button(form, "Cancel").click();
  await row(costs, "€45.00").click();
  await submit(tile, { Amount: "54", For: "No campaign" });
  await button(row(tile, "€54.00"), "Delete").click();
  await expect(row(tile, "€54.00")).toBeHidden();
  await button(shell, "Undo").click();
  await expect(row(tile, "€54.00")).toBeVisible();
  await button(row(tile, "Campaign Autumn"), "Delete").click();
  await expect(row(tile, "Campaign Autumn")).toBeHidden();

  await screen(tile, "Campaigns");
  await tab(tile, "Setup");
  await shoot(tile, "Setup-delete");
  await button(tile, "Delete this campaign").click();
  await expect(tile.getByText("No campaigns yet")).toBeVisible();

  await screen(tile, "Claims");
  await button(tile, "Edit").click();
  await button(form, "Delete").click();
  await expect(tile.getByText("No claims yet")).toBeVisible();

  await screen(tile, "Fleet");
  await expect(row(tile, "box@firm.example")).toBeVisible();
  const domains = tile.getByRole("region", { name: "Domains" });
  await button(domains, "Edit").click();
  for (const Heat of ["8,7", "870", "-3"])
    await expect(await fill(tile, { Heat })).toContainText("Write a whole number from 0 to 100.");
  await submit(tile, { Heat: "87" });
  await expect(row(domains, "87")).toContainText("Active");
  await button(domains, "Edit").click();
  await fill(tile, { "Letters a day": "40" });
  await expect(dialog(shell)).toContainText(/Daily cap/);
  await expect(dialog(shell)).not.toContainText(/Clear|Heat/);
  await answer(shell, "Approve");
  await expect(form).toBeHidden();
  await button(domains, "Edit").click();
  await submit(tile, { Heat: " " });
  await expect(row(domains, "Warming")).not.toContainText("87");
  await button(domains, "Edit").click();
  await button(form, "Delete").click();
  await expect(form).toContainText(/still has/);
  await shoot(tile, "Domain-delete");
  await button(form, "Cancel").click();
  for (const address of ["sales@firm.example", "box@firm.example"]) {
    await row(tile, address).click();
    await button(form, "Delete").click();
    await expect(form).toBeHidden();
  }
  await button(tile, "Edit").click();
  await button(form, "Delete").click();
  await expect(tile.getByText("Add the domain that you will write from.")).toBeVisible();
});

test("a step can cite a claim that lies beyond the first page of them", async ({ shell, cli }) => {
  await reinstall(cli, "revenue");
  await shell.reload();
  const script = `local c = require("_lib").client
    c:tool("crm.campaigns.create", { name = "Autumn" })
    for n = 1, 201 do c:tool("crm.claims.create", { claim = "Fact " .. n, proof_source = "The log" }) end`;
  await cli("call", "run", JSON.stringify({ script }));
  const tile = await openTile(shell, "Revenue Engine");
  await row(tile, "Autumn").click();
  await tab(tile, "Sequence");
  await expect(tile.getByRole("checkbox", { name: /^Fact \d+$/ })).toHaveCount(201);
});
