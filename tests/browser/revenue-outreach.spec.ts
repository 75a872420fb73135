// A day of outreach from one's own mailbox. The test makes the mail relay's calls itself.
import { answer, button, expect, openTile, test } from "./fixtures.ts";
import {
  fill,
  outcome,
  reinstall,
  row,
  screen,
  shoot,
  submit,
  submitAndApprove,
  tab,
} from "./harness/screens.ts";
import { workbook } from "./revenue-workbook.ts";

const SENDER = "sales@own.test";
const HEADER = ["Email", "First Name", "Country", "City", "Staff", "Secret"];
const BOOK = workbook({
  Old: [["Email"], ["old@gone.test"]],
  Leads: [
    HEADER,
    ["ann@alder.test", "Ann", "Ireland", "Dún Laoghaire", 12, "x"],
    ["bo@birch.test", "Bo", "Ireland", "Cork", 40, "y"],
    ["cai@cedar.test", "Cai", "Ireland", "Sligo", 7, "z"],
  ],
});
const NEXT_YEAR = new Date().getFullYear() + 1;
const HOUR = 3_600_000;
/** Where it is about noon, so that the day outlasts the test. Never UTC, which hides a lost offset. */
const EAST = 12 - new Date().getUTCHours() || 1;
const ZONE = `Etc/GMT${EAST > 0 ? "-" : "+"}${Math.abs(EAST)}`;

test.use({ reducedMotion: "reduce", timezoneId: ZONE });
test.afterEach(({ cli }) => reinstall(cli, "revenue"));

