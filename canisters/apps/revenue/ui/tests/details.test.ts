// A correction sends what was changed, and nothing else.
import assert from "node:assert/strict";
import { test } from "node:test";

import { changesOf, draftOf } from "../people/details.ts";

const before = draftOf({
  email: "ann@alder.test",
  company: "Alder",
  timezone: "Europe/Dublin",
  fields: { city: "Cork", staff: "12" },
});
const withOthers = (...rows) => ({
  ...before,
  others: rows.map(([name, value]) => ({ name, value })),
});

test("a form that was left alone changes nothing, not even a zone that is their country's", () => {
  assert.equal(before.details.timezone, "");
  assert.deepEqual(changesOf(before, before), { fields: {}, clear: [] });
});

test("a detail is set or emptied", () => {
  const details = { ...before.details, company: " ", title: " Head " };
  const expected = { title: "Head", fields: {}, clear: ["company"] };
  assert.deepEqual(changesOf(before, { ...before, details }), expected);
});

test("a renamed field leaves no old one, and a blank row adds none", () => {
  const now = withOthers(["town", "Cork"], ["staff", "12"], ["", ""]);
  assert.deepEqual(changesOf(before, now), { fields: { town: "Cork" }, clear: ["city"] });
});

test("a value that would be lost is refused", () => {
  assert.throws(() => changesOf(before, withOthers(["", "Cork"])), /a name/);
  assert.throws(() => changesOf(before, withOthers(["city", "A"], ["City", "B"])), /Two fields/);
  assert.throws(() => changesOf(before, withOthers(["Time zone", "UTC"])), /own place/);
});
