// What a person does in the shell.
import { expect, type Frame, type Locator, type Page } from "@playwright/test";

export const button = (within: Page | Locator | Frame, name: string): Locator =>
  within.getByRole("button", { name, exact: true });

export const dialog = (page: Page): Locator => page.getByRole("dialog");

export const iframes = (page: Page, title: string): Locator =>
  page.locator(`iframe[title="${title}"]`);

export async function pair(page: Page, link: string): Promise<void> {
  await page.goto(link);
  await expect(button(page, "Launcher")).toBeVisible({ timeout: 30_000 });
}

/** The frame in an iframe, once its document has loaded. */
export async function frameIn(iframe: Locator): Promise<Frame> {
  const frame = await (await iframe.elementHandle()).contentFrame();
  await frame.waitForURL(/\/app\//);
  return frame;
}

/** Opens a tile from the launcher. */
export async function openTile(page: Page, title: string): Promise<Frame> {
  await button(page, "Launcher").click();
  await button(dialog(page), title).click();
  await expect(dialog(page)).toBeHidden();
  return frameIn(iframes(page, title).last());
}

/** Presses a button of the open prompt, and waits until that prompt has gone. */
export async function answer(page: Page, choice: string): Promise<void> {
  const pressed = await button(dialog(page), choice).elementHandle();
  await pressed.click();
  await pressed.waitForElementState("hidden");
}

export async function openSettings(page: Page, title: string): Promise<void> {
  await button(page, "Settings").click();
  await page
    .getByRole("navigation", { name: "Settings" })
    .getByRole("link", { name: title })
    .click();
}

/** Chromium sends the pointer to a new frame's process only once it has drawn that frame. */
export async function clickInNewFrame(target: Locator): Promise<void> {
  await expect(async () => {
    await target.hover();
    expect(await target.evaluate((it) => it.matches(":hover"))).toBe(true);
  }).toPass();
  await target.click();
}
