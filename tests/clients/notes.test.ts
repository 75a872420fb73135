// The official TypeScript clients, each against MCP_URL with MCP_TOKEN. `./x test` runs this.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as FirstTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const info = { name: "neutron-tests", version: "0" };
const clients = [
  ["sdk1", "2025-11-25", new FirstClient(info), FirstTransport],
  ["legacy2", "2025-11-25", new Client(info), StreamableHTTPClientTransport],
  [
    "modern2",
    "2026-07-28",
    new Client(info, { versionNegotiation: { mode: "auto" } }),
    StreamableHTTPClientTransport,
  ],
];

for (const [word, revision, client, Transport] of clients) {
  test(`${word} creates, searches and reads a note at ${revision}`, async (t) => {
    const headers = { Authorization: `Bearer ${process.env.MCP_TOKEN}` };
    const transport = new Transport(new URL(process.env.MCP_URL), { requestInit: { headers } });
    await client.connect(transport);
    t.after(() => client.close());
    assert.equal(transport.protocolVersion, revision);

    const { tools } = await client.listTools();
    assert.ok(tools.find((tool) => tool.name === "notes_get").inputSchema.required.includes("id"));

    const call = (name, args) => client.callTool({ name, arguments: args });
    const note = (await call("notes_create", { title: "From TypeScript", body: word }))
      .structuredContent;
    const found = (await call("notes_search", { query: word })).structuredContent;
    assert.deepEqual(found.matches, [{ id: note.id, title: "From TypeScript", excerpt: word }]);
    assert.deepEqual((await call("notes_get", { id: note.id })).structuredContent, note);
    assert.equal((await call("notes_get", { id: 999 })).isError, true);
  });
}
