// The Revenue Engine's plan, which is the longest that there is.
import { button, dialog, expect, openSettings, test } from "./fixtures.ts";
import { expectSound, PHONE } from "./harness/inspect.ts";
import { shoot } from "./harness/screens.ts";

test.use({ reducedMotion: "reduce" });

test("an installed app's plan leads with what matters, and unfolds to every tool", async ({
  shell,
  cli,
}) => {
  await openSettings(shell, "Apps");
  const { name, tools } = (await cli("app", "list")).find(({ id }) => id === "revenue");
  await button(shell, `Manage ${name}`).click();
  await button(shell, "What it may do").click();
  const plan = dialog(shell);
  await expect(plan.getByRole("heading", { level: 4 })).toHaveText([
    "What leaves your Neutron",
    "What is public",
    "What cannot be undone",
  ]);
  const inView = await plan.getByRole("listitem").allInnerTexts();
  expect(inView.length).toBeLessThan(25);
  expect(inView.join()).toMatch(/resend account.*Anyone .*“unsubscribe.*crm\.sends\.approve/);
  await expectSound(shell);
  await shoot(shell.mainFrame(), "Plan");

  for (const fold of await plan.locator("summary").all()) await fold.click();
  await expect(plan.getByRole("listitem").filter({ hasText: /^Offers / })).toHaveCount(tools);
  await expect(plan).toContainText("if the call sets active to true, or gives new_address");
  await expect(plan).not.toContainText(/[{}]/);
  const { sections } = await cli("app", "plan", "revenue");
  await expect(plan.getByRole("listitem")).toHaveText(sections.flatMap((it) => it.sentences));
  await shell.setViewportSize(PHONE);
  await shoot(shell.mainFrame(), "Plan-phone");
});
