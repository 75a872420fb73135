// Requests from a frame: their wire form, progress, timeouts and errors.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as app from "neutron-tools/app";
import { execPort, executeExposedAction, expose } from "neutron-tools/kernel";
import { Channel } from "neutron-tools/src/wire/channel.js";

import { connectedShell, K } from "./support/shell.ts";

const CALL = { target: "app:mail:background", name: "send" };
const STATUS = { eligible: true, enabled: false, running: false, entrypoints: ["run"] };
const SUMMARY = { appId: "note", installationUid: "1", provider: "openrouter", createdAt: "5" };
const PROVIDER = { provider: "openrouter" };
const OTHER = { canister: "ryjl3-tyaaa-aaaaa-aaaba-cai", method: "go" };
const kernelTool = (name, args = {}) => ["tools.call", { target: "kernel", name, arguments: args }];

test("each helper sends its action and payload", async (t) => {
  const shell = await connectedShell(t);
  const offer = { kind: "package_url", url: "https://a.example/x.neutron" };
  for (const [call, [action, payload], reply = null] of [
    [() => app.callTool(CALL), ["tools.call", { ...CALL, arguments: {} }]],
    [
      () => app.callTool(CALL, { control: "cancel" }),
      ["tools.call.control", { ...CALL, arguments: {} }],
    ],
    [() => app.listTools(), ["tools.list", { target: "kernel" }], []],
    [() => app.listApps(), kernelTool("apps.list")],
    [() => app.describeApp("mail"), kernelTool("apps.describe", { appId: "mail" })],
    [() => app.createMsgBusClient().listEndpoints(), kernelTool("endpoints.list")],
    [
      () => app.openAppTile({ appId: "mail", tileId: "in", view: undefined }),
      kernelTool("workspace.open_tile", { appId: "mail", tileId: "in" }),
    ],
    [() => app.offerAppInstall(offer), kernelTool("apps.install_offer", offer)],
    [
      () => app.callCanisterDialog(OTHER),
      kernelTool("canister.call_dialog", { ...OTHER, args: [] }),
    ],
    [
      () => app.createCanisterClient(OTHER.canister).methodSchema("go"),
      kernelTool("canister.schema", OTHER),
      { input: {}, output: {} },
    ],
    [
      () => app.requestBackendCallReservations({ actions: [] }),
      kernelTool("backend_calls.request", { actions: [] }),
    ],
    [() => app.listBackendCallReservations(), kernelTool("backend_calls.list")],
    [() => app.copyToClipboard("hi"), ["clipboard.write_text", { text: "hi" }]],
    [
      () => app.publishAppStateChange("notes", 7),
      ["app.state.publish", { topic: "notes", revision: "7" }],
    ],
    [() => app.setTrayState({ badge: 3 }), ["tray.set_state", { badge: 3 }]],
    [() => app.setUnsaved(true), ["tile.set_unsaved", { unsaved: true }]],
    [() => app.dismissTray(), ["tray.dismiss", {}]],
    [() => app.requestAgentMode("run"), ["agent.mode.request", { entrypoint: "run" }], STATUS],
    [() => app.getAgentModeStatus(), ["agent.mode.status", {}], STATUS],
    [() => app.disableAgentMode(), ["agent.mode.disable", {}], STATUS],
    [() => app.requestConnection(PROVIDER), ["connections.request", PROVIDER], SUMMARY],
    [() => app.listConnections(), ["connections.list", {}], [SUMMARY]],
    [
      () => app.acquireConnectionCredential("openrouter"),
      ["connections.acquire", PROVIDER],
      { ...PROVIDER, credential: "k" },
    ],
    [() => app.disconnectConnection("openrouter"), ["connections.disconnect", PROVIDER], SUMMARY],
  ]) {
    const [, sent] = await Promise.all([call(), shell.answer(reply)]);
    assert.deepEqual(sent, { action, payload });
  }
});

test("a connection summary with an extra key is refused", async (t) => {
  const shell = await connectedShell(t);
  void shell.answer({ ...SUMMARY, credential: "secret" });
  await assert.rejects(app.requestConnection(PROVIDER), /malformed/);
});

test("progress reaches its own call, within its limits", async (t) => {
  const shell = await connectedShell(t);
  const seen = [];
  const call = app.callTool(CALL, { onProgress: (value) => seen.push(value) });
  const { id } = await shell.next();
  shell.send({ type: "progress", id: id + 1, value: "another's" });
  shell.send({ type: "progress", id, value: "x".repeat(65_536) });
  for (let value = 0; value < 2100; value++) shell.send({ type: "progress", id, value });
  shell.send({ type: "response", id: id + 1, ok: "another's" });
  shell.send({ type: "response", id, ok: "done" });
  assert.equal(await call, "done");
  assert.deepEqual(seen, [...Array(1999).keys()]);
});

