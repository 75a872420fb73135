// `node new-tile.ts LINK TITLE`: uses a tile that the tutorial made. The tutorial's test runs it.
import { chromium, expect as quickly, type Frame } from "@playwright/test";

import { launchOptions } from "./harness/chromium.ts";
import { button, openTile, pair } from "./harness/shell.ts";

const expect = quickly.configure({ timeout: 60_000 });

async function useShopping(tile: Frame): Promise<void> {
  const items = tile.getByRole("listitem");
  await expect(items).toContainText(["Tea", "Over MCP"]);
  await tile.getByLabel("New item").fill("In the tile");
  await button(tile, "Add").click();
  await expect(items).toHaveCount(3);
  await button(tile, "Remove Tea").click();
  await expect(items).toHaveCount(2);
}

async function useInvoices(tile: Frame): Promise<void> {
  const rows = tile.getByRole("grid", { name: "Invoices" }).locator("tbody tr");
  await expect(rows).toContainText([/Logo.*Ada.*€300\.00/, /New website.*€1,200\.00.*Late/]);
  await button(tile, "Bill").click();
  await tile.getByLabel("For").fill("Logo, in colour");
  await tile.getByLabel("Euros").fill("19.99");
  await button(tile, "Add").click();
  await expect(rows).toHaveCount(3);
  await tile.getByLabel("Search").fill("colour");
  await expect(rows).toHaveText([/Logo, in colour.*€19\.99/]);
}

const [link, title] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions({ url: link }));
try {
  const shell = await browser.newPage({ locale: "en-US" });
  await pair(shell, link);
  await { Shopping: useShopping, Invoices: useInvoices }[title](await openTile(shell, title));
} finally {
  await browser.close();
}
