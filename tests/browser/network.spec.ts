// What every screen does when the network fails, and in a second tab.
import { button, dialog, expect, iframes, openSettings, openTile, test } from "./fixtures.ts";
import { loseReplies, NO_ANSWER } from "./harness/network.ts";
import { fill, reinstall, shoot, tab } from "./harness/screens.ts";

test("a write whose reply was lost is made once, and offline is one sentence", async ({
  shell,
  cli,
}) => {
  await cli("call", "work.projects.create", '{"id": "lossy", "name": "Lossy"}');
  const tile = await openTile(shell, "Work board");
  await button(tile, "New item").click();
  const mend = await loseReplies(shell);
  const form = await fill(tile, { Title: "Once" });
  await expect(form.getByRole("alert")).toHaveText(NO_ANSWER);
  await expect(form.getByLabel("Title")).not.toBeEditable();
  await mend();
  await expect(await fill(tile)).toBeHidden();
  await expect(tile.getByRole("row").filter({ hasText: "Once" })).toHaveCount(1);

  await shell.context().setOffline(true);
  await tab(tile, "Plans");
  await tab(tile, "Board");
  await expect(tile.getByRole("alert")).toHaveText([`${NO_ANSWER}Try again`]);
  await shoot(tile, "Work-offline");
  await tab(tile, "Plans");
  await expect(tile.getByRole("alert")).toHaveText(`${NO_ANSWER}Try again`);
  await button(shell, "Approvals").click();
  await expect(dialog(shell).getByRole("alert")).toHaveText(`${NO_ANSWER}Try again`);
  await shell.context().setOffline(false);
  await expect(dialog(shell).getByRole("alert")).toBeHidden();
  await reinstall(cli, "work");
});

test("a token whose secret was lost on the way is revoked", async ({ shell, cli }) => {
  const unseen = async () => (await cli("token", "list")).filter(({ name }) => name === "unseen");
  await openSettings(shell, "Access & Security");
  await button(shell, "Mint token").click();
  await dialog(shell).getByLabel("Name").fill("unseen");
  const mend = await loseReplies(shell);
  await button(dialog(shell), "Mint").click();
  await expect.poll(unseen).toHaveLength(1);
  await expect(dialog(shell).getByRole("alert")).toHaveText(NO_ANSWER);
  await mend();
  await shell.reload();
  await expect.poll(unseen).toEqual([]);

  await button(shell, "Mint token").click();
  await dialog(shell).getByLabel("Name").fill("unseen");
  await button(dialog(shell), "Mint").click();
  await expect(dialog(shell)).toContainText("unseen is ready");
  await cli("token", "revoke", "unseen");
});

test("a second tab leaves the first one's layout alone", async ({ shell }) => {
  await openTile(shell, "Caller");
  const second = await shell.context().newPage();
  await second.goto(shell.url());
  await expect(iframes(second, "Caller")).toBeVisible();
  await openTile(shell, "Notes");
  await button(second, "Close Caller").click();

  await shell.reload();
  const third = await shell.context().newPage();
  await third.goto(shell.url());
  for (const tab of [shell, third]) {
    for (const title of ["Caller", "Notes"]) await expect(iframes(tab, title)).toBeVisible();
  }
});
