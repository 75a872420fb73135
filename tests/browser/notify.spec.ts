// Settings, Notifications, and the browser's own.
import { text } from "node:stream/consumers";

import { answer, button, dialog, expect, openSettings, test } from "./fixtures.ts";
import { expectSound, PHONE } from "./harness/inspect.ts";
import { serveOutside } from "./harness/outside.ts";
import { shoot } from "./harness/screens.ts";

test.use({ reducedMotion: "reduce" });

test("a person adds a target, sees it fail and then work, and removes it", async ({
  shell,
  instance,
}) => {
  const [received, statuses] = [[], [404, 200]];
  const stop = await serveOutside(instance, async (request, response) => {
    received.push({
      url: request.url,
      click: request.headers["x-click"],
      said: await text(request),
    });
    response.writeHead(statuses.shift()).end();
  });
  await openSettings(shell, "Notifications");
  await expect(shell.getByText("Nothing reaches you")).toBeVisible();
  await shoot(shell.mainFrame(), "Notifications-empty");

  await button(shell, "Add a place").click();
  const url = shell.getByLabel("URL", { exact: true });
  await url.fill("http://ntfy.example/s3cr3t");
  await button(dialog(shell), "Add").click();
  await expect(url).toHaveAccessibleDescription(/only over HTTPS/);
  await expectSound(shell);
  await shoot(shell.mainFrame(), "Notifications-add");
  await url.fill(" ntfy.example/s3cr3t ");
  await shell.getByLabel("Service").selectOption("ntfy");
  await answer(shell, "Add");

  const target = shell.getByRole("listitem", { name: "ntfy.example/…" });
  await expect(target.getByRole("heading")).toHaveText("ntfy Untried");
  await button(target, "Send a test").click();
  await expect(target).toContainText(/Failing.*does not know this URL/);
  await expectSound(shell);
  await shoot(shell.mainFrame(), "Notifications-failing");
  await shell.setViewportSize(PHONE);
  await shoot(shell.mainFrame(), "Notifications-phone");
  await button(target, "Send a test").click();
  await expect(target.getByRole("heading")).toHaveText("ntfy Delivered");
  await stop();
  const click = `${instance.shell}/#settings/notifications`;
  const message = { url: "/s3cr3t", click, said: "Notifications will arrive here." };
  expect(received).toEqual([message, message]);
  expect(await shell.content()).not.toContain("s3cr3t");

  await button(target, "Remove").click();
  await answer(shell, "Remove");
  await expect(target).toBeHidden();
});

test("a hidden shell shows who asks, and the notification opens the request", async ({
  shell,
  mcp,
}) => {
  // A headless browser shows no notification, and hides no tab.
  await shell.evaluate(() => {
    globalThis.shown = [];
    globalThis.Notification = class {
      static permission = "default";
      static requestPermission = async () => (this.permission = globalThis.choice);
      constructor(title, { body }) {
        shown.push(Object.assign(this, { title, body }));
      }
      close() {}
    };
  });
  await openSettings(shell, "Notifications");
  const box = shell.getByLabel("Show notifications here");
  await shell.evaluate(() => (globalThis.choice = "denied"));
  await box.click();
  await expect(shell.getByRole("alert")).toContainText("did not allow");
  await shell.evaluate(() => (globalThis.choice = "granted"));
  await box.click();
  await expect(box).toBeChecked();

  await shell.evaluate(() => {
    document.hasFocus = () => false;
    Object.defineProperty(document, "hidden", { value: true, configurable: true });
    window.focus = () => (delete document.hasFocus, delete document.hidden);
  });
  const ask = { tool: "vault_send", arguments: { to: "Ada" } };
  await mcp.callTool({ name: "approval_request", arguments: ask });
  await expect
    .poll(() => shell.evaluate(() => shown.slice(1).map((it) => [it.title, it.body])), {
      timeout: 30_000,
    })
    .toEqual([["Neutron: A request waits for you", "From dev."]]);
  await shell.evaluate(() => shown[1].onclick());
  await expect(dialog(shell)).toContainText("Ada");
  await answer(shell, "Reject");
});
