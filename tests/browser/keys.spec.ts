// vetKeys from end to end: encrypted notes, and the Keys page.
import { join } from "node:path";

import AxeBuilder from "@axe-core/playwright";
import { Ed25519KeyIdentity } from "@icp-sdk/core/identity";

import {
  answer,
  button,
  call,
  clickInNewFrame,
  dialog,
  endpointOf,
  expect,
  frameIn,
  iframes,
  openSettings,
  openTile,
  pair,
  test,
} from "./fixtures.ts";
import { root } from "./harness/instance.ts";
import { expectSound } from "./harness/inspect.ts";
import { placesHolding } from "./harness/journal.ts";

// Repeated, so that no boundary between two pages of memory can hide every copy.
const SECRET = { title: "Quokka-vault", body: `\uFEFFGrüße 🍋 ${"zebra-4711 ".repeat(3)}` };
const PLAIN = { title: "Shopping", body: "walrus-0815 ".repeat(3) };

const title = (notes) => notes.getByLabel("Title", { exact: true });
const text = (notes) => notes.getByLabel("Text", { exact: true });
const entry = (notes, name) => notes.getByRole("listitem").getByRole("button", { name });
const keyRow = (shell) => shell.getByRole("listitem", { name: "Notes: notes" });
const tool = (cli, name, args = {}) => cli("call", name, JSON.stringify(args));

async function write(notes, note) {
  await expect(title(notes)).toHaveValue("");
  await title(notes).fill(note.title);
  await text(notes).fill(note.body);
  await expect(notes.getByText("Saved just now")).toBeVisible();
}

async function expectToRead(notes, note) {
  await entry(notes, note.title).click();
  await expect(text(notes)).toHaveValue(note.body);
}

/** Looks at the Keys page afresh, and goes back to the desktop. */
async function onKeysPage(shell, act) {
  await openSettings(shell, "Keys");
  await act(keyRow(shell));
  await shell.goto(shell.url().replace(/#.*/, "#"));
}

async function change(shell, name, confirmation = name) {
  await button(keyRow(shell), name).click();
  await answer(shell, confirmation);
}

/** Unlike `expectSound`, it looks inside the frames. */
async function expectAccessible(shell) {
  for (const colorScheme of ["dark", "light"]) {
    await shell.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page: shell }).analyze();
    expect(violations.filter(({ impact }) => /serious|critical/.test(impact))).toEqual([]);
  }
}

async function reinstallNotes(cli) {
  await cli("app", "remove", "notes", "--yes");
  await cli("app", "install", join(root, "dist/apps/notes.neutron"), "--yes");
}

test.use({ reducedMotion: "reduce" });
test.describe.configure({ timeout: 240_000 });

