// The agent's tools. Only its own tiles can see them.
import {
  exposeTool,
  type JsonObject,
  listConnections,
  type MsgBusToolHandler,
  publishAppStateChange,
  requestConnection,
} from "neutron-tools/app";

import { type Status, TOPIC } from "../transcript.ts";
import { shownEntries, takeTurn } from "./conversation.ts";
import { clearTurns, isAllStored, putSetting, setting } from "./storage.ts";

const PROVIDER = "openrouter";
const DEFAULT_MODEL = "openrouter/auto";
const MESSAGE = { type: "string", maxLength: 50_000 };

let turn: AbortController | undefined;
let revision = Date.now();

const model = async (): Promise<string> => (await setting("model")) ?? DEFAULT_MODEL;
const announce = (): void => void publishAppStateChange(TOPIC, ++revision).catch(console.warn);

function expose(name: string, fields: JsonObject, handler: MsgBusToolHandler, marks = {}): void {
  const inputSchema = { type: "object", properties: fields, required: Object.keys(fields) };
  const annotations = {
    "neutron:visibility": "same_app",
    "neutron:audit": "metadata_only",
    ...marks,
  };
  exposeTool(name, { inputSchema, annotations }, handler);
}

expose("status", {}, async (): Promise<Status> => ({
  connected: (await listConnections(PROVIDER)).length > 0,
  model: await model(),
  draft: (await setting("draft")) ?? "",
  entries: await shownEntries(),
  running: turn !== undefined,
  isStored: isAllStored(),
}));

expose("connect", {}, () => requestConnection({ provider: PROVIDER }));

expose("set_model", { model: { type: "string", minLength: 1, maxLength: 200 } }, async (args) => {
  await putSetting("model", String(args.model));
  announce();
  return null;
});

expose("set_draft", { text: MESSAGE }, async ({ text }) => {
  await putSetting("draft", String(text));
  return null;
});

expose("clear", {}, async () => {
  if (turn) throw new Error("The agent is still working. Stop it first.");
  await clearTurns();
  announce();
  return null;
});

expose(
  "stop",
  {},
  () => {
    turn?.abort();
    return null;
  },
  { "neutron:control": "cancel" },
);

expose("chat", { text: { ...MESSAGE, minLength: 1 } }, async (args, context) => {
  if (!context.signal) throw new Error("Agent Mode is off. Turn it on, and send again.");
  const stop = (turn = new AbortController());
  const signal = AbortSignal.any([context.signal, stop.signal]);
  try {
    await takeTurn(String(args.text), await model(), { ...context, signal });
    return null;
  } finally {
    if (turn === stop) turn = undefined;
    announce();
  }
});
