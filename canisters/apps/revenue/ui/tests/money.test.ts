import assert from "node:assert/strict";
import { test } from "node:test";

import { editableAmount, parseAmount } from "../money.ts";

test("an amount means the same however its country writes it", () => {
  for (const typed of [
    "1234.5",
    "1,234.50",
    "1.234,5",
    " 1 234,50 € ",
    "$1'234.50",
    "１２３４.５",
  ]) {
    assert.equal(parseAmount(typed, "eur "), 123450, typed);
  }
  assert.equal(parseAmount("1,234", "USD"), 123400);
  assert.equal(parseAmount("−.5", "USD"), -50);
  assert.equal(parseAmount("1.000", "JPY"), 1000);
  assert.equal(parseAmount(editableAmount(1005, "KWD"), "KWD"), 1005);
});

test("an unclear amount is refused, and never rounded", () => {
  for (const typed of ["", "-", "1.2.3", "1,23,4", "0.125", "1.234.50", "1e3", "12 EUR", "(5)"]) {
    assert.throws(() => parseAmount(typed, "EUR"), /no clear amount/, typed);
  }
  assert.throws(() => parseAmount("1.5", "JPY"), /no clear amount/);
  assert.throws(() => parseAmount("1,500", "KWD"), /no clear amount/);
  assert.throws(() => parseAmount("1", "euro"), /three letters/);
});

test("minor units are ISO 4217's, whatever the browser would show", () => {
  const units = ["HUF", "IDR", "jpy", "IQD"].map((currency) => parseAmount("1", currency));
  assert.deepEqual(units, [100, 100, 1, 1000]);
});

test("an amount with three or four decimals reads as it was shown", () => {
  for (const currency of ["KWD", "CLF"]) {
    for (const minor of [0, 5, -12345, 1234567]) {
      assert.equal(parseAmount(editableAmount(minor, currency), currency), minor);
    }
  }
  assert.equal(parseAmount("1.234", "CLF"), 12340);
  assert.throws(() => parseAmount("1,234", "CLF"), /no clear amount/);
  assert.throws(() => parseAmount("1.2345", "KWD"), /no clear amount/);
});
