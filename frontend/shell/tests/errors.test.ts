// The network library's errors, as a person and a frame get them.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as icp from "@icp-sdk/core/agent";
import { toError } from "neutron-tools/protocol";
import { isUnanswered, messageOf } from "neutron-ui/errors";

import { toWire } from "../src/bus/errors.ts";
import { asRefusal } from "../src/bus/vetkeys/errors.ts";

const NO_ANSWER = "No answer came: check your connection, then try again.";
const offline = new TypeError("Failed to fetch");
const unsent = icp.TransportError.fromCode(new icp.HttpFetchErrorCode(offline));
const http = (status, body) =>
  icp.ProtocolError.fromCode(new icp.HttpErrorCode(status, "", [], body));
const rejection = new icp.CertifiedRejectErrorCode(new Uint8Array(32), 5, "it trapped\n at 0x1");

test("each is one sentence, in the shell and across the bus", () => {
  for (const [error, sentence] of [
    [unsent, NO_ANSWER],
    [http(502, "<html>"), NO_ANSWER],
    [icp.ProtocolError.fromCode(new icp.TimeoutWaitingForResponseErrorCode("late")), NO_ANSWER],
    [http(429, "too many requests"), "Too many requests."],
    [icp.RejectError.fromCode(rejection), "It trapped."],
  ]) {
    const inFrame = toError(toWire(error));
    assert.deepEqual([messageOf(error), inFrame.message], [sentence, sentence]);
    assert.equal(isUnanswered(inFrame), sentence === NO_ANSWER);
  }
  assert.equal(messageOf(offline), NO_ANSWER);
  assert.equal(toWire(asRefusal(unsent)).message, NO_ANSWER);
});
