// The shell's part of a connection, with a scripted kernel. `tests/browser` has the real one.
import assert from "node:assert/strict";
import { test } from "node:test";

import { app, gate, refusal, rig, settle, until } from "./rig.ts";

const KEY = "sk-or-v1-0123456789abcdef";
const SAVED_FLOW = "neutron:connections:pending-flow:v1";
const ASKED = { provider: "openrouter" };
const SUMMARY = { appId: "chat", installationUid: "1", ...ASKED, createdAt: "7000000" };
const connections = { providers: [{ provider: "openrouter", scopes: [] }, { provider: "resend" }] };
const capabilities = { connections, background_ui_requests: { categories: ["connection"] } };

function storage() {
  const items = new Map();
  return {
    getItem: (name) => items.get(name) ?? null,
    setItem: items.set.bind(items),
    removeItem: items.delete.bind(items),
  };
}

/** Node 22 has no Web Locks. */
function locks() {
  const queues = new Map();
  return {
    request(name, ...rest) {
      const task = rest.at(-1);
      if (rest[0].ifAvailable && queues.has(name)) return task(null);
      const run = () => task({ name });
      queues.set(name, (queues.get(name) ?? Promise.resolve()).then(run, run));
      return queues.get(name);
    },
  };
}

function setUp(t) {
  const desk = rig(t, [
    app("chat", { capabilities }),
    app("rival", { capabilities }),
    app("quiet", { capabilities: { connections } }),
    app("plain"),
  ]);
  const world = { desk, keys: new Set(), begun: [], exchanged: [], visited: [], results: [] };
  const connection = (app, id = "openrouter") => ({
    app,
    installation: 1n,
    provider: { id, name: id, authorization_origin: id === "resend" ? [] : ["https://or.test"] },
    account: [],
    origin: [],
    since_ms: [],
    uses: ["connections"],
    key_at_ms: id === "openrouter" && world.keys.has(app) ? [7n] : [],
  });
  const missing = { Err: { code: "not_connected", message: "no key" } };
  Object.assign(desk.actor, {
    connection_list: async () => ({
      Ok: ["chat", "rival", "quiet"].flatMap((app) => [connection(app), connection(app, "resend")]),
    }),
    async connection_begin(request) {
      const flow_id = `flow-${world.begun.push(request)}`;
      const authorization_url = world.url ?? `https://or.test/auth?${flow_id}`;
      return { Ok: { flow_id, authorization_url, expires_at_ms: BigInt(Date.now() + 600_000) } };
    },
    async connection_complete(flow, code) {
      world.exchanged.push([flow, code]);
      await world.exchange?.();
      if (code === "bad") return { Err: { code: "exchange_failed", message: "it gave no key" } };
      world.keys.add("chat");
      return { Ok: connection("chat") };
    },
    connection_acquire: async ({ app }) => (world.keys.has(app) ? { Ok: KEY } : missing),
    async connection_remove(app) {
      const Ok = connection(app);
      return world.keys.delete(app) ? { Ok } : missing;
    },
  });

  globalThis.localStorage = storage();
  location.origin = "https://shell.test";
  navigator.locks = locks();
  desk.page.open = () => {
    const replace = (url) => world.visited.push({ url, opener: popup.opener });
    const popup = { opener: desk.page, sessionStorage: storage(), location: { replace } };
    return popup;
  };
  const callbackPage = new BroadcastChannel("neutron:connections:v1");
  callbackPage.onmessage = ({ data }) => world.results.push(data);
  t.after(() => callbackPage.close());
  return Object.assign(world, {
    callBack: (flow, outcome) =>
      callbackPage.postMessage({ type: "neutron:connection:callback", flow, ...outcome }),
    async agree() {
      (await desk.nextPrompt()).question.open();
      desk.prompt.allow(true);
    },
  });
}

test("a background connects, lists, acquires and disconnects", async (t) => {
  const world = setUp(t);
  const { desk } = world;
  const chat = desk.background("chat");
  assert.deepEqual(await chat.exec("connections.list"), []);

  const request = chat.exec("connections.request", ASKED);
  await world.agree();
  const callback_base = "https://shell.test/connections/callback.html";
  assert.deepEqual(world.begun, [
    { app: "chat", ...ASKED, callback_base, account: [], client: [] },
  ]);
  assert.deepEqual(world.visited, [{ url: "https://or.test/auth?flow-1", opener: null }]);
  assert.equal(localStorage.getItem(SAVED_FLOW), "flow-1");
  world.callBack("flow-1", { code: "good" });
  assert.deepEqual(await request, SUMMARY);
  assert.deepEqual(await until(() => world.results[0]), {
    type: "neutron:connection:result",
    flow: "flow-1",
    ok: true,
  });
  assert.equal(localStorage.getItem(SAVED_FLOW), null);

  assert.deepEqual(await chat.exec("connections.request", ASKED), SUMMARY);
  assert.equal(desk.shown.length, 1);
  assert.deepEqual(await chat.exec("connections.list"), [SUMMARY]);
  assert.deepEqual(await chat.exec("connections.list", { provider: "resend" }), []);
  assert.deepEqual(await chat.exec("connections.acquire", ASKED), { ...ASKED, credential: KEY });
  assert.deepEqual(await chat.call("kernel", "audit.list"), { entries: [] });

  const removal = chat.exec("connections.disconnect", ASKED);
  assert.equal((await desk.allow(true)).kind, "disconnect");
  assert.deepEqual(await removal, SUMMARY);
  for (const action of ["connections.acquire", "connections.disconnect"]) {
    await assert.rejects(chat.exec(action, ASKED), refusal(undefined));
  }
  assert.equal(desk.shown.length, 2);
});

