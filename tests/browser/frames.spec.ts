// What the desktop does for frames, and when they fail.
import { button, expect, frameIn, iframes, invoke, openTile, pair, test } from "./fixtures.ts";

const isDark = (frame) => frame.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);

async function choose(shell, menu, item) {
  await button(shell, menu).click();
  await shell.getByRole("menu").getByText(item, { exact: true }).click();
}

test("frames follow the shell's theme", async ({ shell }) => {
  await shell.emulateMedia({ colorScheme: null });
  const caller = await openTile(shell, "Caller");
  expect(await isDark(caller)).toBe(false);
  await choose(shell, "Account", "Dark");
  await expect.poll(() => isDark(caller)).toBe(true);
});

test("a tile that did not load can be reloaded", async ({ shell }) => {
  await shell.route("**/app/caller/index.html*", (route) =>
    route.fulfill({ status: 503, body: "" }),
  );
  await openTile(shell, "Caller");
  await expect(shell.getByText("Caller did not load")).toBeVisible();
  await shell.unroute("**/app/caller/index.html*");
  await button(shell, "Reload").click();
  const caller = await frameIn(iframes(shell, "Caller"));
  expect(await invoke(caller, "listApps")).toHaveProperty("ok");
});

test("a tile that runs is shown, though the network failed just after its page came", async ({
  shell,
}) => {
  const checked = Promise.withResolvers();
  await shell.route("**/app/caller/index.html*", (route) =>
    route.request().isNavigationRequest() ? route.fallback() : route.abort().then(checked.resolve),
  );
  await shell.route("**/system/gateways.json", (route) =>
    checked.promise.then(() => route.fallback()),
  );
  const caller = await openTile(shell, "Caller");
  expect(await invoke(caller, "listApps")).toHaveProperty("ok");
  await expect(shell.getByText("Caller did not load")).toBeHidden();
});

test("a silent background is started twice, then shown as blocked", async ({
  shell,
  installApps,
}) => {
  let loads = 0;
  await shell.route("**/app/watcher/index.html*", (route) =>
    route.fulfill({ contentType: "text/html", body: `${++loads}` }),
  );
  await installApps("watcher");
  await expect(shell.getByText(/is blocked/)).toBeVisible({ timeout: 90_000 });
  expect(loads).toBe(2);
});

test("signing out ends the frames of every tab, and erases what apps stored", async ({
  shell,
  instance,
  cli,
}) => {
  const owners = await cli("owner", "list");
  await openTile(shell, "Caller");
  const other = await shell.context().newPage();
  await other.goto(instance.shell);
  await expect(iframes(other, "Caller")).toBeVisible();
  const inNotes = async (work) =>
    (await frameIn(iframes(shell, "Notes background"))).evaluate(work);
  await inNotes(() => localStorage.setItem("secret", "kept"));
  await shell.reload();
  expect(await inNotes(() => localStorage.getItem("secret"))).toBe("kept");
  await choose(shell, "Account", "Sign out");
  await button(shell, "Sign out").click();
  for (const tab of [shell, other]) {
    await expect(tab.getByText("Pair this browser")).toBeVisible();
    await expect(tab.locator("iframe")).toHaveCount(0);
  }
  expect(await cli("owner", "list")).toHaveLength(owners.length - 1);
  await pair(shell, (await cli("pair")).link);
  expect(await inNotes(() => localStorage.getItem("secret"))).toBeNull();
});

test("what a browser stored stays with a person's next device, and is erased for another person", async ({
  shell,
  instance,
  cli,
}) => {
  const BEARERS = "neutron.agent-bearers.v1";
  const keepBearers = () => shell.evaluate((key) => localStorage.setItem(key, "{}"), BEARERS);
  const bearers = () => shell.evaluate((key) => localStorage.getItem(key), BEARERS);
  const inNotes = async (work) =>
    (await frameIn(iframes(shell, "Notes background"))).evaluate(work);
  /** The shell is closed, and so cannot erase anything, when its device is removed. */
  async function removeWhileClosed() {
    await shell.goto("about:blank");
    const { person, devices } = (await cli("people", "list")).at(-1);
    const { principal } = devices.find(({ label }) => !label.startsWith("Terminal"));
    await cli("people", "remove", person.name, "--yes", "--device", principal);
  }
  async function comeBackBy(...command) {
    await removeWhileClosed();
    await pair(shell, (await cli(...command)).link);
    const secret = await inNotes(() => localStorage.getItem("secret"));
    return [secret, await bearers(), await iframes(shell, "Notes").count()];
  }
  await openTile(shell, "Notes");
  await inNotes(() => localStorage.setItem("secret", "kept"));
  await keepBearers();
  expect(await comeBackBy("pair")).toEqual(["kept", "{}", 1]);
  const invite = ["people", "invite", "Mo", "--role", "member", "--apps", "notes"];
  expect(await comeBackBy(...invite)).toEqual([null, null, 0]);

  await keepBearers();
  await removeWhileClosed();
  await shell.goto(instance.shell);
  await expect(shell.getByText("Pair this browser")).toBeVisible();
  expect(await bearers()).toBeNull();
});

test("signing out shows the door only once it has finished", async ({ shell }) => {
  await shell.route(/erase=storage/, () => {});
  await shell.evaluate(() => {
    const look = () => document.querySelector(".door .card") && (sessionStorage.early = "yes");
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
  });
  await choose(shell, "Account", "Sign out");
  const reloaded = shell.waitForEvent("load");
  await button(shell, "Sign out").click();
  await reloaded;
  await expect(shell.getByText("Pair this browser")).toBeVisible();
  expect(await shell.evaluate(() => sessionStorage.early)).toBeUndefined();
});
