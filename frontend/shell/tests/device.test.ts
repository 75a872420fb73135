import assert from "node:assert/strict";
import { test } from "node:test";

import { deviceLabel } from "../src/session/device.ts";

const WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)";
const IPHONE =
  "(iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko)";

test("a browser is labelled by its own name, and not by those that it also gives", () => {
  const agents = {
    "Chrome on Android": `(Linux; Android 10; K) ${WEBKIT} Chrome/131.0.0.0 Mobile Safari/537.36`,
    "Edge on Windows": `(Windows NT 10.0; Win64; x64) ${WEBKIT} Chrome/131.0.0.0 Safari/537.36 Edg/131.0.0.0`,
    "Safari on iPhone": `${IPHONE} Version/18.1 Mobile/15E148 Safari/604.1`,
    "Firefox on iPhone": `${IPHONE} FxiOS/133.0 Mobile/15E148 Safari/605.1.15`,
    "Firefox on macOS": "(Macintosh; Intel Mac OS X 10.15; rv:133.0) Gecko/20100101 Firefox/133.0",
    Browser: "",
  };
  for (const [label, agent] of Object.entries(agents)) {
    assert.equal(deviceLabel(`Mozilla/5.0 ${agent}`), label);
  }
});
