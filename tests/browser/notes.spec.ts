// The Notes tile, shared between a person and an agent.
import AxeBuilder from "@axe-core/playwright";

import {
  answer,
  button,
  call,
  clickInNewFrame,
  endpointOf,
  expect,
  frameIn,
  iframes,
  openTile,
  test,
} from "./fixtures.ts";
import { overflows, PHONE } from "./harness/inspect.ts";
import { loseReplies, NO_ANSWER } from "./harness/network.ts";
import { shoot } from "./harness/screens.ts";

const tool = (cli, name, args = {}) => cli("call", name, JSON.stringify(args));
const entries = (notes) => notes.getByRole("navigation").getByRole("listitem");
const title = (notes) => notes.getByLabel("Title", { exact: true });
const text = (notes) => notes.getByLabel("Text", { exact: true });

/** For a test that cuts the network, which a tile needs to learn which shell it may trust. */
async function openConnected(shell) {
  const notes = await openTile(shell, "Notes");
  await expect(entries(notes).first().or(notes.getByText("No notes yet"))).toBeVisible();
  return notes;
}

async function agent(mcp, name, args) {
  const { isError, content } = await mcp.callTool({ name, arguments: args });
  expect(isError, content[0].text).toBeFalsy();
  return JSON.parse(content[0].text);
}

test("a person writes, finds, edits and deletes a note", async ({ shell, cli }) => {
  const body = "<img src=x onerror=alert(1)> Grüße 🍋";
  const notes = await openTile(shell, "Notes");
  await clickInNewFrame(button(notes, "New note"));
  await text(notes).fill(body);
  await expect(entries(notes).first()).toHaveText(`Untitled${body}`);
  await title(notes).fill("x".repeat(201));
  await expect(title(notes)).toHaveAccessibleDescription(/1 over the limit of 200/);
  await title(notes).fill("Lemons");
  await title(notes).press("Control+s");
  await expect(notes.getByText("Saved just now")).toBeVisible();
  const [{ id }] = (await tool(cli, "notes_search", { query: "lemons" })).matches;
  expect(await tool(cli, "notes_get", { id })).toMatchObject({ title: "Lemons", body });

  await notes.getByLabel("Search notes").fill("no such words");
  await expect(notes.getByText("No note matches")).toBeVisible();
  await notes.getByLabel("Search notes").fill(" GRÜßE ");
  await expect(entries(notes)).toHaveText([`Lemons${body}`]);
  const { violations } = await new AxeBuilder({ page: shell }).analyze();
  expect(violations.filter(({ impact }) => /serious|critical/.test(impact))).toEqual([]);

  await button(notes, "Delete").click();
  await expect(entries(notes)).toHaveCount(0);
  await expect(tool(cli, "notes_get", { id })).rejects.toThrow("not_found");
});

test("typing outlives a lost reply, a reload and its tile, as one note", async ({ shell, cli }) => {
  const found = async () => (await tool(cli, "notes_search", { query: "quince" })).matches;
  let notes = await openConnected(shell);
  const mend = await loseReplies(shell);
  await button(notes, "New note").click();
  await title(notes).fill("Quince");
  await expect(notes.getByRole("alert")).toContainText(`${NO_ANSWER}Try again`);
  await text(notes).pressSequentially("typed with no network");
  await expect(entries(notes).first()).toContainText("typed with no network");
  await shoot(notes, "Notes-offline");
  await shell.reload();
  await mend();
  await expect.poll(found).toMatchObject([{ excerpt: "typed with no network" }]);

  notes = await frameIn(iframes(shell, "Notes"));
  await notes.getByRole("button", { name: "Quince" }).click();
  await text(notes).fill("typed at the last moment");
  await expect(entries(notes).first()).toContainText("typed at the last moment");
  await button(shell, "Close Notes").click();
  await expect.poll(found).toMatchObject([{ excerpt: "typed at the last moment" }]);
  await tool(cli, "notes_delete", { id: (await found())[0].id });
});

