import assert from "node:assert/strict";
import { test } from "node:test";

import { normalizeToolDescriptor } from "neutron-tools/protocol";

import { app, refusal, rig, settle, until } from "./rig.ts";

const MAIN = { appId: "bravo", tileId: "main" };
const NEW_TILE = "app:bravo:tile:main:instance:new";

test("the kernel lists exactly its tools, each with a valid descriptor", async (t) => {
  const tools = await rig(t).tile("alpha").exec("tools.list", null);
  assert.deepEqual(tools.map(normalizeToolDescriptor), tools);
  assert.deepEqual(tools.map(({ name }) => name).sort(), [
    "apps.describe",
    "apps.install_offer",
    "apps.list",
    "attachments.delegate",
    "audit.list",
    "backend_calls.list",
    "backend_calls.request",
    "canister.call_dialog",
    "canister.schema",
    "endpoints.list",
    "mcp.call",
    "mcp.list",
    "permissions.request",
    "settings.open_account",
    "settings.open_rule",
    "workspace.open_tile",
  ]);
});

test("apps and endpoints are described", async (t) => {
  const manifest = { description: "Keeps notes", tray: { title: "Quick" }, background: {} };
  const desk = rig(t, [app("alpha"), app("bravo", manifest, { tools: 2n })]);
  const tile = desk.tile("alpha", "one");
  desk.frame("bravo", { role: "background" });
  assert.deepEqual(await tile.exec("apps.list", null), {
    apps: [
      { id: "alpha", description: "ALPHA" },
      { id: "bravo", description: "Keeps notes" },
    ],
  });
  assert.deepEqual(await tile.exec("apps.describe", { appId: "bravo" }), {
    id: "bravo",
    name: "BRAVO",
    description: "Keeps notes",
    version: 100,
    tiles: [{ id: "main", title: "Main" }],
    background: {},
    tray: { title: "Quick" },
    untrustedMetadata: true,
  });
  await assert.rejects(tile.exec("apps.describe", { appId: "nobody" }), refusal(/No app/));
  await assert.rejects(tile.exec("apps.list", { appId: "bravo" }), refusal(/Invalid arguments/));
  const place = { tileId: "main", instanceId: "one", workspace: 1 };
  assert.deepEqual((await tile.call("kernel", "endpoints.list")).endpoints, [
    { endpoint: "kernel", role: "kernel", connected: true },
    { endpoint: tile.endpoint, role: "tile", connected: true, appId: "alpha", ...place },
    { endpoint: "app:bravo:background", role: "background", connected: false, appId: "bravo" },
    { endpoint: "app:bravo:backend", role: "backend", connected: true, appId: "bravo" },
  ]);
});

test("a click opens a tile, whose view and first call wait for its port", async (t) => {
  const desk = rig(t);
  const tile = desk.tile("bravo");
  desk.focus(tile);
  const opened = await tile.call("kernel", "workspace.open_tile", { ...MAIN, view: "inbox/7" });
  assert.deepEqual(opened, { instanceId: "new", workspace: 1, opened: true });
  assert.deepEqual([desk.seen, desk.shown], [[["openTile", "bravo", "main"]], []]);
  const call = tile.call(NEW_TILE, "echo");
  await settle();
  const fresh = desk.tile("bravo", "new").expose("echo");
  assert.deepEqual(await call, {});
  assert.deepEqual(fresh.notices("neutron:tile:view"), [
    { type: "neutron:tile:view", version: 1, view: "inbox/7" },
  ]);
});

test("an owner's click opens the form for the app's own account, and nothing else does", async (t) => {
  const desk = rig(t);
  const tile = desk.tile("alpha");
  const open = () => tile.call("kernel", "settings.open_account", { provider: "bank" });
  await assert.rejects(open(), refusal(/click or a key press/));
  desk.focus(tile);
  desk.person.role = "member";
  await assert.rejects(open(), refusal(/owner/i));
  desk.person.role = "owner";
  await open();
  assert.deepEqual(desk.seen, [["showSetting", { provider: "bank", app: "alpha" }]]);
});

test("sixteen views may wait, for ten seconds", async (t) => {
  const desk = rig(t);
  const tile = desk.tile("alpha");
  desk.focus(tile);
  const open = (view) => tile.call("kernel", "workspace.open_tile", { ...MAIN, view });
  for (let count = 0; count < 16; count++) await open("stale");
  await assert.rejects(open("extra"), refusal("UI_BUSY"));
  desk.tick(10_000);
  await open("fresh");
  const fresh = desk.tile("bravo", "new");
  await until(() => fresh.inbox.length > 0);
  assert.deepEqual(
    fresh.inbox.map(({ view }) => view),
    ["fresh"],
  );
});

test("without a click a tile must ask, and a background may not", async (t) => {
  const desk = rig(t);
  const [tile, tray] = [desk.tile("alpha"), desk.tray("alpha")];
  const open = (frame, args = MAIN) => frame.call("kernel", "workspace.open_tile", args);
  await assert.rejects(open(desk.background("alpha")), refusal("OWNER_REQUIRED"));
  await assert.rejects(open(tile, { ...MAIN, workspace: 2 }), refusal("OWNER_REQUIRED"));
  await assert.rejects(open(tile, { ...MAIN, tileId: "none" }), refusal(/no tile/));

  desk.focus(tray);
  await open(tray, { appId: "alpha", tileId: "main" });
  const [, question] = await Promise.all([open(tray), desk.allow(true)]);
  assert.deepEqual(question, {
    kind: "open_tile",
    appId: "bravo",
    appName: "BRAVO",
    tileId: "main",
    tileTitle: "Main",
    createsTile: true,
  });

  desk.focus(tile, false);
  const late = open(tile);
  const prompt = await desk.nextPrompt();
  desk.workspace = 2;
  prompt.allow(true);
  await assert.rejects(late, refusal("OWNER_REQUIRED"));
  assert.equal(desk.seen.length, 2);
});

test("an install offer needs a click, a sound URL and the owner", async (t) => {
  const desk = rig(t);
  const tile = desk.tile("alpha");
  const offer = (url, kind = "package_url") =>
    tile.call("kernel", "apps.install_offer", { kind, url });
  const url = "https://apps.example/mail.neutron?key=hunter2";
  await assert.rejects(offer(url), refusal("USER_INTERACTION_REQUIRED"));
  desk.focus(tile);
  for (const bad of [
    "http://apps.example/mail.neutron",
    "http://localhost/mail.neutron",
    "https://me:hunter2@apps.example/mail.neutron",
    "https://apps.example/mail.exe?x=.neutron",
    "javascript:mail.neutron",
  ]) {
    await assert.rejects(offer(bad), refusal(/URL/));
  }
  await assert.rejects(offer("https://apps.example/#repo=x", "repository_setup_url"), {
    name: "RepositoryProtocolError",
  });
  assert.deepEqual(desk.seen, []);

  const link = `https://apps.example/#repo=ryjl3-tyaaa-aaaaa-aaaba-cai&manifest=mail&digest=${"a".repeat(64)}`;
  const [reply] = await Promise.all([offer(` ${url}\n`), desk.allow(true)]);
  await Promise.all([offer(link, "repository_setup_url"), desk.allow(true)]);
  assert.equal(reply.presented, true);
  assert.deepEqual(desk.seen, [
    ["reviewOffer", "package_url", url],
    ["reviewOffer", "repository_setup_url", link],
  ]);
  assert.doesNotMatch(JSON.stringify(await tile.call("kernel", "audit.list")), /hunter2/);
});
