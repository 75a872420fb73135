// Actions that a frame may ask of the shell but that are not tools: never listed, routed or audited.
import type { JsonValue } from "neutron-tools/protocol";
import { between } from "neutron-tools/src/json/shape.js";
import { isStateRevision, isStateTopic } from "neutron-tools/src/wire/envelopes.js";

import type { Invocation } from "./agent/invocation.ts";
import {
  acquireCredential,
  disconnect,
  listConnections,
  requestConnection,
} from "./connections.ts";
import { forbidden, invalid, undeclared } from "./errors.ts";
import type { Parts } from "./parts.ts";
import { saveFile } from "./saving.ts";
import type { Session } from "./session.ts";
import { fields } from "./shapes.ts";

const MAX_BADGE = 9999;
const MAX_CLIPBOARD_BYTES = 256 * 1024;

type Action = (
  payload: unknown,
  caller: Session,
  bus: Parts,
  invocation?: Invocation,
) => JsonValue | Promise<JsonValue>;

const publishState: Action = (payload, caller, { state }) => {
  const { topic, revision } = fields(payload, ["topic", "revision"], "A state change");
  if (!isStateTopic(topic)) throw new Error("A topic must match [a-z][a-z0-9_.-]{0,63}.");
  if (!isStateRevision(revision)) {
    throw new Error("A revision must be a string of up to 128 digits, with no leading zero.");
  }
  return { delivered: state.publish(caller.app.id, topic, revision, caller) };
};

const setTrayState: Action = (payload, { app, role }, { host }) => {
  if (!app.manifest.tray) throw undeclared("a tray");
  if (role !== "background") throw invalid("Only the app's background may set its badge.");
  const { badge } = fields(payload, ["badge"], "A tray's state");
  if (badge !== null && !between(0, MAX_BADGE)(badge)) {
    throw new Error(`A badge must be null or a whole number from 0 to ${MAX_BADGE}.`);
  }
  host.setBadge(app.id, badge || null);
  return null;
};

const dismissTray: Action = (payload, { app, role }, { host }) => {
  if (role !== "tray") throw invalid("Only the open tray may dismiss itself.");
  fields(payload, [], "The payload");
  host.dismissTray(app.id);
  return null;
};

const setUnsaved: Action = (payload, { surface }, { host }) => {
  if (surface.role !== "tile") throw invalid("Only a tile may hold unsaved work.");
  const { unsaved } = fields(payload, ["unsaved"], "The payload");
  host.setUnsaved(surface.instanceId, unsaved === true);
  return null;
};

const writeClipboard: Action = async (payload, caller, { host }) => {
  const { text } = fields(payload, ["text"], "The payload");
  if (typeof text !== "string" || !fitsUtf8(text, MAX_CLIPBOARD_BYTES)) {
    throw new Error("The clipboard takes text of at most 256 KiB.");
  }
  await caller.requireGesture("Copy", "tile");
  await navigator.clipboard.writeText(text);
  host.toast(`${caller.app.name} copied text to your clipboard.`);
  return null;
};

function fitsUtf8(text: string, bytes: number): boolean {
  return text.length <= bytes && new TextEncoder().encode(text).length <= bytes;
}

function wallet(step: "begin" | "request" | "end"): Action {
  return async (payload, caller) => {
    if (!caller.app.manifest.capabilities?.ethereum_provider) throw undeclared("ethereum_provider");
    if (step === "begin") {
      fields(payload, [], "The payload");
      await caller.requireGesture("Connect to a wallet", "tile");
    }
    const wallets = await import("./ethereum/wallets.ts");
    caller.recheck();
    return wallets[step](caller, payload);
  };
}

const requestAgentMode: Action = (payload, caller, { agents }) =>
  agents.request(caller, fields(payload, ["entrypoint"], "The payload").entrypoint);

const disableAgentMode: Action = async (_, caller, { agents }) => {
  if (agents.status(caller).enabled) await agents.disable();
  return agents.status(caller);
};

function outsideTurns(action: Action): Action {
  return (payload, caller, bus) => {
    if (!bus.agents.isInTurn(caller.app.id)) return action(payload, caller, bus);
    throw forbidden("An app in an agent's turn may not do this.");
  };
}

export const PRIVATE_ACTIONS: ReadonlyMap<string, Action> = new Map(
  Object.entries<Action>({
    "app.state.publish": publishState,
    "tray.set_state": setTrayState,
    "tray.dismiss": dismissTray,
    "tile.set_unsaved": setUnsaved,
    "clipboard.write_text": outsideTurns(writeClipboard),
    "files.save": outsideTurns(saveFile),
    "ethereum_provider.begin": outsideTurns(wallet("begin")),
    "ethereum_provider.request": outsideTurns(wallet("request")),
    "ethereum_provider.end": wallet("end"),
    "agent.mode.request": outsideTurns(requestAgentMode),
    "agent.mode.status": (_, caller, { agents }) => agents.status(caller),
    "agent.mode.disable": disableAgentMode,
    "connections.request": requestConnection,
    "connections.list": listConnections,
    "connections.acquire": acquireCredential,
    "connections.disconnect": disconnect,
  }),
);
