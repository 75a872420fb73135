// The limit of a dropped file, at its value and one past it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { contentOf } from "../people/file.ts";

const drop = (content: BlobPart) => contentOf(new File([content], "people.csv"));

test("a file is read if it is within 64 MiB", async () => {
  const notText = (length: number) => new Uint8Array(length).fill(0xff, 0, 1);
  await assert.rejects(drop(notText(67_108_864)), /not UTF-8/);
  await assert.rejects(drop(notText(67_108_865)), /over 64 MiB/);
});
