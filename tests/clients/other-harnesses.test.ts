// The real Codex and Gemini CLI, in a home folder where `neutron connect` has run. The token is in
// a secret store that opens only with VAULT_KEY, which neither passes on unless it is told to.

import assert from "node:assert/strict";
import { test } from "node:test";

import { google, openai } from "./providers.ts";
import { session } from "./session.ts";

const { VAULT_KEY, GEMINI_CLI_HOME } = process.env;

const codex = (url) => ({
  program: "../harnesses/node_modules/.bin/codex",
  args: [
    "exec",
    "--skip-git-repo-check",
    ...[
      "model='scripted'",
      "model_provider='scripted'",
      `model_providers.scripted={name='Scripted',base_url='${url}/v1'}`,
      "mcp_servers.neutron.required=true",
      "mcp_servers.neutron.startup_timeout_sec=120",
      "mcp_servers.neutron.default_tools_approval_mode='approve'",
      "analytics.enabled=false",
      "check_for_update_on_startup=false",
      "features.plugins=false",
    ].flatMap((setting) => ["--config", setting]),
    "Go.",
  ],
  variables: { VAULT_KEY },
});

const gemini = (url) => ({
  program: "../harnesses/node_modules/.bin/gemini",
  args: ["--model", "scripted", "--approval-mode", "yolo", "--prompt", "Go."],
  variables: {
    VAULT_KEY,
    GEMINI_CLI_HOME,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    GEMINI_API_KEY: "a-dummy-key",
    GOOGLE_GEMINI_BASE_URL: url,
  },
});

for (const [title, provider, launch, prefix] of [
  ["Codex", openai, codex, ""],
  ["Gemini", google, gemini, "mcp_neutron_"],
]) {
  test(`${title} reads, writes, and is refused what needs a person`, async () => {
    const resume = { method: "POST", path: "/api/admin/crm/domains/a.example/resume" };
    const steps = [
      ["fleet_health", {}, /domains/],
      ["notes_create", { title, body: "Written through the bridge" }, /"id":\d/],
      ["admin_request", resume, /releases every letter/],
      ["approval_request", resume, /pending/],
    ];
    const calls = steps.map(([name, input]) => [prefix + name, input]);
    const model = await session(provider, calls, launch);
    steps.forEach(([name, , text], step) => {
      assert.ok(model.opening().includes(`"name":"${prefix}${name}"`), `${name} is offered`);
      assert.match(model.results[step].text, text);
    });
  });
}
