// A desk with an agent and two other apps.
import assert from "node:assert/strict";

import { app, gate, rig } from "./rig.ts";

const AGENT = app("agent", {
  background: {},
  capabilities: {
    agent_entrypoints: { entrypoints: ["chat"] },
    backend_calls: { description: "", reservation_scopes: ["method"] },
  },
});
const OTHERS = [app("alpha", { tray: {} }), app("bravo", {}, { tools: 1n })];

export async function agentDesk(t, { enable = true } = {}) {
  const desk = rig(t, [AGENT, ...OTHERS]);
  desk.tokens = [];
  const stored = new Map();
  globalThis.localStorage = {
    getItem: (key) => stored.get(key),
    setItem: (key, value) => stored.set(key, value),
    removeItem: (key) => stored.delete(key),
  };
  Object.assign(desk.actor, {
    token_list: async () => ({ Ok: desk.tokens }),
    token_revoke: async () => ({ Ok: (desk.tokens = []) }),
    async token_mint(request) {
      desk.tokens.push({ ...request, id: BigInt(Date.now()) });
      return { Ok: { token: desk.tokens.at(-1), bearer: ["nck_secret"] } };
    },
  });
  const [tile, root] = [desk.tile("agent"), desk.background("agent")];
  const [alpha, bravo] = [desk.tile("alpha").expose("echo"), desk.tile("bravo").expose("echo")];
  desk.focus(tile);
  /** Starts a turn, whose root returns when `finish` is called. */
  async function begin() {
    const [finish, started] = [gate(), Promise.withResolvers()];
    root.expose("chat", (_, { turn }) => (started.resolve(turn), finish()));
    const result = tile.call(root, "chat").catch((error) => error);
    const turn = await Promise.race([started.promise, result.then((it) => Promise.reject(it))]);
    return { turn, result, finish: () => (finish.open("done"), result) };
  }
  /** The invocation of a handler in `frame`, which never returns. */
  async function descend(from, turn, frame) {
    const { promise, resolve } = Promise.withResolvers();
    frame.expose("stay", (_, context) => (resolve(context.turn), gate()()));
    const failure = from
      .call(frame, "stay", {}, turn)
      .then(assert.fail, (error) => Promise.reject(error));
    failure.catch(() => {});
    return Promise.race([promise, failure]);
  }
  if (enable) {
    const asked = tile.exec("agent.mode.request", { entrypoint: "chat" });
    await desk.allow(true);
    await asked;
    desk.shown.length = 0;
  }
  return { desk, tile, root, alpha, bravo, begin, descend };
}
