// Canister tools: the choice of query or update, and the life of a frame's approval request.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import { callBackendTool, listBackendTools } from "../../src/canisters/backend.ts";
import { frame } from "./support.ts";

const refuse = (code) => ({ Err: { code, message: `Refused: ${code}.` } });
const result = (json) => ({ Ok: { json } });
const approval = (state, more = {}, result = []) => ({
  Ok: {
    approval: { id: 7n, app: "vault", tool: "wipe", state, reason: [], needs_owner: [], ...more },
    result,
  },
});

function setUp(replies) {
  const caller = frame();
  // Its own, or its call would be a retry of another test's.
  const tool = `wipe${caller.app.release}`;
  const calls = [];
  const answers = {
    call_query: refuse("not_a_query"),
    call: refuse("needs_wire"),
    approval_request: approval("pending"),
    approval_get: approval("pending"),
    approval_decide: approval("done", {}, ['{"wiped":3}']),
    ...replies,
  };
  const actor = Object.fromEntries(
    Object.entries(answers).map(([method, reply]) => [
      method,
      async (request) => {
        calls.push({ method, ...request });
        return typeof reply === "function" ? reply(caller) : reply;
      },
    ]),
  );
  const call = (app = caller.app, consented = false) =>
    callBackendTool({ actor }, caller, app, tool, { all: true }, consented);
  const methods = () => calls.splice(0).map(({ method }) => method);
  const decisions = () =>
    calls.filter(({ method }) => method === "approval_decide").map(({ approve }) => approve);
  return { actor, caller, tool, calls, call, methods, decisions };
}

/** Makes each listing wait, and gives the function that answers the latest. */
function listings({ actor, calls, tool }) {
  let latest;
  actor.tools = () => (calls.push({ method: "tools" }), (latest = Promise.withResolvers()).promise);
  return (annotations) => {
    const tools = [{ app: "vault", descriptor: JSON.stringify({ name: tool, annotations }) }];
    latest.resolve(annotations ? { Ok: { tools, unavailable: [] } } : refuse("busy"));
    return setImmediate();
  };
}

test("a refused query becomes an update, and a failed listing is made again", async () => {
  const desk = setUp({ call: result("2") });
  const [{ call, methods }, describe] = [desk, listings(desk)];
  assert.deepEqual([await call(), methods()], [2, ["call_query", "tools", "call"]]);
  await describe(undefined);
  assert.deepEqual([await call(), methods()], [2, ["call_query", "tools", "call"]]);
  await describe({ readOnlyHint: true });
  assert.deepEqual([await call(), methods()], [2, ["call_query", "call"]]);
});

test("an app's tools are listed only once it writes, and again when they change", async () => {
  let reply = result("1");
  const desk = setUp({ call_query: () => reply, call: result("2") });
  const [{ call, caller, methods }, describe] = [desk, listings(desk)];
  assert.deepEqual([await call(), methods()], [1, ["call_query"]]);
  reply = refuse("not_a_query");
  assert.deepEqual([await call(), methods()], [2, ["call_query", "tools", "call"]]);
  await describe({});
  assert.deepEqual([await call(), methods()], [2, ["call"]]);
  caller.app.tools_digest = "changed";
  assert.deepEqual([await call(), methods()], [2, ["call_query", "tools", "call"]]);
});

test("another app's tool is called as the frame, and a refusal keeps its code", async () => {
  const { call, caller, calls } = setUp({ call: refuse("not_granted") });
  await assert.rejects(call(frame({}, "notes").app, true), refuse("not_granted").Err);
  const credential = [{ frame: { app: "vault", release: caller.app.release, consented: true } }];
  assert.deepEqual(
    calls.map((sent) => [sent.method, sent.credential]),
    [["call", credential]],
  );
});

test("a list holds the app's descriptors, or says why it cannot", async () => {
  const list = (catalog) => {
    const { actor, caller } = setUp({ tools: { Ok: { tools: [], unavailable: [], ...catalog } } });
    return listBackendTools({ actor }, caller, caller.app, false);
  };
  const tools = ["vault", "notes"].map((app) => ({ app, descriptor: `{"name":"${app}_get"}` }));
  assert.deepEqual(await list({ tools }), [{ name: "vault_get" }]);
  await assert.rejects(list({ unavailable: [{ app: "vault", reason: "stopped" }] }), /stopped/);
});

