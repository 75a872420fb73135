// What axe, and a phone's width, find wrong with the screen that is showing.
import AxeBuilder from "@axe-core/playwright";
import { expect, type Frame, type Page } from "@playwright/test";

/** Serious and critical faults, in both themes. */
export async function axeFaults(page: Page): Promise<string[]> {
  const faults = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    // What is inside a frame is its app's affair.
    const axe = new AxeBuilder({ page })
      .setLegacyMode()
      .options({ iframes: false, resultTypes: ["violations"] });
    const { violations, passes } = await axe.analyze();
    expect(passes.map(({ id }) => id)).toContain("color-contrast");
    for (const { id, impact, nodes } of violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      faults.push(
        ...nodes.map(
          ({ html, failureSummary }) => `${colorScheme}: ${id}: ${html} ${failureSummary}`,
        ),
      );
    }
  }
  return faults;
}

/** The elements that stick out of the window, or scroll sideways. */
export function overflows(page: Page | Frame): Promise<string[]> {
  return page.evaluate(() =>
    [...document.querySelectorAll("html, html *")]
      .filter((element) => element.checkVisibility({ visibilityProperty: true }))
      .filter((element) => {
        const { left, right } = element.getBoundingClientRect();
        const scrollsSideways =
          /auto|scroll/.test(getComputedStyle(element).overflowX) &&
          element.scrollWidth > element.clientWidth;
        return left < -1 || right > innerWidth + 1 || scrollsSideways;
      })
      .map((element) => element.cloneNode().outerHTML),
  );
}

export const PHONE = { width: 360, height: 740 };

export async function expectSound(page: Page): Promise<void> {
  const size = page.viewportSize();
  expect(await axeFaults(page)).toEqual([]);
  await page.setViewportSize(PHONE);
  await expect.poll(() => overflows(page)).toEqual([]);
  await page.setViewportSize(size);
}