test("each call has its own timeout", async (t) => {
  const shell = await connectedShell(t);
  const patient = app.callTool(CALL, 300);
  await assert.rejects(app.callTool(CALL, 0.01), { message: "Timeout after 0.01 seconds" });
  await assert.rejects(app.callTool(CALL, 1.1), { message: "Timeout after 1.1 seconds" });
  await shell.answer("late");
  assert.equal(await patient, "late");
});

test("a wire error becomes an Error", async (t) => {
  const shell = await connectedShell(t);
  const paused = {
    name: "KernelPolicyError",
    message: "Paused",
    code: "APP_PAUSED",
    retryAfterMs: 9,
  };
  for (const [error, expected] of [
    [paused, paused],
    ["User rejected", { message: "User rejected" }],
    [
      { reason: "Full", free: 0 },
      { message: "Full", cause: { reason: "Full", free: 0 } },
    ],
    [{ too_long: "title" }, { message: "too_long: title" }],
    [null, { message: "Request failed" }],
  ]) {
    const call = app.callTool(CALL);
    shell.send({ type: "response", id: (await shell.next()).id, error });
    await assert.rejects(call, expected);
  }
  assert.deepEqual(
    app.serializeError(new app.KernelPolicyError("APP_PAUSED", "Paused", { retryAfterMs: 9 })),
    paused,
  );
});

test("an oversized payload is not sent, and an oversized reply not accepted", async (t) => {
  const shell = await connectedShell(t);
  const big = "x".repeat(app.MSG_BUS_MAX_PAYLOAD_BYTES);
  await assert.rejects(app.exec("big", big), /Payload exceeds/);
  const call = app.exec("small");
  assert.equal((await shell.answer(big)).action, "small");
  await assert.rejects(call, /Result exceeds/);
});

test("a wallet session ends once, and takes no request after that", async (t) => {
  const shell = await connectedShell(t);
  const sessionId = "f".repeat(32);
  void shell.answer({ sessionId, provider: { name: "Wallet", rdns: null } });
  const wallet = await app.connectEthereumProvider();
  assert.deepEqual(wallet.info, { name: "Wallet", rdns: null });
  assert.deepEqual(
    await Promise.all([wallet.provider.request({ method: "eth_chainId" }), shell.answer("0x1")]),
    ["0x1", { action: "ethereum_provider.request", payload: { sessionId, method: "eth_chainId" } }],
  );
  const [ended] = await Promise.all([shell.answer(null), wallet.close(), wallet.close()]);
  assert.deepEqual(ended, { action: "ethereum_provider.end", payload: { sessionId } });
  await assert.rejects(wallet.provider.request({ method: "eth_chainId" }), /closed/);
});

test("views are buffered until there is a listener, and state changes are not", async (t) => {
  const shell = await connectedShell(t);
  const drain = () => shell.ask("__neutron_msgbus_tools_list", null);
  const state = (topic, revision) =>
    shell.send({ type: "neutron:app:state", version: 1, topic, revision });
  for (let n = 0; n < 10; n++) shell.send({ type: "neutron:tile:view", version: 1, view: `v${n}` });
  state("notes", "1");
  await drain();
  const seen = [];
  app.onTileViewRequest((view) => seen.push(view));
  const stop = app.onAppStateChange("notes", ({ revision }) => seen.push(revision));
  state("notes", "2");
  state("other", "3");
  state("notes", "04");
  await drain();
  stop();
  state("notes", "5");
  await drain();
  assert.deepEqual(seen, ["v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "2"]);
});

test("the canister id comes from the URL, or else from the id file", async () => {
  const fetcher = async (path) => Response.json({ id: path === "/pkg/id.json" && "from-file" });
  assert.equal(await app.loadNeutronCanisterId(undefined, fetcher, `https://${K}.icp0.io/`), K);
  assert.equal(
    await app.loadNeutronCanisterId(undefined, fetcher, "https://a.example/"),
    "from-file",
  );
});

test("a shell's exposed action checks its payload", async (t) => {
  const { port1, port2 } = new MessageChannel();
  t.after(() => port1.close());
  expose("double", (payload) => payload * 2, { schema: { type: "number" } });
  new Channel(port2, {
    exec: ({ action, payload }) =>
      executeExposedAction(action, payload, { source: null, origin: "null" }),
  });
  assert.deepEqual(
    await Promise.all([execPort(port1, "double", 2), execPort(port1, "double", 3)]),
    [4, 6],
  );
  await assert.rejects(execPort(port1, "double", "2"), /Invalid payload for action 'double'/);
  await assert.rejects(execPort(port1, "triple", 2), /Unknown action/);
});
