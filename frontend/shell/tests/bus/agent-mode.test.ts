import assert from "node:assert/strict";
import { test } from "node:test";

import { agentDesk } from "./agent-rig.ts";
import { gate, refusal, settle, until } from "./rig.ts";

const RESERVE = { actions: [{ kind: "reserve", scope: { kind: "method", method: "pay" } }] };

const cancels = (frame) =>
  frame.inbox.filter(({ payload }) => payload?.action === "__neutron_agent_turn_cancel").length;

test("the grant takes a declared entrypoint, a gesture in a tile, and the owner's yes", async (t) => {
  const { desk, tile, root, alpha, begin } = await agentDesk(t, { enable: false });
  const ask = (frame, entrypoint = "chat") => frame.exec("agent.mode.request", { entrypoint });
  await assert.rejects(ask(tile, "other"), refusal("OWNER_REQUIRED"));
  await assert.rejects(ask(alpha), refusal("OWNER_REQUIRED"));
  await assert.rejects(ask(root), refusal("USER_INTERACTION_REQUIRED"));
  const ungranted = await begin();
  assert.equal(ungranted.turn, undefined);

  const asked = ask(tile);
  await desk.nextPrompt();
  assert.deepEqual(desk.tokens, []);
  await desk.allow(true);
  assert.deepEqual(await asked, {
    eligible: true,
    enabled: true,
    running: false,
    entrypoints: ["chat"],
  });
  assert.deepEqual(
    [desk.tokens[0].name, desk.tokens[0].scopes],
    ["agent-mode.agent.1", [["read", "write"]]],
  );

  assert.equal((await alpha.exec("agent.mode.disable")).enabled, false);
  assert.equal(desk.tokens.length, 1);
  desk.focus(tile, false);
  assert.equal((await begin()).turn, undefined);
  await tile.exec("agent.mode.disable");
  assert.deepEqual([desk.tokens, desk.agent], [[], undefined]);
});

test("the root calls other apps unasked, and their backends with its token", async (t) => {
  const { desk, root, alpha, begin } = await agentDesk(t);
  const { turn, finish } = await begin();
  assert.match(turn.invocation.capability, /^[0-9a-f]{64}$/);
  assert.deepEqual(
    [turn.invocation.id, turn.invocation.agentConsent],
    [turn.invocation.rootId, true],
  );
  assert.deepEqual(await root.call(alpha, "echo", { a: 1 }, turn), { a: 1 });
  const child = alpha.calls[0].payload.context.invocation;
  assert.deepEqual([child.rootId, child.agentConsent], [turn.invocation.id, undefined]);

  const descriptor = JSON.stringify({ name: "count", inputSchema: { type: "object" } });
  desk.actor.tools = async () => ({
    Ok: { tools: [{ app: "bravo", descriptor }], unavailable: [] },
  });
  desk.actor.call = async ({ credential }) => ({
    Ok: { json: JSON.stringify(credential[0].bearer === "nck_secret"), row: [] },
  });
  assert.equal(await root.call("app:bravo:backend", "count", {}, turn), true);
  assert.deepEqual([desk.shown, desk.bus.sessionGrants()], [[], []]);

  await assert.rejects(root.call(alpha, "echo"), refusal("SCOPED_CONTEXT_REQUIRED"));
  await assert.rejects(
    root.call(desk.tray("alpha").expose("echo"), "echo", {}, turn),
    refusal("INVALID_REQUEST"),
  );
  assert.equal(await finish(), "done");
  assert.equal(cancels(root), 0);
  assert.doesNotMatch(
    JSON.stringify([root.inbox, await root.call("kernel", "audit.list")]),
    /nck_/,
  );
});

