import assert from "node:assert/strict";
import { test } from "node:test";

import { IDL } from "@icp-sdk/core/candid";

import { ANY, app, gate, refusal, rig, until } from "./rig.ts";

const BACKEND = "app:bravo:backend";
const MANIFEST = {
  func: { reverse: { type: "query" } },
  capabilities: { preapproved_self_calls: { methods: ["reverse"] } },
};
const bravo = (release = 1n) => app("bravo", MANIFEST, { tools: 1n, release });

function withKernel(t) {
  const desk = rig(t, [app("alpha"), bravo()]);
  const frames = [];
  const call = async ({ credential: [{ frame }], arguments: json }) => {
    frames.push(frame);
    return { Ok: { json, row: [] } };
  };
  const descriptor = JSON.stringify({ name: "search", inputSchema: ANY });
  const BLOB = IDL.Vec(IDL.Nat8);
  Object.assign(desk.actor, {
    call,
    call_query: call,
    tools: async () => ({ Ok: { tools: [{ app: "bravo", descriptor }], unavailable: [] } }),
    app_interface: async () => ({
      Ok: ["service : { app_bravo__reverse : (blob) -> (blob) query }"],
    }),
    function_query: async ({ arguments: message }) => ({
      Ok: IDL.encode([BLOB], [IDL.decode([BLOB], message)[0].toReversed()]),
    }),
  });
  return { desk, frames };
}

function reverse(frame, bytes, changes = {}) {
  const { buffer: data, byteLength } = Uint8Array.from(bytes);
  const call = { tool: "canister.query_self", method: "reverse", args: [null] };
  const blobs = [{ path: [0], byteLength, data }];
  return frame.request({ type: "neutron:self-call:exec", version: 1, ...call, blobs, ...changes }, [
    data,
  ]);
}

test("an app reaches its own backend's tools unasked", async (t) => {
  const { desk, frames } = withKernel(t);
  const tile = desk.tile("bravo");
  assert.deepEqual(await tile.list(BACKEND), [{ name: "search", inputSchema: ANY }]);
  assert.deepEqual(await tile.call(BACKEND, "search", { q: 1 }), { q: 1 });
  assert.deepEqual([frames, desk.shown], [[{ app: "bravo", release: 1n, consented: false }], []]);
  await assert.rejects(tile.call("app:alpha:backend", "search"), refusal(/Unknown endpoint/));
});

test("a write keeps its idempotency key until a frame has had its result", async (t) => {
  const { desk } = withKernel(t);
  const keys = [];
  let reply;
  desk.actor.call_query = async () => ({ Err: { code: "not_a_query", message: "" } });
  desk.actor.call = ({ idempotency_key: [key] }) => (keys.push(key), reply());
  const answered = async () => ({ Ok: { json: "1", row: [] } });
  const lost = () => Promise.reject(new TypeError("Failed to fetch"));
  let tile = desk.tile("bravo");
  const write = (n, fate) => ((reply = fate), tile.call(BACKEND, "add", { n }).catch(() => {}));
  const firstUses = () => {
    const used = keys.splice(0);
    return used.map((key) => used.indexOf(key));
  };

  for (const fate of [lost, lost, answered, answered]) await write(1, fate);
  assert.deepEqual(firstUses(), [0, 0, 0, 3]);

  await write(1, lost);
  await write(2, answered);
  await write(1, answered);
  assert.deepEqual(firstUses(), [0, 1, 2]);

  const slow = gate();
  for (const count of [1, 2]) {
    void write(1, slow);
    await until(() => keys.length === count);
  }
  tile.close();
  tile = desk.tile("bravo");
  await write(1, answered);
  assert.deepEqual(firstUses(), [0, 1, 0]);

  await tile.exec("tools.call", { target: BACKEND, name: "add", idempotencyKey: "mine" });
  assert.deepEqual(keys, ["mine"]);
});

test("undo is offered for a person's undoable deletes, and for no other write", async (t) => {
  const desk = rig(t, [app("carol", { background: { path: "b.html" } }, { tools: 1n })]);
  const route = (method) => ({ "neutron:route": { method, path: "/api/carol" } });
  const undoable = { "neutron:undo": "undoable" };
  const marks = {
    routed: { ...undoable, ...route("DELETE") },
    hinted: { ...undoable, destructiveHint: true },
    edit: { ...undoable, ...route("PATCH") },
    protective: { "neutron:undo": "protective", ...route("DELETE") },
    unguarded: route("DELETE"),
  };
  const tools = Object.entries(marks).map(([name, annotations]) => ({
    app: "carol",
    descriptor: JSON.stringify({ name, inputSchema: ANY, annotations }),
  }));
  let row = 0n;
  Object.assign(desk.actor, {
    tools: async () => ({ Ok: { tools, unavailable: [] } }),
    call_query: async () => ({ Err: { code: "not_a_query", message: "" } }),
    call: async () => ({ Ok: { json: "1", row: [++row] } }),
  });
  await desk.background("carol").call("app:carol:backend", "routed");
  const tile = desk.tile("carol");
  for (const name of Object.keys(marks)) await tile.call("app:carol:backend", name);
  assert.deepEqual(desk.seen, [
    ["offerUndo", "carol", 2n],
    ["offerUndo", "carol", 3n],
  ]);
});

