// Every screen of the shell under axe, in both themes, and at a phone's width.
import {
  answer,
  button,
  call,
  dialog,
  endpointOf,
  expect,
  openSettings,
  openTile,
  test,
} from "./fixtures.ts";
import { axeFaults, overflows, PHONE } from "./harness/inspect.ts";

const SETTINGS = {
  Apps: "Provider",
  "Access & Security": "Terminal key",
  Keys: "notes/notes",
  Audit: "app.install",
  Cycles: "kernel",
};

/** Visits each screen once it has loaded, with data in it. */
async function tour(shell, mcp, inspect) {
  await inspect("the empty desktop");
  const provider = await openTile(shell, "Provider");
  const caller = await openTile(shell, "Caller");
  await inspect("the desktop");

  await button(shell, "Launcher").click();
  await inspect("the launcher");
  await button(dialog(shell), "Close").click();

  const greeting = call(caller, endpointOf(provider), "greet", { text: "long".repeat(60) });
  await expect(button(shell, "Allow once")).toBeEnabled();
  await inspect("a prompt");
  await answer(shell, "Allow for this session");
  await greeting;

  await mcp.callTool({
    name: "approval_request",
    arguments: { tool: "vault_send", arguments: { to: "Ada" } },
  });
  await button(shell, "Approvals, 1 waiting").click();
  const request = dialog(shell).getByRole("link", { name: "Cannot be recalled" });
  await expect(request).toBeVisible();
  await inspect("the inbox");
  await request.click();
  await expect(button(shell, "Approve")).toBeEnabled();
  await inspect("an approval");
  await answer(shell, "Reject");
  await answer(shell, "Close");

  for (const [title, loaded] of Object.entries(SETTINGS)) {
    await openSettings(shell, title);
    await expect(shell.locator(".settings-page")).toContainText(loaded, { ignoreCase: true });
    await expect(shell.getByRole("progressbar")).toHaveCount(0);
    await inspect(title);
  }
}

test.use({ reducedMotion: "reduce" });

test("axe finds no serious fault, light or dark", async ({ shell, mcp }) => {
  const faults = [];
  await tour(shell, mcp, async (screen) => {
    faults.push(...(await axeFaults(shell)).map((fault) => `${screen}, ${fault}`));
  });
  expect(faults).toEqual([]);
});

test("nothing overflows at a phone's width", async ({ shell, mcp }) => {
  await shell.setViewportSize(PHONE);
  const found = [];
  await tour(shell, mcp, async (screen) => {
    found.push(...(await overflows(shell)).map((html) => `${screen}: ${html}`));
  });
  expect(found).toEqual([]);
});