test("from a workbook to results, through a mailbox", async ({ shell, cli }) => {
  test.setTimeout(600_000);
  // Midnight UTC would reset the count of today's letters.
  const untilMidnight = 86_400_000 - (Date.now() % 86_400_000);
  if (untilMidnight < 300_000) await shell.waitForTimeout(untilMidnight);
  const call = (tool, args = {}) => cli("call", tool, JSON.stringify(args), "--yes");
  const id = "week";
  const { number } = await call("crm.campaigns.create", { name: id });
  const ann = number * 10_000_000 + 1;
  await call("crm.fleet.mailbox_connect", { address: SENDER, display_name: "Sales" });
  await call("crm.campaigns.setup_put", { id, postal_address: "1 Road", identity_pool: [SENDER] });
  const tile = await openTile(shell, "Revenue Engine");
  const top = tile.getByRole("dialog").last();
  const press = (name, within = tile) => button(within, name).click();
  // A person's dialog is centred, and so moves as each of its reads lands.
  const settled = async () => {
    await expect(button(top, "Edit details")).toBeVisible();
    await expect(top.getByText("Reading…")).toHaveCount(0);
  };
  const pick = (within, name, buffer) =>
    within.locator("input[type=file]").setInputFiles({ name, mimeType: "", buffer });
  async function look(name) {
    await shoot(tile, name);
    if (!process.env.NEUTRON_SHOTS) return;
    const size = shell.viewportSize();
    await shell.setViewportSize({ width: 390, height: 844 });
    await shoot(tile, `${name}-phone`);
    await shell.setViewportSize(size);
  }
  await tile.getByLabel("Campaign", { exact: true }).selectOption(id);

  await test.step("A workbook's sheet, its fields, and an update", async () => {
    await screen(tile, "People");
    await pick(tile, "leads.xlsx", BOOK);
    await top.getByLabel("Sheet").selectOption("Leads");
    await expect(top).toContainText("3 of 3 rows");
    await top.getByRole("checkbox", { name: "Secret" }).uncheck();
    await expect(top).toContainText("Not imported: Secret.");
    await look("Workbook");
    await press("Import them");
    await expect(outcome(tile)).toContainText("Imported 3");

    await pick(tile, "newer.csv", Buffer.from("Email,City\nbo@birch.test,Galway"));
    await expect(row(top, "already in the campaign")).toBeVisible();
    await top.getByRole("checkbox", { name: "Update people" }).check();
    await expect(row(top, "bo@birch.test")).toContainText(/City.*Cork.*Galway/);
    await look("Differences");
    await press("Import them");
    await expect(outcome(tile)).toContainText("Updated: 1.");
    expect((await call("crm.people.list")).people.map((it) => it.fields)).toEqual([
      { city: "Dún Laoghaire", staff: "12" },
      { city: "Galway", staff: "40" },
      { city: "Sligo", staff: "7" },
    ]);

    await tab(tile, "Do not contact");
    await press("Add to the list");
    await pick(top, "list.xlsx", workbook({ A: [["a@gone.test"]], B: [["b@gone.test"]] }));
    await top.getByLabel("Sheet").selectOption("B");
    await expect(top.getByRole("definition")).toHaveText("b@gone.test");
    await press("Suppress", top);
    await expect(row(tile, "@gone.test")).toContainText(["b@gone.test"]);
    await tab(tile, "Everyone");
  });

  await test.step("A person is corrected, and has notes", async () => {
    await row(tile, "ann@alder").click();
    await settled();
    await press("Edit details");
    await call("crm.people.update", { id: ann, first_name: "Anne" });
    await top.getByLabel("Company").fill("Alder");
    await top.getByLabel("Time zone").fill("Mars");
    await top.getByLabel("Value of city").fill("Bray");
    await press("Remove staff");
    await press("Add a field");
    await top.getByLabel("Name of field 2").fill("Deal size");
    await top.getByLabel("Value of Deal size").fill("9");
    await press("Save");
    await expect(top.getByRole("alert")).toContainText("time zone like");
    await look("Edit-person");
    await top.getByLabel("Time zone").fill("America/Chicago");
    await press("Save");
    await expect(top).toContainText(/Anne.*Alder.*America\/Chicago.*Bray.*Deal size/s);
    const fields = { city: "Bray", deal_size: "9", timezone: "America/Chicago" };
    expect((await call("crm.people.get", { id: ann })).fields).toEqual(fields);

    await press("Add a note");
    await submit(tile, { Note: "Met at the fare" });
    await press("Edit the note");
    await submit(tile, { Note: "Met at the fair" });
    await expect(top.getByRole("article")).toContainText(["Met at the fair"]);
    await look("Person");
    await press("Edit the note");
    await press("Delete");
    await expect(tile.getByText("Met at the fair")).toHaveCount(0);
    await press("Close", top);
  });

  await test.step("Two wordings, and the lead's own hours", async () => {
    await screen(tile, "Campaigns");
    await tab(tile, "Results");
    await expect(tile.getByText("No results yet")).toBeVisible();
    await look("Results-empty");
    await tab(tile, "Sequence");
    await tile.getByLabel("Subject").fill("In {{city}}");
    await tile.getByLabel("Text").fill("Hi {{first_name}}");
    await press("Try a second wording");
    await tile
      .getByRole("region", { name: "Wording B" })
      .getByLabel("Subject")
      .fill("Near {{city}}");
    await expect(tile.getByRole("article")).toContainText(["In Bray", "Near Bray"]);
    await look("Wordings");
    await press("Save the sequence");
    await expect(outcome(tile)).toContainText("saved");
    await tab(tile, "Setup");
    await press("Change", row(tile, "Hours"));
    await submit(tile, { "Keep these hours in each lead's own time zone": true });
    await expect(row(tile, "Hours")).toContainText(`each lead's own time zone, or else ${ZONE}`);
    await call("crm.campaigns.setup_put", { id, timezone: "UTC", clear: ["send_window"] });
    await call("crm.people.verify", { campaign: id });
    await call("crm.campaigns.activate", { id });
    await call("crm.campaigns.enrol", { id });
  });

  await test.step("Letters leave from the mailbox, or by hand", async () => {
    await screen(tile, "Fleet");
    await press("Edit", row(tile, "0 of 10 today, rising to 30"));
    await submitAndApprove(tile, {
      "Letters a day, at most": "8",
      "Seconds between letters, at least": "0",
    });
    await screen(tile, "Today");
    await tile.getByRole("button", { name: "3 Letters to review" }).click();
    await expect(tile.getByText("Otherwise each leaves from its sender's mailbox")).toBeVisible();
    for (const key of "aaa") await shell.keyboard.press(key);
    await answer(shell, "Approve");
    await expect(outcome(tile)).toContainText("Approved: 3");

    const { rewound_at_ms } = await call("crm.relay.orders");
    const sync = (more) => call("crm.relay.sync", { address: SENDER, ...more });
    const { letter } = await sync({ take: { ticket: "1", rewound_at_ms } });
    const sent = { ticket: "1", outcome: { sent: letter.message_id } };
    await sync({ attempts: [sent], take: { ticket: "2", rewound_at_ms } });
    await sync({ attempts: [{ ticket: "2", outcome: { in_doubt: "the line was cut" } }] });
    await screen(tile, "Today");
    await tile.getByRole("button", { name: "1 Letters of unknown fate" }).click();
    await expect(row(tile, "bo@birch")).toContainText("Look under Sent");
    await expect(row(tile, "cai@cedar")).toContainText("Its mailbox sends it.");
    await look("Outbox-mailbox");
    for (const name of ["Send by hand instead", "Let its mailbox send it"]) {
      await press(name);
      await answer(shell, "Approve");
    }
    await expect(row(tile, "cai@cedar")).toContainText("Its mailbox sends it.");
  });

  await test.step("A thread is closed and snoozed, and leads to a referral", async () => {
    const reply = { channel: "email", direction: "inbound", body_text: "What does it cost?" };
    await call("crm.people.touch", { id: ann, ...reply });
    const soon = new Date(Date.now() + HOUR).toISOString();
    await call("crm.people.snooze", { id: ann + 1, until: soon, reason: "Ring back" });
    const later = { person_id: ann + 2, subject: "This evening", body_text: "Hi", send_at: soon };
    await call("crm.inbox.draft_send", { id: (await call("crm.inbox.draft_create", later)).id });
    await screen(tile, "Today");
    const replies = tile.getByRole("button", { name: "1 Replies to answer" });
    await expect(replies).toBeVisible();
    await expect(row(tile, "This evening")).toContainText("Cai");
    await look("Today");
    await press("Done", row(tile, "Ring back"));
    await expect(row(tile, "Ring back")).toBeHidden();
    await replies.click();
    const entry = tile.getByRole("button", { name: /^Anne/ });
    await entry.click();
    await press("Close the thread");
    await expect(entry).toBeHidden();
    await press("Reopen the thread");
    await expect(entry).toBeVisible();
    await press("Snooze");
    await submit(tile, { Until: `${NEXT_YEAR}-06-15`, Why: "After the audit" });
    await expect(entry).toBeHidden();
    const { snooze } = await call("crm.people.get", { id: ann });
    expect(snooze.until_ms).toBe(Date.parse(`${NEXT_YEAR}-06-15T00:00Z`) - EAST * HOUR);

    await press("Answer");
    const form = await fill(tile, { Text: "Nine euros.", "Send at": "2020-01-01T10:00" });
    await expect(form.getByRole("alert")).toContainText("still to come");
    await submit(tile, { "Send at": `${NEXT_YEAR}-06-15T14:30` });
    const draft = tile.getByRole("article", { name: "Letter to ann@alder.test" });
    await expect(draft).toContainText(/Send at.*Jun 15.*2:30/);
    await look("Thread-snoozed");
    await press("Edit");
    await submit(tile, { "Send at": "" });
    await expect(draft).not.toContainText("Send at");
    await press("End the snooze");
    await expect(entry).toBeVisible();

    await press("Add a referral");
    await submit(tile, { Address: "dee@alder.test", "First name": "Dee" });
    await expect(top).toContainText(/dee@alder.test.*Alder.*Referred by.*Anne/s);
    await settled();
    await press("Close", top);
  });

  await test.step("Results, and the mailbox's state", async () => {
    await screen(tile, "Campaigns");
    await tab(tile, "Results");
    for (const name of ["Letter 1", SENDER]) {
      await expect(row(tile, name).getByRole("gridcell")).toHaveText(["1", "1 (100%)", "0"]);
    }
    await expect(tile.getByText("It is too early to tell")).toBeVisible();
    await look("Results");

    await screen(tile, "Fleet");
    const mailbox = row(tile.getByRole("region", { name: "Mailboxes" }), SENDER);
    await call("crm.relay.heard", { mailboxes: [{ address: SENDER, problem: "wrong password" }] });
    await expect(mailbox).toContainText(/wrong password.*Failing.*2 of 8 today.*Heard/);
    await look("Fleet-mailbox");
    await press("Pause", mailbox);
    await press("Resume", mailbox);
    await answer(shell, "Approve");
    await expect(button(mailbox, "Pause")).toBeEnabled();
    await press("Edit", mailbox);
    await press("Disconnect");
    await answer(shell, "Approve");
    await expect(mailbox).toContainText("Not connected");
  });
});
