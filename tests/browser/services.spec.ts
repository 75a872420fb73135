// What the shell does for a tile: state, views and the clipboard.
import {
  answer,
  clickInNewFrame,
  dialog,
  expect,
  frameIn,
  iframes,
  invoke,
  onClick,
  openTile,
  test,
} from "./fixtures.ts";

test("a state change reaches the app's other frames, and no other app", async ({ shell }) => {
  const frames = [];
  for (const title of ["Provider", "Provider sidebar", "Caller"]) {
    const frame = await openTile(shell, title);
    await frame.evaluate(() => {
      globalThis.revisions = [];
      sdk.onAppStateChange("list", ({ revision }) => revisions.push(revision));
      return sdk.listApps();
    });
    frames.push(frame);
  }

  await invoke(frames[0], "publishAppStateChange", "list", 7);
  // A reply follows whatever the shell had already sent on that port.
  const heard = frames.map((frame) => frame.evaluate(() => sdk.listApps().then(() => revisions)));
  expect(await Promise.all(heard)).toEqual([[], ["7"], []]);
});

test("a click opens another app's tile at a view; without one, the owner is asked", async ({
  shell,
}) => {
  const caller = await openTile(shell, "Caller");

  const first = await onClick(caller, () =>
    sdk.openAppTile({ appId: "provider", tileId: "main", view: "items/1" }),
  );
  expect(first.ok.opened).toBe(true);
  const provider = await frameIn(iframes(shell, "Provider"));
  await provider.evaluate(() => {
    globalThis.views = [];
    sdk.onTileViewRequest((view) => views.push(view));
  });
  await expect.poll(() => provider.evaluate(() => views)).toEqual(["items/1"]);

  await clickInNewFrame(provider.getByRole("button"));
  const second = invoke(caller, "openAppTile", {
    appId: "provider",
    tileId: "main",
    view: "items/2",
  });
  await expect(dialog(shell)).toContainText("Provider");
  await answer(shell, "Allow once");
  expect(await second).toEqual({ ok: { ...first.ok, opened: false } });
  await expect.poll(() => provider.evaluate(() => views)).toEqual(["items/1", "items/2"]);
});

test("only the tile that was clicked writes to the clipboard", async ({ shell, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const [caller, other] = [await openTile(shell, "Caller"), await openTile(shell, "Provider")];

  expect(await onClick(caller, () => sdk.copyToClipboard("Wanted"))).not.toHaveProperty("error");
  await expect(shell.getByText(/Caller copied/)).toBeVisible();
  expect((await invoke(other, "copyToClipboard", "Unwanted")).error.code).toBe(
    "USER_INTERACTION_REQUIRED",
  );
  expect(await shell.evaluate(() => navigator.clipboard.readText())).toBe("Wanted");
});
