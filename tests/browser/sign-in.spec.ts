// The shell as the Internet Computer serves it. The test itself answers for every outside host.
import { button, expect, invoke, openTile, test as base } from "./fixtures.ts";
import { playMainnet } from "./harness/internet-identity.ts";

const DOMAIN = "neutron.example";
const SIGN_IN = "Sign in with Internet Identity";

const test = base.extend({
  async mainnet({ browser, instance, cli }, use) {
    const context = await browser.newContext();
    const principal = await playMainnet(context, instance, DOMAIN);
    await cli("setup", "--gateway", "https://icp.net", "--shell-domain", DOMAIN);
    await use({ page: await context.newPage(), principal, link: (await cli("pair")).link });
    await context.unrouteAll({ behavior: "ignoreErrors" });
    await context.close();
    await cli("setup", "--shell-domain");
    await cli("people", "remove", "Owner", "--device", principal);
  },
});

async function signIn(page, how, choice) {
  const opened = page.waitForEvent("popup");
  await (how === "mouse" ? button(page, SIGN_IN).click() : button(page, SIGN_IN).press("Enter"));
  await button(await opened, choice).click({ noWaitAfter: true });
}

test("by mouse at icp.net, a pairing link signs a person in, and apps connect", async ({
  mainnet,
  instance,
  cli,
}) => {
  const { page, principal, link } = mainnet;
  expect(new URL(link).origin).toBe(`https://${instance.kernel}.icp.net`);
  await page.goto(link);
  await signIn(page, "mouse", "Continue");
  const vault = await openTile(page, "Vault");
  expect(new URL(vault.url()).host).toBe(`avaulta--${instance.kernel}.icp.net`);
  expect(await invoke(vault, "querySelf", "count")).toEqual({
    ok: String(await cli("call", "vault_count")),
  });
  expect(await cli("owner", "list")).toContain(principal);

  await page.reload();
  await expect(button(page, "Launcher")).toBeVisible();
});

test("by keyboard from a custom domain, after a sign-in that allowed too little", async ({
  mainnet,
  instance,
  cli,
}) => {
  const { page, principal, link } = mainnet;
  await page.goto(`https://${DOMAIN}/`);
  await page.waitForURL(`https://${instance.kernel}.icp.net/`);
  await signIn(page, "keyboard", "Read only");
  await expect(page.getByText("If you signed in for reading only")).toBeVisible();
  await button(page, "Sign out").press("Enter");

  await signIn(page, "keyboard", "Continue");
  await expect(page.getByText(principal)).toBeVisible();
  await page.goto(`https://${DOMAIN}/${new URL(link).hash}`);
  await expect(button(page, "Launcher")).toBeVisible();
  expect(await cli("owner", "list")).toContain(principal);
});
