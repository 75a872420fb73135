// Asking for approval from clients that can, and cannot, open a link for their person.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { MCP_URL, MCP_TOKEN, NEUTRON, AGENT_HOME: HOME, BRIDGE } = process.env;
const env = { HOME, PATH: process.env.PATH };
const neutron = (...words) =>
  JSON.parse(execFileSync(NEUTRON, ["--json", ...words], { env, cwd: HOME, encoding: "utf8" }));

const transports = {
  proxy: () =>
    new StreamableHTTPClientTransport(new URL(MCP_URL), {
      requestInit: { headers: { Authorization: `Bearer ${MCP_TOKEN}` } },
    }),
  bridge: () => new StdioClientTransport({ ...JSON.parse(BRIDGE), env }),
};

for (const [way, transport] of Object.entries(transports)) {
  /** Asks for a new note. `person` is given each link that the client is asked to open. */
  async function ask(t, { mode = "auto", elicitation }, person) {
    const options = { capabilities: { elicitation }, versionNegotiation: { mode } };
    const client = new Client({ name: "neutron-tests", version: "0" }, options);
    const opened = [];
    client.setRequestHandler("elicitation/create", ({ params }) => {
      opened.push(params.url);
      return { action: person(params.url.split("=")[1]) };
    });
    await client.connect(transport());
    t.after(() => client.close());
    const call = { tool: "notes_create", arguments: { title: crypto.randomUUID() } };
    const answer = await client.callTool({ name: "approval_request", arguments: call });
    return { ...answer.structuredContent, opened };
  }

  test(`through the ${way}, the link opens and the answer is the kernel's`, async (t) => {
    const approve = (id) => (neutron("approvals", "approve", id, "--yes"), "accept");
    const done = await ask(t, { elicitation: { url: {} } }, approve);
    assert.deepEqual([done.opened, done.state], [[done.link], "done"]);
    assert.equal(done.result.title, done.arguments.title);
    assert.equal(neutron("approvals", "--all")[0].id, done.id, "the retry filed no other");

    for (const action of ["accept", "decline"]) {
      const waiting = await ask(t, { elicitation: { url: {} } }, () => action);
      assert.deepEqual([waiting.opened, waiting.state], [[waiting.link], "pending"]);
    }
  });

  test(`through the ${way}, any other client gets the link as a result`, async (t) => {
    for (const client of [{ elicitation: {} }, { mode: "legacy", elicitation: { url: {} } }]) {
      const { opened, state, link } = await ask(t, client, () => "accept");
      assert.deepEqual([opened, state], [[], "pending"]);
      assert.match(link, /#approval=\d+$/);
    }
  });
}
