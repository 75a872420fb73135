// Seeing what an agent changed, and taking it back.
import { mkdtemp, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

import { button, expect, openTile, test as base } from "./fixtures.ts";
import { expectSound } from "./harness/inspect.ts";
import { startInstance } from "./harness/instance.ts";
import { loseReplies, NO_ANSWER } from "./harness/network.ts";
import { row, shoot } from "./harness/screens.ts";

// The shared instance has other tests' history, and they count on its apps being empty.
const test = base.extend({
  instance: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern.
    async ({}, use) => {
      const { instance, stop } = await startInstance("--demo");
      await use(instance);
      await stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
});
test.use({ reducedMotion: "reduce", timezoneId: "Asia/Kolkata" });

/** Undo moves these on, so that nobody writes blindly over it. */
const BOOKKEEPING = ["revision", "author", "last_step_id"];

const tool = (cli, name, args = {}) => cli("call", name, JSON.stringify(args));
const named = (shell, name) => shell.getByRole("dialog", { name, exact: true });
const calls = (within, name) => within.getByRole("list", { name }).getByRole("listitem");

function agentOn(mcp) {
  return async (method, path, body?) => {
    const request = { name: "api_request", arguments: { method, path: `/api/${path}`, body } };
    const { isError, content } = await mcp.callTool(request);
    expect(isError, content[0].text).toBeFalsy();
    return JSON.parse(content[0].text);
  };
}

/** Every record of every app, by table. */
async function everything(instance, cli) {
  const folder = join(await mkdtemp(join(instance.scratch, "export-")), "all");
  await cli("export", folder);
  const tables = {};
  for (const file of await readdir(folder, { recursive: true })) {
    if (!/\/.*\.jsonl$/.test(file)) continue;
    const lines = (await readFile(join(folder, file), "utf8")).split("\n").filter(Boolean);
    const lasting = (name, value) => (BOOKKEEPING.includes(name) ? undefined : value);
    tables[file] = lines.map((line) => JSON.parse(line, lasting));
  }
  return tables;
}

async function inspect(shell, name) {
  await shoot(shell.mainFrame(), name);
  await expectSound(shell);
  const size = shell.viewportSize();
  await shell.setViewportSize({ width: 390, height: 800 });
  await shoot(shell.mainFrame(), `${name}-phone`);
  await shell.setViewportSize(size);
}

test("an agent wrecks the demo, and its owner takes it back in three clicks", async ({
  instance,
  shell,
  cli,
  mcp,
}) => {
  const agent = agentOn(mcp);
  const milk = await tool(cli, "notes_create", { title: "Milk", body: "Two litres" });
  const plan = await tool(cli, "notes_create", { title: "Plan", body: "Sell more" });
  const before = await everything(instance, cli);
  const notes = await openTile(shell, "Notes");
  const board = await openTile(shell, "Work board");
  const card = row(board, "Describe the ideal customer");
  await expect(card).toBeVisible();
  const { people } = await agent("GET", "admin/crm/people?campaign=demo");
  const person = (company) => people.find((it) => it.company.startsWith(company)).id;
  await expect(button(shell, "Activity")).toBeVisible();

  await agent("DELETE", `notes/${milk.id}`);
  await agent("PATCH", `notes/${plan.id}`, { body: "<b>Give up</b>", expected_revision: 1 });
  await agent("PATCH", "work/items/2", { title: "Nothing", expected_revision: 1 });
  await agent("DELETE", "work/projects/demo");
  await agent("PUT", "admin/crm/campaigns/demo/sequence", {
    steps: [{ subject: "BUY NOW", body_text: "Or else" }],
  });
  await agent("PATCH", `admin/crm/deals/${person("Alder")}`, { value_cents: 1 });
  await agent("POST", `admin/crm/deals/${person("Dogwood")}/advance`, { state: "WON" });
  await agent("DELETE", "admin/crm/people/import/1");
  await expect(board.getByText("No projects yet")).toBeVisible();
  await expect(notes.getByText("Milk")).toBeHidden();
  const wrecked = await everything(instance, cli);
  const differing = Object.keys(before).filter(
    (table) => JSON.stringify(before[table]) !== JSON.stringify(wrecked[table]),
  );
  const apps = new Set(differing.map((table) => table.split("/")[0]));
  expect(apps).toEqual(new Set(["notes", "revenue", "work"]));

  const news = button(shell, "Activity, with new changes by agents");
  await expect(news).toBeVisible();
  await shoot(shell.mainFrame(), "Activity-news");
  await news.click();
  await button(shell, "Undo all by dev…").click();
  const undo = named(shell, "Undo all by dev");
  await expect(calls(undo, "Will go back")).toHaveCount(8);
  await inspect(shell, "Undo-all");
  await button(undo, "Undo 8 changes").click();

  await expect(calls(undo, "Went back in part")).toContainText(
    /The letter .* is not quite as it was/,
  );
  await shoot(shell.mainFrame(), "Undo-done");
  // A letter never comes back approved.
  const letter = before["revenue/letters.jsonl"].find(
    (it) => it.status === "approved" && it.id === 14,
  );
  Object.assign(letter, { status: "queued", approved_by: undefined });
  expect(await everything(instance, cli)).toEqual(before);
  await expect(card).toBeVisible();
  await expect(notes.getByText("Milk")).toBeVisible();

  await test.step("the entries say what was there, and the undo is one of them", async () => {
    await button(undo, "Done").click();
    const entries = calls(shell, "Changes");
    await expect(entries.filter({ has: shell.getByText("Undone", { exact: true }) })).toHaveCount(
      8,
    );
    await expect(entries.first()).toContainText(/^Undo: .*Owner \(you\) · /);
    const edit = entries.filter({ hasText: /^Changed the note “Plan”.The agent dev · Notes/ });
    await edit.locator("summary").click();
    await expect(edit).toContainText("BodyBefore Sell moreAfter <b>Give up</b>");
    expect((await edit.getByRole("definition").first().boundingBox()).width).toBeGreaterThan(300);
    await inspect(shell, "Activity-full");
    await shell.keyboard.press("Escape");
    await expect(button(shell, "Activity")).toBeVisible();
  });
});

test("an undo names the call in its way, outlives a lost reply, and can be undone", async ({
  shell,
  cli,
  mcp,
}) => {
  const { id } = await tool(cli, "notes_create", { title: "Tea", body: "Green" });
  const body = async () => (await tool(cli, "notes_get", { id })).body;
  await agentOn(mcp)("PATCH", `notes/${id}`, { body: "Black", expected_revision: 1 });
  await tool(cli, "notes_update", { id, title: "Teas", append: "White", expected_revision: 2 });
  await shell.getByRole("button", { name: "Activity" }).click();
  await shell.getByLabel("Who").selectOption("The agent dev");
  await button(calls(shell, "Changes").filter({ hasText: "“Tea”" }), "Undo…").click();

  const undo = named(shell, "Undo this change");
  const blocked = calls(undo, "Cannot go back");
  await expect(blocked).toContainText("The note “Teas” has been changed since.");
  await expect(blocked).toContainText(/Owner \(you\), later: Changed the note “Teas”/);
  await expect(button(undo, "Undo")).toBeDisabled();
  await inspect(shell, "Undo-blocked");
  await button(undo, "Undo that first…").click();
  const later = named(shell, "Undo the later change");
  await button(later, "Undo 1 change").click();
  await button(later, "Done").click();

  await expect(calls(undo, "Will go back")).toHaveCount(1);
  const mend = await loseReplies(shell);
  await button(undo, "Undo 1 change").click();
  await expect(undo.getByRole("alert")).toContainText(NO_ANSWER);
  await mend();
  await button(undo, "Undo 1 change").click();
  await button(undo, "Done").click();
  expect(await body()).toBe("Green");

  await shell.getByLabel("Who").selectOption("Owner (you)");
  await button(
    calls(shell, "Changes")
      .filter({ hasText: /^Undo:/ })
      .first(),
    "Undo…",
  ).click();
  await button(undo, "Undo 1 change").click();
  await button(undo, "Done").click();
  expect(await body()).toBe("Black");
});

test("the list keeps its place, and an undo goes past its first page and no further than was shown", async ({
  shell,
  cli,
}) => {
  await cli("token", "mint", "runaway", "--scopes", "read,write,scripts");
  const write = (name, args) => cli("call", name, JSON.stringify(args), "--as", "runaway");
  const count = async (query) => (await tool(cli, "notes_search", { query })).matches.length;
  for (let made = 0; made < 32; made += 4) {
    await Promise.all(
      [1, 2, 3, 4].map((n) => write("notes_create", { title: `Spam ${made + n}` })),
    );
  }
  await shell.getByRole("button", { name: "Activity" }).click();
  await shell.getByLabel("Who").selectOption("The agent runaway");
  await shell.getByLabel("App", { exact: true }).selectOption("Work board");
  await expect(shell.getByText("No change matches")).toBeVisible();
  await inspect(shell, "Activity-empty");
  await shell.getByLabel("App", { exact: true }).selectOption("All apps");
  await shell.getByLabel("When").selectOption("The last hour");
  const entries = calls(shell, "Changes");
  await expect(entries).toHaveCount(30);
  await button(shell, "Show older").click();
  await expect(entries).toHaveCount(32);
  await entries.last().locator("summary").click();

  const script = `local lib = require("_lib")
    for n = 1, 210 do lib.must(lib.client:request("POST", "/api/notes", { title = "Spam" })) end`;
  await write("run", { script });
  await expect(entries).toHaveCount(33);
  await expect(entries.first()).toContainText("Created 210 notes.");
  await expect(entries.last().getByText("After").first()).toBeVisible();
  await expect(entries.last()).toBeInViewport();

  await button(shell, "Undo all by runaway…").click();
  const undo = named(shell, "Undo all by runaway");
  const start = await undo.getByLabel("Since").inputValue();
  await undo.getByLabel("Since").fill("2999-01-01T00:00");
  await expect(undo.getByText("There is nothing to undo.")).toBeVisible();
  await undo.getByLabel("Since").fill(start);
  await expect(undo.getByText("Only the newest are shown.")).toBeVisible();
  await write("notes_create", { title: "Unseen" });
  await button(undo, "Undo all").click();
  await button(undo, "Revoke its token").click();
  await expect(undo.getByText("The token runaway is revoked.")).toBeVisible();
  expect([await count("spam"), await count("unseen")]).toEqual([0, 1]);
  await expect(write("notes_create", { title: "Again" })).rejects.toThrow();
});

test("a person's delete is offered back, or the toast says why not", async ({ shell, cli }) => {
  const { id } = await tool(cli, "notes_create", { title: "Bread", body: "Rye" });
  const notes = await openTile(shell, "Notes");
  await notes.getByRole("button", { name: "Bread" }).click();
  await button(notes, "Delete").click();
  await expect(shell.getByText("Deleted the note “Bread”.")).toBeVisible();
  // It would close by itself.
  await button(shell, "Undo").focus();
  await expect(tool(cli, "notes_get", { id })).rejects.toThrow("not_found");
  await inspect(shell, "Toast");
  await notes.getByRole("navigation").getByRole("button").last().focus();
  await shell.keyboard.press("Tab");
  await expect(button(shell, "Undo")).toBeFocused();
  await shell.keyboard.press("Enter");
  await expect(notes.getByRole("button", { name: "Bread" })).toContainText("Rye");

  await tool(cli, "work.projects.create", { name: "Brief" });
  await tool(cli, "work.items.create", { project_id: "brief", title: "Orphan" });
  const board = await openTile(shell, "Work board");
  await board.getByRole("combobox", { name: "Project" }).selectOption("Brief");
  await row(board, "Orphan").click();
  await button(board, "Delete").click();
  await expect(button(shell, "Undo")).toBeVisible();
  await button(shell, "Undo").focus();
  await tool(cli, "work.projects.delete", { id: "brief" });
  await button(shell, "Undo").click();
  await expect(shell.getByText(/Could not undo.*“Orphan” has lost its project/)).toBeVisible();
  await shoot(shell.mainFrame(), "Toast-blocked");
});

test("a change in the middle of a long text cannot hide behind one at either end", async ({
  shell,
  cli,
}) => {
  const text = (...places) => places.join(" and so on".repeat(300));
  const { id } = await tool(cli, "notes_create", {
    title: "Terms",
    body: text("Helo", "GOOD111", "Bye"),
  });
  await tool(cli, "notes_update", {
    id,
    body: text("Hello", "EVIL999", "Goodbye"),
    expected_revision: 1,
  });
  await shell.getByRole("button", { name: "Activity" }).click();
  const edit = calls(shell, "Changes").first();
  await edit.locator("summary").click();
  await expect(edit).toContainText(/After Hello.*Goodbye.*More may have changed/);
  await shoot(shell.mainFrame(), "Activity-partial");
  await button(edit, "Show it whole").click();
  await edit
    .getByRole("button", { name: /^Show more/ })
    .last()
    .click();
  await expect(edit).toContainText("EVIL999");
});
