// The bus's limits, each at its value and one past it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { FloodGauge } from "../../src/bus/flood.ts";
import { app, MiB, refusal, rig, settle } from "./rig.ts";

function focusedTile(t, manifest = {}) {
  const desk = rig(t, [app("alpha", manifest)]);
  const tile = desk.tile("alpha");
  desk.focus(tile);
  return { desk, tile };
}

test("a burst is 10,000 messages, and each second makes room for 200", (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const gauge = new FloodGauge();
  const taken = () => {
    let count = 0;
    while (!gauge.overflows()) count++;
    gauge.uncount();
    return count;
  };
  assert.equal(taken(), 10_000);
  t.mock.timers.tick(1000);
  assert.equal(taken(), 200);
});

test("a progress event is 64 KiB", async (t) => {
  const { tile } = focusedTile(t);
  tile.expose("work", (_, { progress }) => {
    for (const bytes of [65_536, 65_537]) progress("x".repeat(bytes - 2));
    return null;
  });
  const payload = { action: "tools.call", payload: { target: tile.endpoint, name: "work" } };
  const { progress } = await tile.request({ type: "exec", payload });
  assert.deepEqual(
    progress.map(({ value }) => JSON.stringify(value).length),
    [65_536],
  );
});

test("the latest 64 topics are replayed", async (t) => {
  const desk = rig(t);
  for (let topic = 1; topic <= 65; topic++) desk.bus.publishState("alpha", `t${topic}`, "0");
  const late = desk.tile("alpha");
  await settle();
  const topics = late.notices("neutron:app:state").map(({ topic }) => topic);
  assert.deepEqual([topics.length, topics[0]], [64, "t2"]);
});

test("state is replayed for the latest 128 apps", async (t) => {
  const desk = rig(t);
  async function replayed() {
    const late = desk.tile("alpha");
    await settle();
    return late.notices("neutron:app:state").length;
  }
  desk.bus.publishState("alpha", "notes", "0");
  for (let other = 2; other <= 128; other++) desk.bus.publishState(`app${other}`, "notes", "0");
  assert.equal(await replayed(), 1);
  desk.bus.publishState("app129", "notes", "0");
  assert.equal(await replayed(), 0);
});

test("a call waits 10 s for a frame to start", async (t) => {
  const resident = { background: { path: "b.html" } };
  const desk = rig(t, [app("alpha", resident), app("bravo", resident)]);
  async function callStartingAfter(appId, ms) {
    const call = desk.tile(appId).call(`app:${appId}:background`, "echo", { ms });
    await settle();
    desk.tick(ms);
    desk.background(appId).expose("echo");
    return call;
  }
  assert.deepEqual(await callStartingAfter("alpha", 9999), { ms: 9999 });
  await assert.rejects(callStartingAfter("bravo", 10_000), refusal(/has not connected/));
});

test("the clipboard takes 256 KiB", async (t) => {
  const { tile } = focusedTile(t);
  const copy = (text) => tile.exec("clipboard.write_text", { text });
  assert.equal(await copy("é".repeat(131_072)), null);
  await assert.rejects(copy("é".repeat(131_072) + "a"), refusal(/256 KiB/));
});

test("a saved file is 64 MiB", async (t) => {
  const { tile } = focusedTile(t);
  const save = (text, append) =>
    tile.exec("files.save", { filename: "a.txt", text, append, more: true });
  for (let part = 0; part < 128; part++) await save("x".repeat(MiB / 2), part > 0);
  await assert.rejects(save("x", true), refusal(/64 MiB/));
});

test("a request for reservations holds 64 actions", async (t) => {
  const capabilities = { backend_calls: { description: "Pays", reservation_scopes: ["method"] } };
  const { desk, tile } = focusedTile(t, { capabilities });
  const change = (desk.actor.reservation_change = t.mock.fn(async () => ({ Ok: [] })));
  const reserve = (_, at) => ({ kind: "reserve", scope: { kind: "method", method: `m${at}` } });
  const request = (length) =>
    tile.call("kernel", "backend_calls.request", { actions: Array.from({ length }, reserve) });
  await assert.rejects(request(65), refusal(/64/));
  await Promise.all([request(64), desk.allow(true)]);
  assert.equal(change.mock.calls[0].arguments[1].length, 64);
});
