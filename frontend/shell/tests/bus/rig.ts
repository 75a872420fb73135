// A bus on a scripted desktop. Its frames use no SDK: they write the wire's envelopes by hand.
import assert from "node:assert/strict";

import { createBus } from "../../src/bus/index.ts";

export const READY = { type: "neutron:msgbus:ready", version: 1 };
export const ANY = { type: "object" };
export const MiB = 2 ** 20;

const agent = { getPrincipal: async () => "owner" };
const turn = () => new Promise(setImmediate);

/** Lets messages that are already on their way arrive. */
export async function settle() {
  for (let hop = 0; hop < 20; hop++) await turn();
}

/** Gives up by the real clock, so that a broken bus fails its test rather than hangs it. */
export async function until(read) {
  const givesUpAt = process.uptime() + 120;
  while (!read()) {
    if (process.uptime() > givesUpAt) throw new Error(`Never true: ${read}`);
    await turn();
  }
  return read();
}

export function app(id, manifest = {}, info = {}) {
  return {
    id,
    name: id.toUpperCase(),
    installation: 1n,
    release: 1n,
    version: 100n,
    canister: [],
    tools: 0n,
    tools_digest: "",
    grants: [],
    frame_grants: [],
    ...info,
    manifest: { tiles: [{ id: "main", title: "Main" }], ...manifest },
  };
}

export function refusal(pattern) {
  return (error) => {
    if (pattern instanceof RegExp) assert.match(error.message, pattern);
    else assert.equal(error.code, pattern, error.message);
    return true;
  };
}

export function rig(t, apps = [app("alpha"), app("bravo")]) {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: 1_000_000 });
  const { now } = performance;
  performance.now = () => Date.now();
  const page = new EventTarget();
  Object.assign(globalThis, {
    window: page,
    document: { activeElement: null },
    location: { protocol: "https:" },
  });
  const desk = {
    apps,
    page,
    actor: {},
    person: { id: 1n, name: "Ann", role: "owner" },
    seen: [],
    shown: [],
    workspace: 1,
    prompt: undefined,
    waiting: 0,
    tick: (ms) => t.mock.timers.tick(ms),
    nextPrompt: () => until(() => desk.prompt),
    async allow(answer) {
      const prompt = await desk.nextPrompt();
      prompt.allow(answer);
      return prompt.question;
    },
    focus(frame, isActive = true) {
      document.activeElement = frame.iframe;
      navigator.userActivation.isActive = isActive;
    },
    frame: (appId, surface, origin) => new Frame(desk, appId, surface, origin),
    tile: (appId, instanceId = `i${++tiles}`) =>
      desk.frame(appId, { role: "tile", tileId: "main", instanceId, workspace: 1 }).start(),
    tray: (appId) => desk.frame(appId, { role: "tray", instanceId: "t" }).start(),
    background: (appId) => desk.frame(appId, { role: "background" }).start(),
  };
  let tiles = 0;
  const note =
    (name) =>
    (...args) =>
      void desk.seen.push([name, ...args]);
  Object.assign(navigator, {
    userActivation: { isActive: false },
    clipboard: { writeText: note("clipboard") },
  });
  desk.bus = createBus({
    kernel: { id: "rrkah-fqaaa-aaaaa-aaaaq-cai", actor: desk.actor, agent },
    person: () => desk.person,
    apps: () => desk.apps,
    activeWorkspace: () => desk.workspace,
    openTile: (...args) => (note("openTile")(...args), { instanceId: "new", opened: true }),
    setBadge: note("setBadge"),
    dismissTray: note("dismissTray"),
    showSetting: note("showSetting"),
    reviewOffer: note("reviewOffer"),
    toast: note("toast"),
    offerUndo: note("offerUndo"),
    download: note("download"),
    agentChanged: (_, state) => (desk.agent = state),
    grantsChanged: async () => note("grantsChanged")(),
    showPrompt(prompt, waiting) {
      if (prompt && prompt !== desk.prompt) desk.shown.push(prompt.question);
      Object.assign(desk, { prompt, waiting });
    },
  });
  t.after(() => {
    desk.bus.close();
    performance.now = now;
  });
  return desk;
}

class Frame {
  tools = new Map();
  /** What came by `window.postMessage`, and what came on the port that was no reply. */
  posted = [];
  inbox = [];
  hung = false;
  #backlog = [];
  #pending = new Map();
  #lastIds = {};