test("an invocation works only for its own frame, while its call runs", async (t) => {
  const { root, alpha, bravo, begin } = await agentDesk(t);
  const { turn, finish } = await begin();
  await root.call(alpha, "echo", {}, turn);
  const finished = alpha.calls[0].payload.context;
  const forged = { invocation: { ...turn.invocation, capability: "0".repeat(64) } };
  for (const [frame, context] of [
    [alpha, finished],
    [alpha, turn],
    [root, forged],
  ]) {
    await assert.rejects(frame.call(bravo, "echo", {}, context), refusal("INVOCATION_INVALID"));
  }
  await finish();
  await assert.rejects(root.call(bravo, "echo", {}, turn), refusal("INVOCATION_INVALID"));
  assert.equal(bravo.calls.length, 0);
});

test("nothing is signed as the owner unasked, and some things not at all", async (t) => {
  const { desk, tile, root, begin } = await agentDesk(t);
  const { turn } = await begin();
  const reserving = root.call("kernel", "backend_calls.request", RESERVE, turn);
  (await desk.nextPrompt()).reject();
  await assert.rejects(reserving, refusal(/User rejected/));
  for (const action of ["clipboard.write_text", "ethereum_provider.begin", "files.save"]) {
    await assert.rejects(tile.exec(action, { text: "x" }), refusal(/agent's turn/));
  }
});

test("the root decides for a descendant, by sizes and not values", async (t) => {
  const { desk, root, alpha, bravo, begin, descend } = await agentDesk(t);
  const { turn } = await begin();
  const [child, challenges] = [await descend(root, turn, alpha), []];
  root.decide = (challenge) => ({
    decision: challenges.push(challenge) === 1 ? "allow" : "deny",
    reason: "Once.",
  });
  assert.deepEqual(await alpha.call(bravo, "echo", { secret: 1 }, child), { secret: 1 });
  assert.deepEqual(challenges[0], {
    ...challenges[0],
    kind: "frontend_tool",
    risk: "medium",
    requester: { appId: "alpha", role: "tile" },
    chain: [
      { appId: "agent", tool: "chat" },
      { appId: "alpha", tool: "stay" },
    ],
    action: {
      targetAppId: "bravo",
      targetRole: "tile",
      tool: "echo",
      argumentCount: 1,
      argumentBytes: 12,
    },
  });
  await assert.rejects(alpha.call("kernel", "mcp.list", {}, child), refusal("INVALID_REQUEST"));
  await assert.rejects(alpha.call(bravo, "echo", {}, child), refusal("AGENT_CONSENT_DENIED"));
  await assert.rejects(
    alpha.call("kernel", "apps.list", {}, child),
    refusal("AGENT_CONSENT_DENIED"),
  );
  assert.deepEqual(
    desk.agent.decisions.map((it) => it.allowed),
    [true, false],
  );
  assert.deepEqual([bravo.calls.length, desk.shown], [1, []]);
});

test("challenges are few, one at a time, and time out", async (t) => {
  const { desk, root, alpha, bravo, begin, descend } = await agentDesk(t);
  const { turn } = await begin();
  const child = await descend(root, turn, alpha);
  let asked = 0;
  root.decide = () => (asked++, gate()());
  for (const round of [1, 2]) {
    const waiting = alpha.call(bravo, "echo", {}, child);
    await until(() => asked === round);
    await assert.rejects(alpha.call(bravo, "echo", {}, child), refusal("AGENT_CONSENT_LIMIT"));
    desk.tick(30_000);
    await assert.rejects(waiting, refusal("AGENT_CONSENT_TIMEOUT"));
  }
  await assert.rejects(alpha.call(bravo, "echo", {}, child), refusal("AGENT_CONSENT_LIMIT"));
});

test("a turn's calls, depth, breadth and tiles are bounded, as are its starts", async (t) => {
  const { desk, root, alpha, begin, descend } = await agentDesk(t);
  const limited = refusal("AGENT_MODE_LIMIT");
  let { turn, finish } = await begin();
  await assert.rejects(begin(), limited);
  for (let call = 0; call < 64; call++) await root.call("kernel", "apps.list", {}, turn);
  await assert.rejects(root.call("kernel", "apps.list", {}, turn), limited);
  await finish();

  ({ turn, finish } = await begin());
  const open = () =>
    root.call("kernel", "workspace.open_tile", { appId: "alpha", tileId: "main" }, turn);
  await open();
  await assert.rejects(open(), { code: "AGENT_MODE_LIMIT", retryAfterMs: 2000 });
  let child = await descend(root, turn, alpha);
  for (let depth = 3; depth <= 8; depth++) child = await descend(alpha, child, alpha);
  await assert.rejects(descend(alpha, child, alpha), limited);
  for (let breadth = 2; breadth <= 4; breadth++) await descend(root, turn, alpha);
  await assert.rejects(descend(root, turn, alpha), limited);
  await finish();

  for (let start = 3; start <= 6; start++) await (await begin()).finish();
  await assert.rejects(begin(), { code: "AGENT_MODE_LIMIT", retryAfterMs: 60_000 });
  desk.tick(60_000);
  assert.ok((await begin()).turn);
});

for (const [cause, end, stillEnabled] of [
  ["Stop", ({ desk }) => desk.bus.agents.stop(), true],
  ["five minutes", ({ desk }) => desk.tick(300_000), true],
  ["a lost participant", ({ bravo }) => bravo.close(), true],
  ["turning it off", ({ desk }) => desk.bus.agents.disable(), false],
  ["a revoked token", ({ desk }) => ((desk.tokens = []), desk.bus.agents.recheck()), false],
]) {
  test(`${cause} ends the turn, and tells all who take part`, async (t) => {
    const parts = await agentDesk(t);
    const { tile, root, alpha, bravo, begin, descend } = parts;
    const { turn, result } = await begin();
    const child = await descend(root, turn, alpha);
    await descend(root, turn, bravo);
    await end(parts);
    assert.match((await result).code, /^AGENT_MODE_/);
    await settle();
    assert.deepEqual([cancels(root), cancels(alpha)], [1, 1]);
    await assert.rejects(
      alpha.call("kernel", "apps.list", {}, child),
      refusal("INVOCATION_INVALID"),
    );
    const { enabled, running } = await tile.exec("agent.mode.status");
    assert.deepEqual([enabled, running], [stillEnabled, false]);
  });
}

test("a delegation is one frame's, for one attempt within ten seconds", async (t) => {
  const { desk, root, alpha, bravo, begin } = await agentDesk(t);
  const output = { name: "out", mediaTypes: ["text/plain"], maxBytes: 9, required: true };
  const give = (_, context) => {
    context.output = [
      { name: "out", mediaType: "text/plain", byteLength: 1, data: new ArrayBuffer(1) },
    ];
    return context.turn.invocation.rootId;
  };
  alpha.expose("give", give, { annotations: { "neutron:attachments": { version: 1, output } } });
  const { turn } = await begin();
  const delegate = async () => (await root.call("kernel", "attachments.delegate", {}, turn)).token;
  async function use(frame, delegationToken) {
    const payload = { action: "tools.call", payload: { target: alpha.endpoint, name: "give" } };
    const type = "neutron:msgbus:attachment:exec";
    const { response } = await frame.request({
      type,
      version: 1,
      payload,
      attachments: [],
      delegationToken,
    });
    return response.ok ?? response.error.code;
  }
  const [good, stolen, timely, late] = [
    await delegate(),
    await delegate(),
    await delegate(),
    await delegate(),
  ];
  await assert.rejects(delegate(), refusal("ATTACHMENT_DELEGATION_BUSY"));
  assert.equal(await use(root, good), turn.invocation.id);
  for (const [frame, token] of [
    [root, good],
    [bravo, stolen],
    [root, stolen],
  ]) {
    assert.equal(await use(frame, token), "ATTACHMENT_DELEGATION_INVALID");
  }
  desk.tick(9999);
  assert.equal(await use(root, timely), turn.invocation.id);
  desk.tick(1);
  assert.equal(await use(root, late), "ATTACHMENT_DELEGATION_INVALID");
});
