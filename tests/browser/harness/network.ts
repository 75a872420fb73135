// A network that fails.
import type { Page } from "@playwright/test";

export const NO_ANSWER = "No answer came: check your connection, then try again.";

/** Writes are made, but their replies never arrive. Gives the function that mends it. */
export async function loseReplies(page: Page): Promise<() => Promise<void>> {
  await page.route("**/call", async (route) => {
    // Node does not resolve `*.localhost`.
    await route.fetch({
      url: route
        .request()
        .url()
        .replace(/\/\/[^:]+/, "//127.0.0.1"),
    });
    await route.abort();
  });
  return () => page.unrouteAll({ behavior: "wait" });
}