  constructor(desk, appId, surface, origin = "null") {
    const { role, tileId, instanceId } = surface;
    this.desk = desk;
    this.origin = origin;
    this.endpoint = {
      tile: `app:${appId}:tile:${tileId}:instance:${instanceId}`,
      tray: `app:${appId}:tray:instance:${instanceId}`,
      background: `app:${appId}:background`,
    }[role];
    const postMessage = (data, targetOrigin, [port]) => {
      this.posted.push({ data, targetOrigin });
      if (this.listening) this.#run(() => this.#onWindow(data, port));
    };
    this.iframe = Object.assign(new EventTarget(), { contentWindow: { postMessage } });
    this.registration = {
      iframe: this.iframe,
      app: desk.apps.find(({ id }) => id === appId),
      surface,
      origin,
    };
    this.register();
  }

  get connects() {
    return this.posted.filter(({ data }) => data.type === "neutron:msgbus:connect");
  }

  register() {
    this.close = this.desk.bus.register(this.registration);
  }

  /** A new document runs its script. */
  start() {
    this.port?.close();
    this.listening = true;
    this.say(READY);
    return this;
  }

  load() {
    this.iframe.dispatchEvent(new Event("load"));
  }

  say(data, from = {}) {
    const { source = this.iframe.contentWindow, origin = this.origin } = from;
    this.desk.page.dispatchEvent(Object.assign(new Event("message"), { data, source, origin }));
  }

  resume() {
    this.hung = false;
    for (const task of this.#backlog.splice(0)) task();
  }

  expose(name, handler = (args) => args, descriptor = {}) {
    this.tools.set(name, { descriptor: { name, inputSchema: ANY, ...descriptor }, handler });
    return this;
  }

  /** Resolves with the whole response envelope, and the progress envelopes before it. */
  request(envelope, transfer = []) {
    const family = envelope.type.includes("attachment") ? "attachment" : "plain";
    const id = (this.#lastIds[family] = (this.#lastIds[family] ?? 0) + 1);
    this.port.postMessage({ ...envelope, id }, transfer);
    return new Promise((resolve) => this.#pending.set(family + id, { resolve, progress: [] }));
  }

  async exec(action, payload = {}, context = undefined) {
    const request = { action, payload, ...(context && { context }) };
    const { response } = await this.request({ type: "exec", payload: request });
    if ("error" in response) throw response.error;
    return response.ok;
  }

  call(target, name, args = {}, turn = undefined) {
    const call = { target: target.endpoint ?? target, name, arguments: args };
    return this.exec("tools.call", call, turn);
  }

  list(target) {
    return this.exec("tools.list", { target: target.endpoint ?? target });
  }

  #run(task) {
    if (this.hung) this.#backlog.push(task);
    else task();
  }

  #onWindow(data, port) {
    if (data.type === "neutron:msgbus:probe") return queueMicrotask(() => this.say(READY));
    this.sessionId = data.sessionId;
    this.port = port;
    port.onmessage = (event) => this.#run(() => this.#onPort(event.data, port));
  }

  #onPort(message, port) {
    const family = message.type.includes("attachment") ? "attachment" : "plain";
    const pending = this.#pending.get(family + message.id);
    if (message.type.endsWith("progress")) return pending.progress.push(message);
    if (message.type.endsWith("response")) {
      return pending?.resolve({ response: message, progress: pending.progress });
    }
    this.inbox.push(message);
    if (message.type.endsWith("exec")) void this.#answer(message, port);
  }

  async #answer({ type, id, payload: { action, payload, context: turn }, attachments }, port) {
    const post = (kind, body, transfer = []) =>
      port.postMessage(
        { type: type.replace("exec", kind), ...(attachments && { version: 1 }), id, ...body },
        transfer,
      );
    if (action === "__neutron_msgbus_tools_list") {
      return post("response", { ok: [...this.tools.values()].map((tool) => tool.descriptor) });
    }
    if (action === "__neutron_agent_turn_cancel") return post("response", { ok: {} });
    if (action === "__neutron_agent_consent_decide") {
      return post("response", { ok: await this.decide(payload) });
    }
    const context = { caller: payload.caller, attachments, turn };
    context.progress = (value) => post("progress", { value });
    try {
      const ok = await this.tools.get(payload.name).handler(payload.arguments, context);
      const { output } = context;
      post(
        "response",
        { ok, ...(output && { attachments: output }) },
        output?.map((a) => a.data),
      );
    } catch (error) {
      post("response", { error });
    }
  }

  get calls() {
    return this.inbox.filter(({ payload }) => payload?.action === "__neutron_msgbus_tools_call");
  }

  notices(type) {
    return this.inbox.filter((message) => message.type === type);
  }
}

/** A handler that answers only when the test says so. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign(() => promise, { open: resolve });
}