test("where storage is denied, a reload asks while text is not saved", async ({ shell, cli }) => {
  await shell.addInitScript(() => {
    if (!location.pathname.endsWith("background.html")) return;
    IDBFactory.prototype.open = () => {
      throw new DOMException("Access is denied.", "SecurityError");
    };
  });
  await shell.reload();
  const notes = await openConnected(shell);
  await clickInNewFrame(button(notes, "New note"));
  // The field waits for the background, which could not connect once the network is gone.
  await expect(title(notes)).toBeVisible();
  await shell.context().setOffline(true);
  await title(notes).fill("Medlar");
  await title(notes).press("Enter");
  await expect(text(notes)).toBeFocused();
  await expect(notes.getByText("keep this page open")).toBeVisible();
  const asked = shell.waitForEvent("dialog");
  await shell.evaluate(() => void setTimeout(() => location.reload()));
  await (await asked).dismiss();
  await shell.context().setOffline(false);
  await expect(notes.getByText("Saved just now")).toBeVisible();
  const [{ id }] = (await tool(cli, "notes_search", { query: "medlar" })).matches;
  await tool(cli, "notes_delete", { id });
});

test("an agent's writes appear, and never cost the person their typing", async ({
  shell,
  mcp,
  cli,
}) => {
  const notes = await openTile(shell, "Notes");
  await expect(button(notes, "New note")).toBeVisible();
  const { id } = await agent(mcp, "notes_create", { title: "Plan", body: "First" });
  await notes.getByRole("button", { name: "Plan First" }).click();
  await agent(mcp, "notes_update", { id, body: "Second" });
  await expect(text(notes)).toHaveValue("Second");

  await text(notes).fill("Mine");
  await expect.poll(() => tool(cli, "notes_get", { id })).toMatchObject({ body: "Mine" });
  const blind = await mcp.callTool({ name: "notes_update", arguments: { id, body: "Blind" } });
  expect(blind.content[0].text).toContain("expected_revision");

  /** The person's save arrives after the agent's write. */
  async function race(typed, ...write) {
    const written = Promise.withResolvers();
    await shell.route("**/call", (route) => written.promise.then(() => route.fallback()));
    await text(notes).fill(typed);
    await expect(notes.getByText("Saving…")).toBeVisible();
    await agent(mcp, ...write);
    written.resolve();
  }
  const version = (name) => notes.getByRole("figure", { name });
  await race("Mine again", "notes_update", { id, append: "Theirs" });
  await expect(version("Your version")).toContainText("Mine again");
  await expect(version("Their version")).toContainText("Mine Theirs");
  await shoot(notes, "Notes-conflict");
  await shell.setViewportSize(PHONE);
  await shoot(notes, "Notes-conflict-phone");
  await expect.poll(() => overflows(notes)).toEqual([]);
  await button(notes, "Keep both").click();
  await expect(notes.getByText("Saved just now")).toBeVisible();
  expect(await tool(cli, "notes_delete", { id })).toMatchObject({ body: "Mine\nTheirs" });

  const [mine] = (await tool(cli, "notes_search", { query: "mine again" })).matches;
  await race("Still mine", "notes_delete", { id: mine.id });
  await expect(notes.getByText("This note was deleted elsewhere")).toBeVisible();
  await button(notes, "Save as a new note").click();
  await expect(notes.getByText("Saved just now")).toBeVisible();
  const [rescued] = (await tool(cli, "notes_search", { query: "still mine" })).matches;
  expect(await tool(cli, "notes_delete", { id: rescued.id })).toMatchObject({ body: "Still mine" });
});

test("older notes are paged in, and another app reads and steers the tile", async ({
  shell,
  mcp,
  cli,
}) => {
  const many = Array.from({ length: 21 }, (_, at) => `Paged ${at}`);
  await agent(mcp, "notes_create_many", { titles: many });
  const notes = await openTile(shell, "Notes");
  await notes.getByLabel("Search notes").fill("paged");
  await button(notes, "Search older notes").waitFor();
  await expect(entries(notes)).toHaveCount(20);
  await button(notes, "Search older notes").click();
  await expect(entries(notes)).toHaveCount(21);

  const { matches, next: oldest } = await tool(cli, "notes_search", { query: "paged" });
  const caller = await openTile(shell, "Caller");
  const allowed = async (name, args) => {
    const reply = call(caller, endpointOf(notes), name, args);
    await answer(shell, "Allow once");
    return reply;
  };
  expect(await allowed("notes_current")).toEqual({ ok: null });
  expect((await allowed("notes_show", { id: 1e9 })).error.code).toBe("not_found");
  await allowed("notes_show", { id: oldest });
  await expect(title(notes)).toHaveValue("Paged 0");
  expect((await allowed("notes_current")).ok).toMatchObject({ id: oldest, title: "Paged 0" });

  for (const { id } of [...matches, { id: oldest }]) await agent(mcp, "notes_delete", { id });
});
