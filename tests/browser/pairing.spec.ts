// How a browser becomes someone's device, and stops being one.
import { button, expect, invoke, openTile, pair, test } from "./fixtures.ts";

const door = (page) => page.getByRole("heading", { name: "Pair this browser" });

test("a browser is shut out until it is paired, and again once it is removed", async ({
  page,
  cli,
  instance,
}) => {
  await page.goto(instance.shell);
  await expect(door(page)).toBeVisible();
  await expect(button(page, "Launcher")).toBeHidden();
  const before = await cli("owner", "list");
  const [principal] = (await page.locator("main").innerText()).match(
    /([a-z2-7]{5}-){10}[a-z2-7]{3}/,
  );
  expect(before).not.toContain(principal);

  await pair(page, (await cli("pair")).link);
  expect(page.url()).not.toContain("pair=");
  expect(await cli("people", "list")).toMatchObject([
    { devices: [{ principal: before[0] }, { principal, label: "Chrome on Linux" }] },
  ]);

  await page.reload();
  const caller = await openTile(page, "Caller");
  await cli("people", "remove", "Owner", "--device", principal);
  await expect(door(page)).toBeVisible();
  await expect.poll(() => caller.isDetached()).toBe(true);
});

test("a pairing link works once", async ({ page, newContext, cli }) => {
  const { link } = await cli("pair");
  await pair(page, link);
  const owners = await cli("owner", "list");

  const latecomer = await (await newContext()).newPage();
  await latecomer.goto(link);
  await expect(latecomer.getByText("already been used")).toBeVisible();
  await expect(door(latecomer)).toBeVisible();
  expect(await cli("owner", "list")).toEqual(owners);
});

test("the shell and its frames work at the default gateway, localhost:8000", async ({
  page,
  cli,
  instance,
}) => {
  const link = Object.assign(new URL((await cli("pair")).link), { port: 8000 });
  const reached = new Set();
  page.on("response", async (response) => reached.add((await response.serverAddr())?.port));

  await pair(page, link.href);
  const vault = await openTile(page, "Vault");
  expect(new URL(vault.url()).host).toBe(`avaulta--${instance.kernel}.localhost:8000`);
  expect(await invoke(vault, "querySelf", "count")).toEqual({
    ok: String(await cli("call", "vault_count")),
  });
  reached.delete(undefined);
  expect([...reached]).toEqual([Number(new URL(instance.url).port)]);
});
