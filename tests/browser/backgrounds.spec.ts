// Backgrounds, their storage, and the tray.
import { answer, call, endpointOf, expect, frameIn, invoke, openTile, test } from "./fixtures.ts";

const frameOf = (shell, app, role) =>
  frameIn(shell.locator(`iframe[src*="app=${app}&role=${role}"]`));
const databases = (frame) =>
  frame.evaluate(async () => (await indexedDB.databases()).map((it) => it.name));

test("each kind of background gets the storage that it declared", async ({
  installApps,
  shell,
  cli,
  instance,
}) => {
  await installApps("resident", "visitor", "watcher");
  const backgrounds = () =>
    Promise.all(["resident", "visitor", "watcher"].map((app) => frameOf(shell, app, "background")));
  let [persistent, dedicated, plain] = await backgrounds();

  const { host } = new URL(instance.shell);
  const apps = await cli("app", "list");
  for (const [frame, app] of [
    [persistent, "resident"],
    [dedicated, "visitor"],
  ]) {
    const { nonce } = apps.find(({ id }) => id === app);
    expect(await frame.evaluate(() => origin)).toBe(`http://p${nonce.slice(0, 24)}--${host}`);
    expect(await invoke(frame, "listApps")).toHaveProperty("ok.apps");
    await frame.evaluate(
      (name) =>
        new Promise((onsuccess, onerror) =>
          Object.assign(indexedDB.open(name), { onsuccess, onerror }),
        ),
      app,
    );
    expect(await databases(frame)).toEqual([app]);
    await expect(frame.evaluate(() => top.localStorage)).rejects.toThrow("SecurityError");
  }
  await expect(plain.evaluate(() => indexedDB.open("watcher"))).rejects.toThrow("SecurityError");

  await shell.reload();
  [persistent, dedicated, plain] = await backgrounds();
  expect(await databases(persistent)).toEqual(["resident"]);
  expect(await databases(dedicated)).toEqual([]);
  expect(await invoke(plain, "listApps")).toHaveProperty("ok.apps");

  const page = await shell.context().newPage();
  await page.goto(persistent.url());
  expect(await page.evaluate(() => origin)).toBe("null");
});

test("a background prompts only if its manifest says so", async ({ installApps, shell }) => {
  await installApps("visitor", "watcher");
  const target = endpointOf(await openTile(shell, "Provider"));
  const greetFrom = async (app) =>
    call(await frameOf(shell, app, "background"), target, "greet", { text: "Ada" });

  expect((await greetFrom("visitor")).error.code).toBe("OWNER_REQUIRED");
  const declared = greetFrom("watcher");
  await answer(shell, "Allow once");
  expect((await declared).ok.from).toBe("watcher");
});

test("a tray shows its background's badge, and its popover reaches the background", async ({
  installApps,
  shell,
}) => {
  await installApps("resident");
  const background = await frameOf(shell, "resident", "background");
  const icon = shell.getByRole("button", { name: /Resident tray/ });

  for (const [badge, shown] of [
    [7, "7"],
    [120, "99+"],
    [0, ""],
  ]) {
    await invoke(background, "setTrayState", { badge });
    await expect(icon).toHaveText(shown);
  }

  await icon.click();
  const tray = await frameOf(shell, "resident", "tray");
  expect(await invoke(tray, "setTrayState", { badge: 1 })).toHaveProperty("error");
  expect((await call(tray, "app:resident:background", "greet", { text: "Ada" })).ok.from).toBe(
    "resident",
  );
  // The frame may go before its answer comes.
  const dismissed = invoke(tray, "dismissTray").catch(() => undefined);
  await expect.poll(() => tray.isDetached()).toBe(true);
  await dismissed;
});

test("a dedicated background that leaves its origin gets no port there", async ({
  installApps,
  shell,
  instance,
}) => {
  await installApps("resident");
  const background = await frameOf(shell, "resident", "background");
  expect(await invoke(background, "listApps")).toHaveProperty("ok.apps");

  await background.goto(`${instance.shell.replace("//", "//acallera--")}/app/caller/index.html`);
  expect(await invoke(background, "listApps")).toHaveProperty("error");
});
