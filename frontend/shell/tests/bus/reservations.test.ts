import assert from "node:assert/strict";
import { test } from "node:test";

import { Principal } from "@icp-sdk/core/principal";

import { backend, LEDGER } from "../candid/support.ts";
import { app, refusal, rig } from "./rig.ts";

const OWNER = Principal.selfAuthenticating(new Uint8Array(32));
const EXACT = { kind: "exact", principal: LEDGER, method: "icrc1_fee" };
const ANYWHERE = { kind: "method", method: "ping" };
const capabilities = {
  backend_calls: { description: "Pays", reservation_scopes: ["exact", "method"] },
};
const reserve = (scope) => ({ kind: "reserve", scope });

const held = (app, scope, installation = 1n) => ({
  id: 4n,
  app,
  installation,
  scope,
  created_at_ms: 7n,
  created_by: OWNER,
});

/** Answers with what was reserved, and notes each change. */
function changing(changes) {
  return async (app, actions) => {
    changes.push([app, actions]);
    return { Ok: actions.flatMap(({ reserve }) => (reserve ? [held(app, reserve)] : [])) };
  };
}

function setUp(t) {
  const desk = rig(t, [app("payer", { capabilities }), app("plain")]);
  const changes = [];
  desk.actor.reservation_change = changing(changes);
  const request = (frame, actions) => frame.call("kernel", "backend_calls.request", { actions });
  return { desk, changes, request };
}

test("one prompt covers all the changes, and a refusal changes nothing", async (t) => {
  const { desk, changes, request } = setUp(t);
  const tile = desk.tile("payer");
  const asked = request(tile, [reserve(EXACT), { kind: "release", scope: ANYWHERE }]);
  const { question } = await desk.nextPrompt();
  assert.deepEqual([question.kind, question.changes.length, changes], ["backend_access", 2, []]);
  desk.prompt.allow(true);
  assert.deepEqual((await asked).reservations, [
    {
      id: "4",
      appId: "payer",
      installationUid: "1",
      scopeKind: "exact",
      principal: LEDGER,
      method: "icrc1_fee",
      createdAt: "7000000",
      createdBy: OWNER.toText(),
    },
  ]);
  const exact = { principal: [Principal.fromText(LEDGER)], method: ["icrc1_fee"] };
  const anywhere = { principal: [], method: ["ping"] };
  assert.deepEqual(changes, [["payer", [{ reserve: exact }, { release: anywhere }]]]);

  const refused = request(tile, [reserve(ANYWHERE)]);
  (await desk.nextPrompt()).reject();
  await assert.rejects(refused, refusal(/User rejected/));
  assert.equal(changes.length, 1);
});

test("what a frame may not ask is refused before any prompt", async (t) => {
  const { desk, changes, request } = setUp(t);
  const tile = desk.tile("payer");
  const crowd = Array.from({ length: 65 }, (_, at) => reserve({ ...ANYWHERE, method: `m${at}` }));
  for (const [frame, actions, expected] of [
    [desk.tile("plain"), [reserve(EXACT)], "OWNER_REQUIRED"],
    [desk.background("payer"), [reserve(EXACT)], /backend_access/],
    [desk.tray("payer"), [reserve(EXACT)], "INVALID_REQUEST"],
    [tile, [reserve({ kind: "principal", principal: LEDGER })], /reservation_scopes/],
    [tile, [reserve({ ...EXACT, kind: "method" })], /only the keys kind, method/],
    [tile, [reserve({ ...EXACT, principal: "ledger" })], /canister id/],
    [tile, [reserve({ ...ANYWHERE, kind: "exact" })], /canister id/],
    [tile, [reserve({ ...EXACT, method: "fee\u202E" })], /letters, digits/],
    [tile, [reserve(EXACT), { kind: "release", scope: EXACT }], /same scope/],
    [tile, crowd, /64/],
  ]) {
    await assert.rejects(request(frame, actions), refusal(expected));
  }
  assert.deepEqual([desk.shown, changes], [[], []]);
});

test("a frame, even a tray, lists the reservations of its own installation only", async (t) => {
  const { desk } = setUp(t);
  const scope = (method) => ({ principal: [], method: [method] });
  desk.actor.reservation_list = async () => ({
    Ok: [held("plain", scope("a")), held("payer", scope("b"), 9n), held("payer", scope("c"))],
  });
  const { reservations } = await desk.tray("payer").call("kernel", "backend_calls.list");
  assert.deepEqual(
    reservations.map(({ scopeKind, principal, method }) => [scopeKind, principal, method]),
    [["method", null, "c"]],
  );
});

test("a call may follow under the same prompt, and its failure keeps the reservations", async () => {
  const payer = backend("(blob) -> (blob)", { manifest: { capabilities } });
  const changes = [];
  payer.caller.surface = { role: "tile" };
  payer.kernel.actor.reservation_change = changing(changes);
  const envelope = { tool: "backend_calls.request", actions: [reserve(ANYWHERE)] };
  const bytes = Uint8Array.of(1, 2);

  const done = await payer.call([bytes], envelope);
  assert.deepEqual([done.reservations[0].method, done.callResult], ["ping", bytes]);
  assert.deepEqual(
    payer.caller.asked.map(({ kind, call }) => [kind, call.method]),
    [["backend_access", "f"]],
  );

  payer.kernel.actor.function_call = async () => ({ Err: { code: "busy", message: "later" } });
  const { reservations, ...rest } = await payer.call([bytes], envelope);
  assert.deepEqual([reservations.length, rest], [1, { callError: "later" }]);

  await assert.rejects(payer.call(["no blob"], envelope), { name: "CandidError" });
  assert.equal(changes.length, 2);
});

test("a reviewer is not asked, since it takes an owner", async (t) => {
  const { desk, changes, request } = setUp(t);
  desk.person.role = "reviewer";
  await assert.rejects(request(desk.tile("payer"), [reserve(EXACT)]), refusal(/takes an owner/));
  assert.deepEqual([desk.shown, changes], [[], []]);
});
