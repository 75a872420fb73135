// The shell on a replica whose nodes lag, and whose connections drop.
import {
  answer,
  button,
  clickInNewFrame,
  dialog,
  expect,
  openTile,
  pair,
  test as base,
} from "./fixtures.ts";
import { startInstance } from "./harness/instance.ts";

/** A tenth of the real one's, unless `NEUTRON_ROUND_MS` says otherwise. */
const ROUND_MS = process.env.NEUTRON_ROUND_MS ?? "100";

for (const nodes of ["13", "34"]) {
  const test = base.extend({
    instance: [
      // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
      async ({}, use) => {
        const { instance, stop } = await startInstance(
          "--like-mainnet",
          nodes,
          "--round-ms",
          ROUND_MS,
        );
        await use(instance);
        await stop();
      },
      { scope: "worker", timeout: 900_000 },
    ],
  });

  test(`on ${nodes} nodes a person pairs, writes and approves, and the first screen needs no update`, async ({
    page,
    cli,
    mcp,
  }) => {
    const use = async (name, args) =>
      (await mcp.callTool({ name, arguments: args })).structuredContent;
    await pair(page, (await cli("pair")).link);
    const notes = await openTile(page, "Notes");
    const entries = notes.getByRole("navigation").getByRole("listitem");
    await clickInNewFrame(button(notes, "New note"));
    await notes.getByLabel("Title", { exact: true }).fill("By a person");
    await notes.getByLabel("Title", { exact: true }).press("Control+s");
    await expect(notes.getByText("Saved just now")).toBeVisible();
    await use("notes_create", { title: "By an agent" });
    await expect(entries.first()).toContainText("By an agent");

    const [{ id: note }] = (await use("notes_search", { query: "By a person" })).matches;
    await cli("rule", "set", "notes_delete", "ask");
    const { id } = await use("approval_request", { tool: "notes_delete", arguments: { id: note } });
    await button(page, "Approvals, 1 waiting").click();
    await dialog(page).getByRole("link").first().click();
    await button(dialog(page), "Approve").click();
    await expect(button(dialog(page), "Approve")).toBeHidden();
    await answer(page, "Close");
    await expect(entries.filter({ hasText: "By a person" })).toHaveCount(0);
    expect(await use("approvals_inbox", { id })).toMatchObject({ state: "done" });

    const updates = [];
    page.on("request", (request) => request.url().endsWith("/call") && updates.push(request.url()));
    await page.reload();
    await expect(button(page, "Launcher")).toBeVisible();
    await expect(
      page.frameLocator('iframe[title="Notes"]').getByText("By an agent").first(),
    ).toBeVisible();
    expect(updates).toEqual([]);
  });
}