test("a session grant to another app's backend ends with its release", async (t) => {
  const { desk, frames } = withKernel(t);
  const tile = desk.tile("alpha");
  await assert.rejects(tile.call(BACKEND, "absent"), refusal(/Unknown tool/));
  const [, question] = await Promise.all([tile.call(BACKEND, "search"), desk.allow("session")]);
  assert.equal(question.target.role, "backend");
  await tile.call(BACKEND, "search");
  assert.deepEqual(frames, Array(2).fill({ app: "alpha", release: 1n, consented: true }));

  desk.apps = [app("alpha"), bravo(2n)];
  assert.deepEqual(desk.bus.sessionGrants(), []);
  const call = tile.call(BACKEND, "search");
  const prompt = await desk.nextPrompt();
  desk.apps = [app("alpha"), bravo(3n)];
  prompt.allow("once");
  await assert.rejects(call, refusal("REQUEST_CANCELLED"));
  assert.equal(frames.length, 2);
});

test("always, for a backend's tool, is one of the kernel's grants", async (t) => {
  const { desk, frames } = withKernel(t);
  desk.actor.app_grant = async (id, tool) => {
    desk.apps = [app(id, {}, { grants: [{ app: "bravo", tool }] }), bravo()];
    return { Ok: null };
  };
  await Promise.all([desk.tile("alpha").call(BACKEND, "search"), desk.allow("always")]);
  await desk.tile("alpha").call(BACKEND, "search");
  assert.deepEqual([frames.length, desk.shown.length], [2, 1]);
});

test("a self call is answered in its own envelope, and audited by sizes", async (t) => {
  const tile = withKernel(t).desk.tile("bravo");
  const { response } = await reverse(tile, [1, 2, 3]);
  assert.deepEqual(response, {
    type: "neutron:self-call:response",
    version: 1,
    id: 1,
    ok: null,
    blobs: [{ path: [], byteLength: 3, data: Uint8Array.of(3, 2, 1).buffer }],
  });
  const [entry] = (await tile.call("kernel", "audit.list")).entries;
  assert.deepEqual(entry.arguments, { method: "reverse", mode: "query", metadataBytes: 6 });
  assert.deepEqual(entry.binaryFields, {
    input: { count: 1, bytes: 3 },
    output: { count: 1, bytes: 3 },
  });

  const invocation = { id: "a".repeat(32), rootId: "a".repeat(32), capability: "b".repeat(64) };
  for (const [code, changes] of [
    ["INVOCATION_INVALID", { context: { invocation } }],
    ["OWNER_REQUIRED", { tool: "backend_calls.request", actions: [] }],
  ]) {
    const { error, ...rest } = (await reverse(tile, [], changes)).response;
    assert.deepEqual([error.code, Object.keys(rest)], [code, ["type", "version", "id"]]);
  }
});

test("self calls count in flight, and draw on the byte budget", async (t) => {
  const { desk } = withKernel(t);
  const tile = desk.tile("bravo");
  const held = gate();
  const query = t.mock.method(desk.actor, "function_query", held);
  const codeOf = async (reply) => (await reply).response.error.code;
  const large = new Uint8Array(1_900_000);
  const calls = Array.from({ length: 7 }, () => reverse(tile, large));
  assert.equal(await codeOf(reverse(tile, [])), "ATTACHMENT_BUSY");
  await until(() => query.mock.callCount() === 7);

  const other = desk.tile("bravo");
  calls.push(...Array.from({ length: 8 }, () => reverse(other, [])));
  assert.equal(await codeOf(reverse(other, [])), "UI_BUSY");
  held.open({ Err: { code: "stopped", message: "The app is stopped." } });
  assert.deepEqual(await Promise.all(calls.map(codeOf)), Array(15).fill("stopped"));
  assert.equal(await codeOf(reverse(tile, large)), "stopped");
});

test("the canister tools refuse the kernel and the management canister", async (t) => {
  const tile = withKernel(t).desk.tile("bravo");
  const [kernel, method] = ["rrkah-fqaaa-aaaaa-aaaaq-cai", "reverse"];
  const dialog = (canister) => tile.call("kernel", "canister.call_dialog", { canister, method });
  await assert.rejects(dialog(kernel), refusal("INVALID_REQUEST"));
  await assert.rejects(dialog("aaaaa-aa"), refusal("OWNER_REQUIRED"));
  const { input } = await tile.call("kernel", "canister.schema", { canister: kernel, method });
  assert.equal(input.maxItems, 1);
});
