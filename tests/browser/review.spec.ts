// A reviewer's decisions stand, whatever the hour, and every reply is shown.
import { answer, button, dialog, expect, openSettings, openTile, test } from "./fixtures.ts";
import { serveResend } from "./harness/outside.ts";
import { outcome, row, screen, seedCampaign, shoot, submit, tab } from "./harness/screens.ts";

test.use({ reducedMotion: "reduce" });

/** A time zone in which `moment` lies in this hour. These names count westwards. */
function zoneAt(hour, moment = new Date()) {
  const west = ((moment.getUTCHours() - hour + 36) % 24) - 12;
  return `Etc/GMT${west < 0 ? "" : "+"}${west}`;
}

test("letters reviewed in the evening leave in the morning, with no second review", async ({
  shell,
  cli,
  instance,
}) => {
  test.setTimeout(300_000);
  const { mails, stopResend } = await serveResend(instance);
  await seedCampaign(cli, "evening", 3, "test");
  const setHours = (timezone, start) => {
    const setup = { id: "evening", timezone, send_window: { start, end: "17:00" } };
    return cli("call", "crm.campaigns.setup_put", JSON.stringify(setup));
  };
  await setHours(zoneAt(20), "08:00");
  await openSettings(shell, "Connections");
  const connection = shell.getByRole("listitem", { name: "Resend for Revenue Engine" });
  await button(connection, "Paste a key").click();
  await dialog(shell).getByLabel("Key", { exact: true }).fill("re_pasted_0123456789");
  await answer(shell, "Store");

  const tile = await openTile(shell, "Review");
  await tile.getByLabel("Campaign", { exact: true }).selectOption("evening");
  await expect(tile.getByText(/outside the hours.*You can approve it now/)).toBeVisible();
  await shoot(tile, "Evening");
  await tile.getByRole("article").click();
  for (const key of "aa") await shell.keyboard.press(key);
  await tab(tile, "Held");
  await tab(tile, "To review");
  await expect(button(tile, "Finish with 2 of 3")).toBeVisible();
  await expect(tile.getByRole("article")).toContainText("Hi P2");
  await tile.getByRole("article").click();
  await shell.keyboard.press("a");
  await answer(shell, "Approve");
  await expect(outcome(tile)).toContainText("Approved: 3.");
  await tab(tile, "To send");
  await expect(row(tile, "outside the hours")).toHaveCount(3);
  await shoot(tile, "Delayed");
  expect(mails).toEqual([]);

  // The instance runs on the wall clock, so the campaign moves to where its hours are about to begin.
  const opening = new Date(Date.now() + 60_000);
  await setHours(zoneAt(8, opening), `08:${opening.toISOString().slice(14, 16)}`);
  await expect(tile.getByText("Nothing waits to leave")).toBeVisible({ timeout: 180_000 });
  expect(mails.map(({ to }) => to[0].slice(0, 2))).toEqual(["p0", "p1", "p2"]);
  await stopResend();
  await cli("connection", "remove", "revenue", "resend");
});

test("on a phone: second thoughts about a letter and a sequence, and mail from a stranger", async ({
  shell,
  cli,
}) => {
  const first = await seedCampaign(cli, "phone", 2);
  const call = (tool, args) => cli("call", `crm.${tool}`, JSON.stringify(args), "--yes");
  const [letter, other] = (await call("sends.pending", { campaign: "phone" })).sends;
  await call("sends.reject", { id: letter.id });
  await call("suppressions.add", { value: other.to });
  await call("inbox.receive", { from: "boss@else.example", body_text: "What does it cost?" });
  await shell.setViewportSize({ width: 390, height: 800 });
  const tile = await openTile(shell, "Revenue Engine");
  await tile.getByLabel("Campaign", { exact: true }).selectOption("phone");

  await screen(tile, "Review");
  await tab(tile, "Held");
  await expect(row(tile, other.to).getByRole("button").last()).toBeInViewport({ ratio: 1 });
  await shoot(tile, "Phone-held");
  await tab(tile, "To send");
  await shoot(tile, "Phone-rejected");
  await button(tile, "Bring it back").click();
  await expect(outcome(tile)).toContainText("back under To review");
  await call("sends.approve", { id: letter.id });

  await screen(tile, "Campaigns");
  await tab(tile, "Sequence");
  await tile.getByLabel("Text").fill("Hello {{first_name}}");
  await button(tile, "Save the sequence").click();
  await expect(tile.getByRole("dialog")).toContainText("Approvals that no longer stand: 1");
  await shoot(tile, "Phone-effects");
  await submit(tile);
  expect((await call("inbox.draft_get", { id: letter.id })).status).toBe("queued");

  await screen(tile, "Inbox");
  await expect(tile.getByText("boss@else.example")).toBeVisible();
  await shoot(tile, "Phone-unmatched");
  await button(tile, "Say whose it is").click();
  await submit(tile, { "The address that you wrote to": letter.to });
  expect((await call("people.get", { id: first })).state).toBe("REPLIED");
});
