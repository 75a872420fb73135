// Whom a frame takes a port from, and what happens when there is none or a new one.
import assert from "node:assert/strict";
import { test } from "node:test";

import { disconnectMsgBus, exec } from "neutron-tools/app";

import { CONNECT, connectedShell, K, openFrame, SHELL, tick } from "./support/shell.ts";

const READY = { type: "neutron:msgbus:ready", version: 1 };
const PROBE = { type: "neutron:msgbus:probe", version: 1 };
const gateways = (...listed) => Response.json({ format: 1, gateways: listed });

test("a frame announces itself at load and after each probe from its parent", async (t) => {
  const fetch = t.mock.method(globalThis, "fetch", async () => gateways());
  const frame = openFrame(t);
  await tick();
  frame.deliver(PROBE, { source: {} });
  frame.deliver(PROBE, { origin: "https://other.example" });
  frame.deliver(PROBE);
  assert.deepEqual(frame.announced, Array(2).fill({ message: READY, origin: SHELL }));
  assert.equal(fetch.mock.callCount(), 0);
});

test("a port from a wrong window or origin, or in a malformed message, is ignored", async (t) => {
  const frame = openFrame(t);
  const shell = frame.connect();
  for (const moment of ["before trust is settled", "after"]) {
    frame.connect({ source: {} });
    frame.connect({ origin: "https://other.example" });
    frame.connect({ origin: "null" });
    frame.connect({ message: { ...CONNECT, sessionId: "short" } });
    frame.connect({ message: { ...CONNECT, version: 2 } });
    await tick();
    const [result] = await Promise.all([exec("ping", null, 5), shell.answer(moment)]);
    assert.equal(result, moment);
  }
});

test("a call waits for the port, but only for two seconds", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const frame = openFrame(t);
  const tooEarly = exec("first");
  await tick();
  t.mock.timers.tick(1);
  const inTime = exec("second");
  await tick();
  t.mock.timers.tick(1999);
  await assert.rejects(tooEarly, /not connected/);
  assert.equal((await frame.connect().answer(1)).action, "second");
  assert.equal(await inTime, 1);
});

test("a new port rejects the calls pending on the old one", async (t) => {
  const frame = openFrame(t);
  const old = frame.connect();
  const pending = exec("slow");
  await old.next();
  const fresh = frame.connect();
  await assert.rejects(pending, /replaced/);
  assert.equal((await Promise.all([exec("again"), fresh.answer("new")]))[0], "new");
});

test("disconnecting rejects pending calls", async (t) => {
  await connectedShell(t);
  const pending = exec("slow");
  disconnectMsgBus();
  await assert.rejects(pending, /disconnected/);
});

test("on a configured gateway, a port that arrives during the look-up is kept", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const listing = Promise.withResolvers();
  const fetch = t.mock.method(globalThis, "fetch", () => listing.promise);
  const frame = openFrame(t, `http://anotea--${K}.localhost:41234/app/note/index.html`);
  const call = exec("ping");
  const shell = frame.connect({ origin: `http://${K}.localhost:41234` });
  await tick();
  t.mock.timers.tick(10_000);
  listing.resolve(gateways("http://localhost:41234"));
  assert.equal((await Promise.all([call, shell.answer("pong")]))[0], "pong");
  assert.equal(
    String(fetch.mock.calls[0].arguments[0]),
    `http://anotea--${K}.localhost:41234/system/gateways.json`,
  );
  assert.deepEqual(frame.announced, []);
});

for (const [origin, reply, trusted] of [
  [`https://anotea--${K}.gw.example`, gateways("https://gw.example"), `https://${K}.gw.example`],
  [
    `https://anotea--${K}.icp.net`,
    gateways("https://icp0.io", "https://icp.net"),
    `https://${K}.icp.net`,
  ],
  [`https://${K}.gw.example`, gateways(7, "https://gw.example/"), `https://${K}.gw.example`],
  [`https://anotea--${K}.gw.example`, gateways("https://example"), null],
  [`https://anotea--${K}.gw.example:8443`, gateways("https://gw.example"), null],
  [`http://anotea--${K}.gw.example`, gateways("https://gw.example"), null],
  [`https://anotea--${K}.raw.icp0.io`, gateways("https://raw.icp0.io", "https://icp0.io"), null],
  [`https://${K}.gw.example`, Response.json({ format: 2, gateways: ["https://gw.example"] }), null],
  [`https://${K}.gw.example`, new Response("not JSON"), null],
]) {
  test(`a frame on ${origin} trusts ${trusted}`, async (t) => {
    t.mock.method(globalThis, "fetch", async () => reply);
    const frame = openFrame(t, `${origin}/app/note/index.html`);
    while (!reply.bodyUsed) await tick();
    await tick();
    assert.deepEqual(
      frame.announced.map((sent) => sent.origin),
      trusted ? [trusted] : [],
    );
  });
}