for (const code of ["needs_wire", "owner_only"]) {
  test(`${code} is filed as the frame, shown, and decided as the owner`, async () => {
    const { call, caller, calls } = setUp({ call: refuse(code) });
    assert.deepEqual(await call(), { wiped: 3 });
    const [, attempt, filed, , decided] = calls;
    assert.deepEqual([filed.credential, filed.arguments], [attempt.credential, '{"all":true}']);
    assert.deepEqual(caller.asked, [{ kind: "approval", detail: approval("pending").Ok }]);
    assert.deepEqual([decided.credential, decided.id, decided.approve], [[], 7n, true]);
  });
}

test("after a lost reply to Approve, a retry gets that result and asks nobody", async () => {
  let isDecided = false;
  const desk = setUp({
    approval_get: () => (isDecided ? approval("done", {}, ["3"]) : approval("pending")),
    approval_decide: () => ((isDecided = true), Promise.reject(new Error("lost"))),
  });
  const [{ call, caller, methods }, describe] = [desk, listings(desk)];
  await assert.rejects(call(), /lost/);
  await describe({});
  methods();
  assert.deepEqual(
    [await call(), methods(), caller.asked.length],
    [3, ["call", "approval_get"], 1],
  );
});

test("an approved call that has no result is an error", async () => {
  const failed = setUp({ approval_decide: approval("failed", { reason: ["It is locked."] }) });
  await assert.rejects(failed.call(), { code: "approval_failed", message: "It is locked." });
  await assert.rejects(setUp({ approval_decide: approval("done") }).call(), /ran, but/);
});

test("a request is rejected in the kernel on every path but approval", async () => {
  const refused = setUp();
  refused.caller.owner = () => Promise.reject(new Error("User rejected"));
  const goneWhileAsked = setUp();
  goneWhileAsked.caller.owner = async () => (goneWhileAsked.caller.stale = true);
  const goneWhileFiled = setUp({
    approval_request: (caller) => ((caller.stale = true), approval("pending")),
  });
  const otherApp = setUp({ approval_request: approval("pending", { app: "notes" }) });
  for (const [{ call, decisions, caller }, error, asked] of [
    [refused, /User rejected/, 1],
    [goneWhileAsked, { code: "REQUEST_CANCELLED" }, 1],
    [goneWhileFiled, { code: "REQUEST_CANCELLED" }, 0],
    [otherApp, { code: "not_found" }, 0],
  ]) {
    await assert.rejects(call(), error);
    assert.deepEqual([decisions(), caller.asked.length], [[false], asked]);
  }
});

test("a flood files one request, and a frame that may not ask files none", async () => {
  const { call, caller, methods } = setUp();
  const outcomes = await Promise.allSettled(Array.from({ length: 8 }, () => call()));
  assert.deepEqual(
    outcomes.map(({ reason }) => reason?.code),
    [undefined, ...Array(7).fill("UI_BUSY")],
  );
  assert.equal(methods().filter((method) => method === "approval_request").length, 1);
  caller.requireMayAsk = () => {
    throw new Error("paused");
  };
  await assert.rejects(call(), /paused/);
  assert.ok(!methods().includes("approval_request"));
});

test("a request that is not this person's to decide is left waiting, and says for whom", async () => {
  const forOwner = { approval_request: approval("pending", { needs_owner: [true] }) };
  for (const [role, replies, message, decided] of [
    ["member", {}, /gone to a reviewer/, []],
    ["member", forOwner, /takes an owner/, []],
    ["reviewer", forOwner, /takes an owner/, []],
    ["reviewer", { approval_decide: refuse("owner_only") }, /takes an owner/, [true]],
  ]) {
    const { call, caller, decisions } = setUp(replies);
    caller.person.role = role;
    await assert.rejects(call(), { code: "approval_pending", message });
    assert.deepEqual([decisions(), caller.asked.length], [decided, decided.length]);
  }
});

test("a member who asks again after an approval makes a new request", async () => {
  const { call, caller, methods } = setUp({ approval_get: approval("done", {}, ["3"]) });
  caller.person.role = "member";
  for (let asked = 0; asked < 2; asked++)
    await assert.rejects(call(), { code: "approval_pending" });
  assert.equal(methods().filter((method) => method === "approval_request").length, 2);
});
