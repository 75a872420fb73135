// What a person does in the bundled apps' tiles.
import { join } from "node:path";

import { expect, type Frame, type Locator } from "@playwright/test";

import { root } from "./instance.ts";
import { answer, button } from "./shell.ts";

export const row = (within: Frame | Locator, text: string): Locator =>
  within.getByRole("row").filter({ hasText: text });

export const outcome = (tile: Frame): Locator =>
  tile.getByRole("complementary", { name: "Outcome" });

export const tab = (tile: Frame, name: string): Promise<void> =>
  tile.getByRole("tab", { name }).click();

export const screen = (tile: Frame, name: string): Promise<void> =>
  button(tile.getByRole("navigation", { name: "Screens" }), name).click();

/** Fills the open form, and presses its last button. */
export async function fill(
  tile: Frame,
  fields: Record<string, string | true> = {},
): Promise<Locator> {
  const form = tile.getByRole("dialog").filter({ has: tile.locator("form") });
  for (const [label, value] of Object.entries(fields)) {
    const field = form.getByLabel(label, { exact: true });
    if (value === true) await field.check();
    else if ((await field.evaluate((it) => it.tagName)) === "SELECT")
      await field.selectOption({ label: value });
    else await field.fill(value);
  }
  await form.getByRole("button").last().click();
  return form;
}

export async function submit(tile: Frame, fields = {}): Promise<void> {
  await expect(await fill(tile, fields)).toBeHidden();
}

/** For a form whose call needs the shell's dialog. */
export async function submitAndApprove(tile: Frame, fields = {}): Promise<void> {
  const form = await fill(tile, fields);
  await answer(tile.page(), "Approve");
  await expect(form).toBeHidden();
}

export async function reinstall(cli, app: string): Promise<void> {
  await cli("app", "remove", app, "--yes");
  await cli("app", "install", join(root, `dist/apps/${app}.neutron`), "--yes");
}

/**
 * An active campaign with a queued letter to each person. Gives the first one's id. Letters under
 * `.example` go by hand.
 */
export async function seedCampaign(
  cli,
  id: string,
  people: number,
  tld = "example",
): Promise<number> {
  const call = (tool, args) => cli("call", tool, JSON.stringify(args), "--yes");
  const address = `sales@${id}.${tld}`;
  await call("crm.identities.create", { address, display_name: "Sales" });
  const { number } = await call("crm.campaigns.create", { name: id });
  await call("crm.campaigns.setup_put", { id, postal_address: "1 Road", identity_pool: [address] });
  await call("crm.campaigns.sequence_put", {
    id,
    steps: [{ subject: "Hello", body_text: "Hi {{first_name}}" }],
  });
  await call("crm.campaigns.activate", { id });
  const rows = Array.from({ length: people }, (_, n) => `p${n}@${id}-leads.${tld},P${n},IE`);
  const csv = ["Email,First Name,Country", ...rows].join("\n");
  for (const dry_run of [true, false]) await call("people_import", { campaign: id, csv, dry_run });
  for (let done = 0; done < people; done += 10) await call("crm.people.verify", { campaign: id });
  await call("crm.campaigns.enrol", { id });
  return number * 10_000_000 + 1;
}

/** With `NEUTRON_SHOTS` naming a folder, keeps a picture of the screen in both themes. */
export async function shoot(tile: Frame, name: string): Promise<void> {
  const [page, folder] = [tile.page(), process.env.NEUTRON_SHOTS];
  await expect(tile.getByText("Reading…")).toHaveCount(0);
  for (const colorScheme of folder ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(200);
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
  }
}
