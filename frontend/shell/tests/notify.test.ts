import assert from "node:assert/strict";
import { test } from "node:test";

import { cyclesWarning, Listener } from "../src/notify/news.ts";

const DAY = 86_400_000;
const request = (id, name = "dev") => ({ id, requester: { name }, expires_at_ms: BigInt(7 * DAY) });

test("a request is told once, at its second look, and again a day before it expires", () => {
  const listener = new Listener();
  const hear = (waiting, now = 0) => listener.hear(waiting, false, now);
  assert.deepEqual([hear([request(1n)]), hear([])], [undefined, undefined]);

  const one = [request(2n)];
  assert.equal(hear(one), undefined);
  assert.deepEqual(hear(one), {
    tag: "requests",
    title: "Neutron: A request waits for you",
    body: "From dev.",
    place: "approval=2",
  });
  assert.equal(hear(one, 6 * DAY - 1), undefined);
  assert.equal(hear(one, 6 * DAY).title, "Neutron: A request expires within a day");
  assert.equal(hear(one, 6 * DAY), undefined);
});

test("a burst is one message, and what the person has had before them is none", () => {
  const listener = new Listener();
  const burst = ["a", "b", "c", "d", "e"].map((name, id) => request(BigInt(id), name));
  listener.hear(burst.slice(0, 1), true, 0);
  assert.equal(listener.hear(burst.slice(0, 1), false, 0), undefined);
  listener.hear(burst.slice(0, 2), false, 0);
  const { title, body, place } = listener.hear(burst, false, 0);
  assert.deepEqual(
    [title, body, place],
    ["Neutron: 5 requests wait for you", "From a, b, c and 2 more.", "approvals"],
  );
  assert.equal(listener.hear(burst, false, 0), undefined);
});

test("only an owner is warned of low cycles, and once a day", () => {
  const warns = ([days_left, below_reserve, since]) =>
    cyclesWarning({ days_left, below_reserve }, since) !== undefined;
  const cases = [
    [[13n], false, DAY],
    [[99n], true, DAY],
    [[14n], false, DAY],
    [[13n], false, DAY - 1],
    [[], true, DAY],
  ];
  assert.deepEqual(cases.map(warns), [true, true, false, false, false]);
});
