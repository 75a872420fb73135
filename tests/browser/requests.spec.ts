// Working through requests: the list, batches, several steps, and what came of each.
import { answer, button, dialog, expect, test } from "./fixtures.ts";
import { reinstall, seedCampaign, shoot } from "./harness/screens.ts";

const PHONE = { width: 360, height: 740 };
const use = async (mcp, name, args) =>
  (await mcp.callTool({ name, arguments: args })).structuredContent;
const ask = (mcp, tool, args, more = {}) =>
  use(mcp, "approval_request", { tool, arguments: args, ...more });

/** Nothing that a person can see is an API's name, or is wider than the window. */
async function expectPlain(shell, picture) {
  expect(await dialog(shell).innerText()).not.toMatch(/crm\.|[a-z]_[a-z]|agent may/);
  const overflows = (it) => it.scrollWidth > it.clientWidth;
  expect(await dialog(shell).locator(".ask-body, .dialog-body").evaluate(overflows)).toBe(false);
  await shoot(shell.mainFrame(), picture);
}

/** Gives the first letter's id. The others follow it. */
async function seedLetters(cli, campaign, count) {
  await seedCampaign(cli, campaign, count);
  return (await cli("call", "crm.sends.list", JSON.stringify({ campaign }))).sends[0].id;
}

test.afterEach(({ cli }) => reinstall(cli, "revenue"));

test("requests are worked through in the list's order, by keyboard, on a phone", async ({
  shell,
  mcp,
  cli,
}) => {
  const first = await seedLetters(cli, "queue", 12);
  const long = `${"A line of the letter.\n".repeat(20)}The last line.`;
  await cli("call", "crm.inbox.draft_update", JSON.stringify({ id: first + 1, body_text: long }));
  const ids = [];
  for (let n = 0; n < 12; n++)
    ids.push((await ask(mcp, "crm.sends.approve", { id: first + n })).id);
  await shell.setViewportSize(PHONE);
  await button(shell, "Approvals, 12 waiting").click();
  const rows = dialog(shell).getByRole("link", { name: "Cannot be recalled" });
  await expect(rows).toContainText(ids.map((_, n) => `P${n} <p${n}@queue-leads.example>: Hello`));
  await expectPlain(shell, "Requests-list");

  await rows.nth(1).click();
  await expect(dialog(shell).getByText("The last line.")).toHaveCount(1);
  await expect(dialog(shell)).toContainText("Waits for review");
  const [name, count] = await Promise.all(
    [".ask-band strong", ".ask-waiting"].map((it) => shell.locator(it).boundingBox()),
  );
  expect(name.width).toBeGreaterThan(50);
  expect(name.x + name.width).toBeLessThanOrEqual(count.x);
  await expectPlain(shell, "Requests-letter");

  async function press(label) {
    await expect(button(shell, label)).toBeEnabled();
    await expect(button(shell, label)).toBeFocused();
    await shell.keyboard.press("Enter");
  }
  await press("Later");
  await expect(rows.nth(1)).toBeFocused();
  await shell.keyboard.press("Enter");
  await shell.getByLabel("Reason, if you reject").fill("Too long");
  await shell.keyboard.press("Enter");
  await press("Next request");
  expect(await use(mcp, "approvals_inbox", { id: ids[1] })).toMatchObject({
    state: "rejected",
    reason: "Too long",
  });

  await expect(dialog(shell)).toContainText("p2@queue-leads.example");
  await answer(shell, "Approve");
  const notice = dialog(shell).getByRole("status");
  await expect(notice).toContainText(/Needs attention.*not sent: send it by hand.*by you/);
  await expect(notice).toHaveAttribute("data-tone", "warning");
  await expectPlain(shell, "Requests-by-hand");
  const again = { tool: "crm.sends.approve", arguments: { id: first + 2 } };
  const refusal = await mcp.callTool({ name: "approval_request", arguments: again });
  expect(refusal.content[0].text).toContain("approved already");

  await cli("call", "crm.suppressions.add", '{"value": "p3@queue-leads.example"}');
  await press("Next request");
  await answer(shell, "Approve");
  await expect(dialog(shell).getByRole("alert")).toContainText(/is held.*do-not-contact list/);
  await expectPlain(shell, "Requests-held");
});

test("a batch is approved in part, and steps that depend on others are shown in turn", async ({
  shell,
  mcp,
  cli,
}) => {
  const first = await seedLetters(cli, "batch", 5);
  const call = (tool, args) => cli("call", `crm.${tool}`, JSON.stringify(args));
  const letters = (await call("sends.list", { campaign: "batch" })).sends;
  const ids = letters.slice(0, 4).map(({ id, revision }) => ({ id, revision }));
  const batch = await ask(mcp, "crm.sends.approve_many", { ids });
  await call("inbox.draft_update", { id: first + 1, body_text: "Pay me" });

  await shell.goto(batch.link);
  await dialog(shell).getByRole("checkbox", { name: "p2@" }).uncheck();
  await shell.getByLabel("Why you left some out").fill("Not P2");
  await shell.keyboard.press("Enter");
  await expectPlain(shell, "Requests-batch");
  await answer(shell, "Approve 3 of 4");
  await expect(dialog(shell).getByRole("status")).toContainText(
    /2 letters are approved.*Left out by choice: 1.*p1@batch-leads.example has changed.*Not P2/,
  );
  await expectPlain(shell, "Requests-batch-done");
  const statuses = async () =>
    (await call("sends.list", { campaign: "batch" })).sends.map(({ status }) => status);
  expect(await statuses()).toEqual(["approved", "queued", "queued", "approved", "queued"]);

  const claim = await call("claims.create", { claim: "It is fast.", proof_source: "A test" });
  await call("inbox.draft_update", { id: first + 4, claim_ids: [claim.id] });
  const then = [
    { tool: "crm.campaigns.activate", arguments: { id: "batch" } },
    { method: "POST", path: `/api/admin/crm/sends/${first + 4}/approve` },
  ];
  const until = { id: claim.id, review_by: "2999-01-01" };
  const steps = await ask(mcp, "crm.claims.approve", until, { then, note: "All three, please" });
  await shell.goto(steps.link);
  await expect(dialog(shell)).toContainText(
    /1\. Approve a claim.*2999-01-01.*2\. Activate.*3\. Send a letter.*cannot be shown yet/,
  );
  await expectPlain(shell, "Requests-steps");
  await answer(shell, "Approve");
  await expect(dialog(shell)).toContainText(/Needs another look.*may now cite it.*batch is active/);
  await expectPlain(shell, "Requests-continued");
  expect((await statuses())[4]).toBe("queued");

  await answer(shell, "See what remains");
  await expect(dialog(shell)).toContainText(/what remains of.*Hi P4/s);
  await answer(shell, "Approve");
  // The dialog moves on while the call still runs.
  await expect(dialog(shell).getByRole("status")).toContainText("send it by hand");
  expect((await statuses())[4]).toBe("approved");
  const { state, continued_as } = await use(mcp, "approvals_inbox", { id: steps.id });
  const rest = await use(mcp, "approvals_inbox", { id: continued_as });
  expect([state, rest.state, rest.result.id]).toEqual(["continued", "done", first + 4]);
});