test("an encrypted note outlives a reload and a rotation, and no canister sees its text", async ({
  shell,
  newContext,
  mcp,
  cli,
  instance,
}) => {
  const sent = [];
  shell.on("request", (request) => sent.push(request.postDataBuffer() ?? Buffer.alloc(0)));
  let notes = await openTile(shell, "Notes");
  await clickInNewFrame(button(notes, "New note"));
  await write(notes, PLAIN);
  await button(notes, "New encrypted note").click();
  await expect(dialog(shell)).toContainText("Give this app an encryption key?");
  await expect(button(shell, "Reserve")).toBeEnabled();
  await expectSound(shell);
  await answer(shell, "Reserve");
  await write(notes, SECRET);
  const [standIn] = (await tool(cli, "notes_search")).matches;
  const { id } = standIn;

  await test.step("agents and other apps see only that it exists", async () => {
    expect(standIn).toEqual({ id, title: "Encrypted note", excerpt: "", encrypted: true });
    expect((await tool(cli, "notes_search", { query: "zebra" })).matches).toEqual([]);
    const hidden = { id, title: "Encrypted note", body: "", encrypted: true };
    const read = await mcp.callTool({ name: "notes_get", arguments: { id } });
    expect(JSON.parse(read.content[0].text)).toMatchObject(hidden);
    await expect(
      cli("call", "notes_sealed_get", JSON.stringify({ id }), "--as", "dev"),
    ).rejects.toThrow("unknown_tool");

    const caller = await openTile(shell, "Caller");
    const current = call(caller, endpointOf(notes), "notes_current");
    await answer(shell, "Allow once");
    expect((await current).ok).toMatchObject(hidden);
    const { error } = await call(caller, "app:notes:background", "seal", PLAIN);
    expect(error.message).toMatch(/Unknown tool/);
  });

  await test.step("a reload costs no second derivation", async () => {
    await shell.reload();
    notes = await frameIn(iframes(shell, "Notes"));
    await expectToRead(notes, SECRET);
    await onKeysPage(shell, async (row) => {
      await expect(row).toContainText("1 derivation,");
      await change(shell, "Rotate");
      await expect(row).toContainText(/Current.*Generation 2.*Previous.*Generation 1/);
      await expectSound(shell);
    });
  });

  await test.step("another device reads it after the rotation, but cannot change the key", async () => {
    const other = await (await newContext()).newPage();
    await pair(other, (await cli("pair")).link);
    await expectToRead(await openTile(other, "Notes"), SECRET);
    await openSettings(other, "Keys");
    await expect(keyRow(other)).toContainText("Only its holder can change this key.");
    await other.close();
  });

  await test.step("once encrypted again, it needs the old generation no more", async () => {
    await expect(notes.getByText("1 note uses the old key")).toBeVisible();
    await expectAccessible(shell);
    await button(notes, "Re-encrypt").click();
    await expect(notes.getByText("1 note uses the old key")).toBeHidden();
    await onKeysPage(shell, () => change(shell, "Retire generation 1", "Retire generation"));
    await shell.reload();
    notes = await frameIn(iframes(shell, "Notes"));
    await expectToRead(notes, SECRET);
  });

  await test.step("a disabled key locks it, and is erased from the browser", async () => {
    await onKeysPage(shell, () => change(shell, "Disable"));
    await expect(notes.getByText("The key of Notes is disabled.")).toBeVisible();
    await expect(entry(notes, "Encrypted note")).toBeVisible();
    await onKeysPage(shell, async (row) => {
      await expect(row).toContainText("3 derivations,");
      await change(shell, "Enable");
    });
    await expectToRead(notes, SECRET);
    await onKeysPage(shell, (row) => expect(row).toContainText("4 derivations,"));
  });

  await test.step("an edit stays encrypted, even when its note is deleted meanwhile", async () => {
    await text(notes).fill(`${SECRET.body}edited`);
    await expect
      .poll(() => tool(cli, "notes_sealed_get", { id }))
      .toMatchObject({ stamp: { revision: 3 } });
    await expect(notes.getByText("Saved just now")).toBeVisible();
    await shell.route(
      "**/call",
      async (route) => {
        await tool(cli, "notes_sealed_delete", { id });
        await route.fallback();
      },
      { times: 1 },
    );
    await text(notes).fill(SECRET.body);
    await expect(notes.getByText("This note was deleted elsewhere")).toBeVisible();
    await button(notes, "Save as a new note").click();
    await expect(notes.getByText("Saved just now")).toBeVisible();
  });

  await test.step("undoing in a plain note brings back nothing of it", async () => {
    await text(notes).press("Control+a");
    await text(notes).press("Backspace");
    await shell.keyboard.insertText(SECRET.body);
    await expectToRead(notes, PLAIN);
    for (const key of ["Control+z", "Control+z", "Control+Shift+z"]) {
      await text(notes).press(key);
      await expect(text(notes)).toHaveValue(PLAIN.body);
    }
    await expectToRead(notes, SECRET);
    await expect(notes.getByText("Saved just now")).toBeVisible();
  });

  await test.step("the plain note's text is in the canisters, and this one's is nowhere", async () => {
    const texts = ["walrus-0815", "zebra-4711", SECRET.title];
    expect(await placesHolding(instance, texts)).toEqual([
      expect.arrayContaining(["heap", "stable"]),
      [],
      [],
    ]);
    const wasSent = texts.map((text) => sent.some((body) => body.includes(text)));
    expect(wasSent).toEqual([true, false, false]);
  });

  await test.step("a reinstalled app gets another key", async () => {
    const newest = async () => {
      const [{ id }] = (await tool(cli, "notes_search")).matches;
      return (await tool(cli, "notes_sealed_get", { id })).ciphertext;
    };
    const openCopy = async (ciphertext) => {
      const entries = notes.getByRole("navigation").getByRole("listitem");
      const before = await entries.count();
      await tool(cli, "notes_sealed_create", { ciphertext });
      await expect(entries).toHaveCount(before + 1);
      await entries.first().click();
    };
    const old = await newest();
    await openCopy(old);
    await expect(text(notes)).toHaveValue(SECRET.body);

    await reinstallNotes(cli);
    await shell.reload();
    await onKeysPage(shell, () => change(shell, "Reserve"));
    notes = await openTile(shell, "Notes");
    await clickInNewFrame(button(notes, "New encrypted note"));
    await write(notes, { title: "Afresh", body: "" });
    await expect(entry(notes, "Afresh Encrypted")).toBeVisible();
    const { key } = await newest();
    expect(key).not.toBe(old.key);
    await openCopy({ ...old, key });
    await expect(notes.getByText("its key does not open it")).toBeVisible();
  });

  await test.step("a note whose key was retired can still be deleted", async () => {
    await onKeysPage(shell, async () => {
      await button(keyRow(shell), "Retire key").click();
      await expect(dialog(shell)).toContainText("can never be read again");
      await expectSound(shell);
      await answer(shell, "Retire key");
    });
    await expect(notes.getByText("Its key was retired")).toBeVisible();
    for (const left of [1, 0]) {
      await entry(notes, "Encrypted note").first().click();
      await button(notes, "Delete").click();
      await expect(entry(notes, "Encrypted note")).toHaveCount(left);
    }
  });
});

test("a key is transferred, and is any owner's once its holder has gone", async ({
  shell,
  cli,
}) => {
  const heir = Ed25519KeyIdentity.generate().getPrincipal().toText();
  await cli("owner", "add", heir);
  await openSettings(shell, "Keys");
  await change(shell, "Reserve");
  await button(keyRow(shell), "Transfer").click();
  await dialog(shell).getByLabel("New holder").selectOption(heir);
  await answer(shell, "Transfer");
  await expect(keyRow(shell)).toContainText(heir);
  await expect(keyRow(shell).getByRole("button")).toHaveCount(0);

  await cli("owner", "remove", heir);
  await shell.reload();
  await expect(keyRow(shell)).toContainText("No longer an owner");
  await change(shell, "Retire key");
  await expect(keyRow(shell)).toContainText("Not reserved");
});
