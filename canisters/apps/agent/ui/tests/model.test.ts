import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import type { TurnContext } from "../background/conversation.ts";
import { historyOf } from "../background/history.ts";
import { answer } from "../background/model.ts";
import { apply, type Entry } from "../transcript.ts";

interface Request {
  max_tokens?: number;
  messages: {
    role: string;
    content?: string;
    tool_calls?: { function: { arguments: string } }[];
  }[];
}

const DONE = "data: [DONE]\n\n";

function chunk(delta: object, reason: string | null = null): string {
  return `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`;
}

function ping(id: string, args = "{}") {
  const call = { index: 0, id, type: "function", function: { name: "ping", arguments: args } };
  return { tool_calls: [call] };
}

function refusal(status: number): Response {
  const body = JSON.stringify({ error: { code: status, message: "No" } });
  return new Response(body, { status, headers: { "retry-after-ms": "0" } });
}

/** One turn after `earlier`, with a model that gives `reply(n)` to its nth request. */
async function turn(
  t: TestContext,
  reply: (n: number) => string | Response,
  earlier: Entry[] = [],
) {
  const requests: Request[] = [];
  t.mock.method(globalThis, "fetch", async (_: string, { body }: { body: string }) => {
    const response = reply(requests.push(JSON.parse(body)));
    return typeof response === "string" ? new Response(response) : response;
  });
  let calls = 0;
  const callTool = async ({ name }: { name: string }) =>
    name === "mcp.list"
      ? { tools: [{ name: "ping", inputSchema: { type: "object" } }] }
      : (calls++, { content: [{ text: "pong" }] });
  const context = { kernel: { callTool }, signal: t.signal } as unknown as TurnContext;
  let entries: Entry[] = [...earlier, { kind: "person", text: "Go." }];
  await answer({
    apiKey: "key",
    model: "model",
    messages: historyOf(entries),
    context,
    show: (change) => (entries = apply(entries, change)),
  }).catch(({ message }) => entries.push({ kind: "failure", text: message }));
  return { requests, calls, entries, last: entries.at(-1) as { text: string } };
}

test("the agent takes 30 steps, and then pauses", async (t) => {
  for (const [steps, last] of [
    [30, { kind: "agent", text: "Done." }],
    [31, { kind: "note", text: "It paused after 30 steps. Tell it to go on." }],
  ]) {
    const reply = (n: number) =>
      (n === steps ? chunk({ content: "Done." }, "stop") : chunk(ping(`c${n}`), "tool_calls")) +
      DONE;
    const taken = await turn(t, reply);
    assert.deepEqual([taken.requests.length, taken.last], [30, last]);
  }
});

test("an answer that is not whole says so, and what to do next", async (t) => {
  const half = { content: "Half" };
  const midway = `data: ${JSON.stringify({ error: { code: 429, message: "No" } })}\n\n`;
  for (const [reply, expected] of [
    [() => chunk(half), /cut off.*go on/],
    [() => chunk(half) + DONE, /cut off.*go on/],
    [() => "", /cut off.*go on/],
    [() => chunk(half, "length") + DONE, /length limit.*go on/],
    [() => chunk(half, "content_filter") + DONE, /filter.*another model/],
    [() => chunk({ content: "" }, "stop") + DONE, /no answer.*go on/],
    [() => chunk(half) + midway + DONE, /No\. Wait a minute/],
    [() => refusal(401), /No\. An owner can replace the OpenRouter key/],
    [() => refusal(402), /No\. Add credits/],
    [() => refusal(429), /No\. Wait a minute/],
  ] as const) {
    assert.match((await turn(t, reply)).last.text, expected, String(reply));
  }
});

test("a call whose arguments were cut off is not made", async (t) => {
  const { calls, last } = await turn(t, () => chunk(ping("c1", '{"only": "thi')));
  assert.equal(calls, 0);
  assert.match(last.text, /cut off/);
});

test("a request has an output limit, and every earlier step, finished or not", async (t) => {
  const first = await turn(t, (n) =>
    n === 1 ? chunk(ping("c1", '{"a":1}'), "tool_calls") + DONE : chunk({ content: "Half" }),
  );
  const stopped: Entry = { kind: "tool", id: "c2", name: "ping", input: '"not JSON"' };
  const done = () => chunk({ content: "Done." }, "stop") + DONE;
  const [request] = (await turn(t, done, [...first.entries, stopped])).requests;
  assert.equal(request?.max_tokens, 8192);
  const told = request.messages
    .slice(1)
    .map(({ role, content, tool_calls }) => [
      role,
      content || "",
      tool_calls?.[0]?.function.arguments,
    ]);
  assert.deepEqual(told, [
    ["user", "Go.", undefined],
    ["assistant", "", '{"a":1}'],
    ["tool", "pong", undefined],
    ["assistant", "Half", "{}"],
    [
      "tool",
      "The turn ended before this call's result came. It may have run: check before you repeat it.",
      undefined,
    ],
    ["user", "Go.", undefined],
  ]);
});
