// Settings, used as an owner uses it. The CLI then says what the kernel holds.
import { once } from "node:events";
import { mkdir, readFile, truncate, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";

import AxeBuilder from "@axe-core/playwright";
import { Ed25519KeyIdentity } from "@icp-sdk/core/identity";

import {
  answer,
  button,
  dialog,
  expect,
  onClick,
  openSettings,
  openTile,
  test,
} from "./fixtures.ts";
import { neutron } from "./harness/instance.ts";

async function expectAccessible(shell) {
  const { violations } = await new AxeBuilder({ page: shell }).setLegacyMode().analyze();
  expect(violations.filter(({ impact }) => /serious|critical/.test(impact))).toEqual([]);
}

/** Packs an app that has only a page for each of its tiles. */
async function packApp({ instance, cli }, id, version, tiles, more = {}) {
  const folder = join(instance.scratch, `${id}-${version}`);
  await mkdir(join(folder, "web"), { recursive: true });
  await writeFile(join(folder, "web/index.html"), `<!doctype html><title>${id}</title>`);
  await writeFile(join(folder, "web/icon.svg"), '<svg xmlns="http://www.w3.org/2000/svg"/>');
  const manifest = {
    ...{ format: 3, id, name: id, version, ...more },
    tiles: tiles.map((tile) => ({ id: tile, title: tile, icon: "icon.svg" })),
  };
  await writeFile(join(folder, "neutron.json"), JSON.stringify(manifest));
  await cli("pack", folder, "--out", `${folder}.neutron`);
  return `${folder}.neutron`;
}

const installed = async (cli, id) => (await cli("app", "list")).find((app) => app.id === id);

test("an app is picked from a link, updated from its source, rolled back and removed", async ({
  shell,
  instance,
  cli,
}) => {
  const release = (version, tiles) =>
    packApp({ instance, cli }, "almanac", version, tiles, { update_source: instance.repository });
  const unwanted = await packApp({ instance, cli }, "unwanted", 100, ["main"]);
  const first = await release(100, ["tides"]);
  const { link } = await cli("repo", "publish", first, unwanted, "--manifest", "sky");
  const contacts = [];
  shell.on("request", (sent) => sent.url().includes(instance.repository) && contacts.push(sent));

  await openSettings(shell, "Apps");
  await shell.getByLabel("Setup link").fill(link.slice(0, -1));
  await button(shell, "Open link").click();
  await expect(shell.getByLabel("Setup link")).toHaveAccessibleDescription(/digest/i);
  await shell.getByLabel("Setup link").fill(` ${link.replace("&digest", " &digest")} `);
  await button(shell, "Open link").click();
  await expect(dialog(shell)).toContainText(instance.repository);
  expect(contacts).toEqual([]);
  await button(shell, "Continue").click();
  await dialog(shell).getByLabel("unwanted").uncheck();
  await button(shell, "Review").click();
  await expect(dialog(shell)).toContainText(/What leaves your Neutron.*tides/);
  await expectAccessible(shell);
  await answer(shell, "Install");
  expect((await installed(cli, "almanac")).provenance.kind).toBe("repository");
  expect(await installed(cli, "unwanted")).toBeUndefined();

  await button(shell, "Manage almanac").click();
  await expect(shell.getByText("Up to date.")).toBeVisible();
  await cli("repo", "publish", await release(200, ["moons"]));
  await button(shell, "Refresh").click();
  await button(shell, "Update to 0.2.0").click();
  await expect(dialog(shell)).toContainText(/Added.*moons.*Removed.*tides/);
  await answer(shell, "Update");
  expect(await installed(cli, "almanac")).toMatchObject({
    version: 200,
    provenance: { kind: "update_source" },
  });

  await button(shell, "Roll back to 0.1.0").click();
  await answer(shell, "Roll back");
  expect((await installed(cli, "almanac")).version).toBe(100);

  await expectAccessible(shell);
  await button(shell, "Remove").click();
  await expect(dialog(shell)).toContainText("all its data");
  await answer(shell, "Remove");
  expect(await installed(cli, "almanac")).toBeUndefined();
});

test("a file that is no package is refused by its cause, and a good one installs", async ({
  shell,
  instance,
  cli,
}) => {
  const good = await packApp({ instance, cli }, "filed", 100, ["main"]);
  const huge = join(instance.scratch, "huge.neutron");
  await writeFile(huge, "");
  await truncate(huge, 128 * 2 ** 20 + 1);
  const file = (name, bytes) => ({ name, mimeType: "text/plain", buffer: Buffer.from(bytes) });

  await openSettings(shell, "Apps");
  for (const [bad, cause] of [
    [file("empty.neutron", ""), /empty\.neutron is empty/],
    [file("cut.neutron", (await readFile(good)).subarray(0, -9)), /cut short/],
    [file("letter.txt", "Dear all"), /not a \.neutron archive/],
    [huge, /larger than .* 128 MiB/],
  ]) {
    await shell.getByLabel("Package file").setInputFiles(bad);
    await expect(dialog(shell).getByRole("alert")).toHaveText(cause);
    await answer(shell, "Close");
  }

  await shell.getByLabel("Package file").setInputFiles(good);
  await answer(shell, "Install");
  expect((await installed(cli, "filed")).provenance.kind).toBe("manual");
  await cli("app", "remove", "filed", "--yes");
});

test("an offered package is reviewed, and never replaces an app", async ({
  shell,
  instance,
  cli,
}) => {
  let archive = await readFile(await packApp({ instance, cli }, "offered", 100, ["main"]));
  const server = createServer((_, response) =>
    response.setHeader("access-control-allow-origin", "*").end(archive),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/offered.neutron`;
  const caller = await openTile(shell, "Caller");
  async function offer() {
    await button(shell, "Workspace 1").click();
    const action = `() => sdk.offerAppInstall({ kind: "package_url", url: "${url}" })`;
    const presented = expect(onClick(caller, action)).resolves.toEqual({ ok: expect.anything() });
    await Promise.all([presented, answer(shell, "Allow once")]);
  }

  try {
    await offer();
    await answer(shell, "Install");
    archive = await readFile(await packApp({ instance, cli }, "offered", 200, ["main"]));
    await offer();
    await expect(dialog(shell).getByRole("alert")).toContainText("never replaces an app");
    expect((await installed(cli, "offered")).version).toBe(100);

    await answer(shell, "Close");
    archive = Buffer.alloc(32 * 2 ** 20 + 1);
    await offer();
    await expect(dialog(shell).getByRole("alert")).toContainText("limit of 32 MiB");
  } finally {
    server.close();
  }
  await cli("app", "remove", "offered", "--yes");
});

test("a token is minted, works at the URL shown, and is revoked", async ({
  shell,
  instance,
  cli,
}) => {
  await openSettings(shell, "Access & Security");
  await button(shell, "Mint token").click();
  const form = dialog(shell);
  await form.getByLabel("Name").fill("dev");
  await form.getByLabel("write").uncheck();
  await form.getByLabel("wire").check();
  await expect(form).toContainText("without asking you");
  await form.getByLabel("All apps").uncheck();
  await form.getByLabel("Notes").check();
  await form.getByLabel("Daily budget").fill(" 1.5 t");
  await button(form, "Mint").click();
  await expect(form.getByRole("alert")).toContainText("already named dev");
  await expectAccessible(shell);
  await form.getByLabel("Name").fill(" scout ");
  await button(form, "Mint").click();

  const shown = (name) => form.getByRole("group", { name }).getByRole("code").textContent();
  const [bearer, url] = [await shown("Token"), await shown("MCP URL")];
  expect(url).toBe(instance.mcpUrl);
  expect((await cli("token", "list")).find(({ name }) => name === "scout")).toMatchObject({
    scopes: ["read", "wire"],
    apps: ["notes"],
    daily_budget: 1.5e12,
    expires_at_ms: expect.any(Number),
  });
  const headers = { authorization: `Bearer ${bearer}` };
  const search = async () => (await fetch(url.replace("/mcp", "/api/notes"), { headers })).status;
  expect(await search()).toBe(200);

  for (let pressed = 0; pressed < 2; pressed++) await shell.keyboard.press("Escape");
  await expect(shell.getByText(bearer)).toBeVisible();
  await answer(shell, "Done");
  await button(shell, "Revoke scout").click();
  await expect(shell.getByText(bearer)).toHaveCount(0);
  await answer(shell, "Revoke");
  expect(await search()).toBe(401);
});

test("a device is added and removed, and a cap and a grant are changed", async ({ shell, cli }) => {
  const friend = Ed25519KeyIdentity.generate().getPrincipal().toText();
  await cli("app", "grant", "vault", "notes_search");
  await shell.reload();
  await openSettings(shell, "Access & Security");
  await expect(shell.getByText("This browser")).toHaveCount(1);

  await button(shell, "Add by principal").click();
  const field = dialog(shell).getByLabel("Principal");
  await field.fill(friend.slice(1));
  await field.press("Enter");
  await expect(dialog(shell).getByRole("alert")).toContainText("not a principal");
  await field.fill(` ${friend.toUpperCase()} `);
  await answer(shell, "Add");
  expect(await cli("owner", "list")).toContain(friend);
  await expectAccessible(shell);
  await button(shell, "Remove Internet Identity").click();
  await answer(shell, "Remove");
  expect(await cli("owner", "list")).not.toContain(friend);

  await button(shell, "Make a pairing link").click();
  await expect(dialog(shell)).toContainText("/#pair=");
  await answer(shell, "Close");

  const revoke = shell.getByRole("button", { name: "Revoke notes_search" });
  await revoke.click();
  await expect(revoke).toBeHidden();
  const { grants, daily_cap } = await installed(cli, "vault");
  expect(grants).toEqual([]);

  await shell.getByRole("link", { name: "Apps", exact: true }).click();
  await button(shell, "Manage Vault").click();
  await shell.getByLabel("Daily cap").fill("750b");
  await button(shell, "Set cap").click();
  await expect(shell.getByText("may spend 750 B")).toBeVisible();
  expect((await installed(cli, "vault")).daily_cap).toBe(750e9);
  await cli("app", "cap", "vault", String(daily_cap));
});

test("the audit log is filtered and verified", async ({ shell, mcp, cli }) => {
  const titles = ["One", "Two"];
  const made = await mcp.callTool({ name: "notes_create_many", arguments: { titles } });
  expect(made.isError).toBeFalsy();
  await mcp.callTool({ name: "notes_get", arguments: { id: 1e9 } });

  await openSettings(shell, "Audit");
  const rows = shell.getByRole("list", { name: "Audit rows" }).getByRole("listitem");
  await shell.getByLabel("Actor").fill(" dev ");
  await shell.getByLabel("Outcome").selectOption("Refused");
  await expect(rows.first()).toContainText("notes_get");
  await expect(rows.filter({ hasNotText: /dev\s+Owner.*Refused/ })).toHaveCount(0);
  await shell.getByLabel("Outcome").selectOption("OK");
  await rows.getByText("2 writes").first().click();
  await expect(rows.getByText("notes_create: ok ×2").first()).toBeVisible();

  const { head } = await cli("audit", "--verify");
  await button(shell, "Verify").click();
  await expect(shell.getByText("This browser checked")).toContainText(head.digest);
  await expectAccessible(shell);

  for (const { id } of (await cli("call", "notes_search")).matches.slice(0, 2)) {
    await cli("call", "notes_delete", JSON.stringify({ id }));
  }
});

test("the Cycles page lists every canister, and asks for the status once", async ({
  shell,
  cli,
}) => {
  let asked = 0;
  shell.on("request", (sent) => {
    if (sent.url().endsWith("/call") && sent.postDataBuffer().includes("status")) asked++;
  });
  await openSettings(shell, "Cycles");
  for (const { canister } of (await cli("status")).funding) {
    await expect(shell.getByRole("row", { name: canister })).toContainText(/\d [TB]/);
  }
  await expectAccessible(shell);
  // It works with no `--dir`, since the page cannot know one.
  const command = shell.getByRole("group", { name: "In a terminal" }).locator("code");
  const [, ...topUp] = (await command.innerText()).split(" ");
  expect(await neutron({ dir: "nowhere" }, ...topUp)).toEqual({ ok: true });
  await shell.getByRole("link", { name: "Audit" }).click();
  await shell.getByRole("link", { name: "Cycles" }).click();
  await expect(shell.getByText("MCP proxy")).toBeVisible();
  expect(asked).toBe(1);
});
