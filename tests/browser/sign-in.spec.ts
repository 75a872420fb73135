// The door as the Internet Computer serves it. The test itself answers for every outside host.
import { expect, test } from "./fixtures.ts";

for (const how of ["mouse", "keyboard"]) {
  test(`Internet Identity's window opens by ${how}`, async ({ browser, instance }) => {
    const local = new URL(instance.shell);
    const shell = `https://${local.hostname.replace("localhost", "icp.net")}`;
    const context = await browser.newContext();
    await context.route("**", async (route) => {
      const { origin, pathname } = new URL(route.request().url());
      if (origin !== shell) return route.fulfill({ contentType: "text/html", body: origin });
      const url = `http://127.0.0.1:${local.port}${pathname}`;
      await route.fulfill({ response: await route.fetch({ url, headers: { host: local.host } }) });
    });
    const page = await context.newPage();
    await page.goto(shell);

    const opened = page.waitForEvent("popup");
    const button = page.getByRole("button", { name: "Sign in with Internet Identity" });
    await (how === "mouse" ? button.click() : button.press("Enter"));
    await expect((await opened).locator("body")).toHaveText("https://id.ai");
    await context.close();
  });
}
