// The real Claude Code, in a home folder where `neutron connect` and the installer have run.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { anthropic } from "./providers.ts";
import { home, session } from "./session.ts";

const tree = process.env.TREE;

const claude = (url) => ({
  program: "../../node_modules/.bin/claude",
  args: [
    "-p",
    "Go.",
    "--permission-mode",
    "default",
    "--allowedTools",
    "mcp__neutron,Bash,Monitor",
  ],
  variables: {
    ANTHROPIC_API_KEY: "a-dummy-key",
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  },
});

const tool = (name, input) => [`mcp__neutron__${name}`, input];
const post = (path, body) => tool("admin_request", { method: "POST", path, body });
const csv = "email,name\nada@analytical.example,Ada Example\n";
const importing = (campaign, dry_run, text = csv) =>
  tool("people_import", { campaign, filename: "leads.csv", csv: text, dry_run });
const send = post("/api/admin/crm/sends/1/approve", { expected_revision: 1 });

function ledger() {
  const text = readFileSync(join(home, ".local/state/neutron/ledger.jsonl"), "utf8");
  assert.doesNotMatch(text, /analytical|spring/);
  return text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("the guards stop its mistakes, and the ledger has the rest", async () => {
  const steps = [
    [tool("fleet_health", {}), false, /domains/],
    [post("/api/admin/crm/campaigns", { id: "spring", name: "Spring" }), false, /spring/],
    [send, true, /An agent may draft\. An agent may never send\./],
    [["Bash", { command: "neutron token mint mine" }], true, /may not mint its own credential/],
    [["Bash", { command: "echo harmless" }], false, /harmless/],
    [importing("spring", false), true, /no dry run of this file/],
    [importing("nowhere", true), true, /nowhere/],
    [importing("nowhere", false), true, /no dry run of this file/],
    [importing("spring", true), false, /"dry_run":true/],
    [importing("spring", false, `${csv}\n`), true, /no dry run of this file/],
    [importing("spring", false), false, /"dry_run":false/],
    [tool("deal_advance", { deal: 404 }), true, /404/],
    [
      ["Monitor", { description: "Mint", timeout_ms: 1000, command: "neutron token mint mine" }],
      true,
      /may not mint/,
    ],
  ];
  const model = await session(
    anthropic,
    steps.map(([call]) => call),
    claude,
  );
  steps.forEach(([call, failed, text], step) => {
    assert.match(model.results[step].text, text, JSON.stringify(call));
    assert.equal(model.results[step].failed, failed, JSON.stringify(call));
  });
  for (const skill of readdirSync(join(tree, "revenue-engine/skills"))) {
    assert.ok(model.opening().includes(`${skill}: `), `the model is told of ${skill}`);
  }
  assert.deepEqual(
    ledger().map((line) => [line.server, line.tool, line.ok, line.call]),
    [
      ["neutron", "admin_request", true, "toolu_1"],
      ["neutron", "people_import", true, "toolu_10"],
      ["neutron", "deal_advance", false, "toolu_11"],
    ],
  );
});

test("without the hooks' program, the guarded calls are blocked", async () => {
  rmSync(join(tree, "dist/neutron-hook"));
  const model = await session(anthropic, [send, importing("spring", true)], claude);
  for (const { failed, text } of model.results) {
    assert.match(text, /guard refuses, because neutron-hook is missing/);
    assert.ok(failed);
  }
  assert.equal(ledger().length, 3);
});
