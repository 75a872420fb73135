// Other people's MCP clients, each given only the URL. `search` calls a tool, and hands `visit` any
// link that the client wants opened. `visit` gives the URL at which the browser ends.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import * as second from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { anthropic } from "../../clients/providers.ts";
import { scriptedModel } from "../../clients/scripted-model.ts";
import { root } from "./instance.ts";

const first = { Client, StreamableHTTPClientTransport, UnauthorizedError };
const PYTHON = "tests/harnesses/.venv/bin/python";
const IN_A_TERMINAL =
  "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
const info = { name: "neutron-tests", version: "0" };

/** Runs a program that can reach only loopback, until it exits or has printed `until`. */
export async function run(command, { home, visit, calls = [], input = "", until = undefined }) {
  const model = await scriptedModel(anthropic, calls);
  const env = {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    BROWSER: "true",
    ...model.proxy,
    ANTHROPIC_API_KEY: "a-dummy-key",
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  const child = spawn(join(root, command[0]), command.slice(1), { env, cwd: home });
  const ended = Promise.withResolvers();
  let [output, visiting] = ["", undefined];
  function hear(chunk) {
    output += chunk;
    const link = /(http:\/\/[\d.:]+\/oauth\/authorize\?[\w%&=+.*~-]+)[^\w%&=+.*~-]/.exec(
      output,
    )?.[1];
    if (link) visiting ??= visit(link, child.stdin).catch(ended.reject);
    if (until?.test(output)) ended.resolve(0);
  }
  child.stdout.on("data", hear);
  child.stderr.on("data", hear);
  if (calls.length > 0) child.stdin.end();
  else child.stdin.write(input);
  const closed = once(child, "close");
  try {
    const status = await Promise.race([ended.promise, closed.then(([code]) => code)]);
    assert.equal(status, 0, output);
    await visiting;
  } finally {
    child.kill();
    await closed;
    model.close();
  }
  assert.deepEqual(model.strays, []);
  return { output, results: model.results };
}

/** The file in which a client keeps its tokens, so that a test can end the access token's hour. */
function storedIn(home, pattern) {
  const file = () => globSync(join(home, pattern))[0];
  const text = () => readFileSync(file(), "utf8");
  return {
    refreshToken: () => /"refresh_?token":\s*"(\w+)"/i.exec(text())[1],
    spoilAccessToken: () =>
      writeFileSync(file(), text().replace(/("access_?token":\s*")\w+/i, "$1nck_expired")),
  };
}

const typescript =
  (sdk, options) =>
  ({ url, home, landing }) => {
    const kept = {};
    const file = join(home, "tokens.json");
    async function search(visit) {
      const authProvider = {
        redirectUrl: landing,
        clientMetadata: { client_name: "TypeScript client", redirect_uris: [landing] },
        clientInformation: () => kept.client,
        saveClientInformation: (client) => void (kept.client = client),
        tokens: () => JSON.parse(readFileSync(file, { encoding: "utf8", flag: "a+" }) || "null"),
        saveTokens: (tokens) => writeFileSync(file, JSON.stringify(tokens)),
        invalidateCredentials: () => writeFileSync(file, ""),
        codeVerifier: () => kept.verifier,
        saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
        discoveryState: () => kept.discovery,
        saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
        redirectToAuthorization: (link) => void (kept.link = link.href),
      };
      const transport = new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider });
      const client = new sdk.Client(info, options);
      try {
        await client.connect(transport);
        return (await client.callTool({ name: "notes_search", arguments: {} })).content[0].text;
      } catch (error) {
        if (!(error instanceof sdk.UnauthorizedError)) throw error;
        const { searchParams } = new URL(await visit(kept.link));
        await transport.finishAuth(sdk === first ? searchParams.get("code") : searchParams);
        return await search(() => assert.fail("It asked to sign in twice."));
      } finally {
        await client.close();
      }
    }
    return { token: "typescript-client", search, ...storedIn(home, "tokens.json") };
  };

function python({ url, home, landing }) {
  const program = [PYTHON, join(root, "tests/clients/search-notes.py")];
  async function search(open) {
    const visit = async (link, stdin) => stdin.end(await open(link));
    return (await run([...program, url, landing], { home, visit })).output;
  }
  return { token: "python-client", search, ...storedIn(home, "tokens.json") };
}

function mcpRemote({ url, home }) {
  const input = [
    {
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: info },
    },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "notes_search", arguments: {} } },
  ].reduce((text, message) => `${text}${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`, "");
  const command = ["tests/harnesses/node_modules/.bin/mcp-remote", url];
  const until = /^\{.*"id":2\b.*\n/m;
  const search = async (visit) => (await run(command, { home, visit, input, until })).output;
  return { token: "mcp-cli-proxy", search, ...storedIn(home, ".mcp-auth/*/*_tokens.json") };
}

function claudeCode({ url, home }) {
  const claude = (words, options) =>
    run(["node_modules/.bin/claude", ...words], { home, ...options });
  const program = join(root, "node_modules/.bin/claude");
  const login = (visit) =>
    run([PYTHON, "-c", IN_A_TERMINAL, program, "mcp", "login", "neutron"], { home, visit });
  const calls = [["mcp__neutron__notes_search", {}]];
  let isAdded = false;
  async function search(visit) {
    if (!isAdded) {
      await claude(["mcp", "add", "--transport", "http", "--scope", "user", "neutron", url]);
      await login(visit);
      isAdded = true;
    }
    const words = ["-p", "Go.", "--permission-mode", "default", "--allowedTools", "mcp__neutron"];
    const [{ failed, text }] = (await claude(words, { calls })).results;
    if (!failed) return text;
    assert.match((await claude(["mcp", "list"])).output, /Needs authentication/, text);
    await login(visit);
  }
  return { token: "claude-code", search, ...storedIn(home, ".claude/.credentials.json") };
}

export const CLIENTS = {
  "the TypeScript SDK 1": typescript(first, {}),
  "the TypeScript client 2": typescript(second, { versionNegotiation: { mode: "auto" } }),
  "the Python client": python,
  "mcp-remote": mcpRemote,
  "Claude Code": claudeCode,
};