test("only the app's own background gets its key, and only for what it declares", async (t) => {
  const { desk, keys, begun } = setUp(t);
  keys.add("chat");
  const [chat, rival, quiet, plain] = desk.apps.map(({ id }) => desk.background(id));
  const invocation = { id: "a".repeat(32), rootId: "a".repeat(32), capability: "b".repeat(64) };
  for (const verb of ["request", "list", "acquire", "disconnect"]) {
    for (const [frame, payload, expected, context] of [
      [desk.tile("chat"), ASKED, "INVALID_REQUEST"],
      [plain, ASKED, "OWNER_REQUIRED"],
      [chat, { provider: "acme" }, "OWNER_REQUIRED"],
      [chat, { provider: "Open Router" }, /must match/],
      [rival, { ...ASKED, appId: "chat" }, /only the keys provider/],
      [chat, ASKED, "INVOCATION_INVALID", { invocation }],
    ]) {
      await assert.rejects(frame.exec(`connections.${verb}`, payload, context), refusal(expected));
    }
  }
  assert.deepEqual(await rival.exec("connections.list"), []);
  await assert.rejects(rival.exec("connections.acquire", ASKED), refusal(/not connected/));
  await assert.rejects(quiet.exec("connections.request", ASKED), refusal("OWNER_REQUIRED"));
  await assert.rejects(chat.exec("connections.request", { provider: "resend" }), refusal(/Paste/));
  assert.deepEqual([desk.shown, begun], [[], []]);
});

test("an address that is not the provider's own is never offered", async (t) => {
  const world = setUp(t);
  const chat = world.desk.background("chat");
  for (const url of ["http://or.test/", "https://or.test.evil.test/", "https://me@or.test/", "/"]) {
    world.url = url;
    await assert.rejects(chat.exec("connections.request", ASKED), refusal(/is not that of/));
  }
  assert.deepEqual(world.desk.shown, []);
});

test("a flow is exchanged once, and a foreign or refused one never", async (t) => {
  const world = setUp(t);
  const { desk } = world;
  const refused = desk.background("rival").exec("connections.request", ASKED);
  (await desk.nextPrompt()).reject();
  await assert.rejects(refused, refusal(/User rejected/));

  const request = desk.background("chat").exec("connections.request", ASKED);
  await world.agree();
  world.exchange = gate();
  for (const flow of ["flow-1", "flow-9"]) world.callBack(flow, { code: "foreign" });
  for (const code of ["good", "good", "other"]) world.callBack("flow-2", { code });
  await until(() => world.exchanged.length);
  await settle();
  world.exchange.open();
  await request;
  world.callBack("flow-2", { code: "good" });
  await settle();
  assert.deepEqual(world.exchanged, [["flow-2", "good"]]);
});

test("a denial, a failed exchange or ten minutes end the request, and it can be made again", async (t) => {
  const world = setUp(t);
  const chat = world.desk.background("chat");
  for (const [end, expected] of [
    [() => world.callBack("flow-1", { error: "access_denied" }), /access_denied/],
    [() => world.callBack("flow-2", { code: "bad" }), /gave no key/],
    [() => world.desk.tick(600_000), "REQUEST_EXPIRED"],
  ]) {
    const request = chat.exec("connections.request", ASKED);
    await world.agree();
    end();
    await assert.rejects(request, refusal(expected));
  }
  assert.deepEqual([world.begun.length, world.exchanged], [3, [["flow-2", "bad"]]]);
});

test("a background that restarts keeps its flow, whose callback withdraws the new prompt", async (t) => {
  const world = setUp(t);
  const first = world.desk.background("chat");
  void first.exec("connections.request", ASKED);
  await world.agree();
  first.close();

  const request = world.desk.background("chat").exec("connections.request", ASKED);
  await world.desk.nextPrompt();
  world.callBack("flow-1", { code: "good" });
  assert.deepEqual(await request, SUMMARY);
  await settle();
  assert.deepEqual([world.begun.length, world.desk.prompt], [1, undefined]);
  assert.deepEqual([...world.keys], ["chat"]);
});

test("a background that vanishes during the exchange is disconnected again", async (t) => {
  const world = setUp(t);
  const remove = t.mock.method(world.desk.actor, "connection_remove");
  const chat = world.desk.background("chat");
  void chat.exec("connections.request", ASKED);
  await world.agree();
  world.exchange = gate();
  world.callBack("flow-1", { code: "good" });
  await until(() => world.exchanged.length);
  chat.close();
  world.exchange.open();
  await until(() => remove.mock.callCount());
  assert.deepEqual(remove.mock.calls[0].arguments, ["chat", "openrouter", []]);
});

test("a background has 8 requests in flight", async (t) => {
  const { desk } = setUp(t);
  const kernel = gate();
  const { mock } = t.mock.method(desk.actor, "connection_list", kernel);
  const chat = desk.background("chat");
  const requests = Array.from({ length: 9 }, () => chat.exec("connections.list"));
  const outcomes = Promise.allSettled(requests);
  await settle();
  assert.equal(mock.callCount(), 8);
  kernel.open({ Ok: [] });
  assert.deepEqual(
    (await outcomes).map(({ value, reason }) => value ?? reason.code),
    [...Array(8).fill([]), "UI_BUSY"],
  );
  assert.deepEqual(await chat.exec("connections.list"), []);
});
