// The private actions by which a background obtains, reads and gives up a provider's key.
import type { ConnectionSummary, JsonValue } from "neutron-tools/protocol";
import { hasCode } from "neutron-ui/errors";

import { frameOf, whileCurrent } from "../canisters/frame.ts";
import { flowFor } from "../connections/flows.ts";
import { openPopup, sendToProvider } from "../connections/popup.ts";
import { answer, type Connection, nanoseconds } from "../kernel/client.ts";
import type { Invocation } from "./agent/invocation.ts";
import { invalid, undeclared } from "./errors.ts";
import { inFlightLimit } from "./in-flight.ts";
import type { Parts } from "./parts.ts";
import type { Session } from "./session.ts";
import { fields, matches } from "./shapes.ts";

const PROVIDER = /^[a-z][a-z0-9_]{1,31}$/;
const MAX_IN_FLIGHT = 8;

type Action = (
  provider: unknown,
  caller: Session,
  bus: Parts,
  invocation?: Invocation,
) => Promise<JsonValue>;

const limited = inFlightLimit(MAX_IN_FLIGHT);

function forBackground(action: Action): Action {
  return async (payload, caller, bus, invocation) => {
    if (!caller.app.manifest.capabilities?.connections) throw undeclared("connections");
    if (caller.role !== "background") throw invalid("Only a background may use connections.");
    const { provider } = fields(payload, ["provider"], "The payload");
    return limited(() => action(provider, caller, bus, invocation), caller);
  };
}

export const requestConnection = forBackground(async (given, caller, bus, invocation) => {
  const { provider, scopes = [] } = declaration(given, caller);
  const connection = await find(provider, caller, bus);
  if (hasKey(connection)) return summary(connection);
  invocation?.requireMayAsk("connect");
  return summary(await signIn(connection, scopes, caller, bus));
});

export const listConnections = forBackground(async (given, caller, bus) => {
  const only = given === undefined ? undefined : declaration(given, caller).provider;
  return (await declared(caller, bus))
    .filter((connection) => hasKey(connection) && (!only || connection.provider.id === only))
    .map(summary);
});

export const acquireCredential = forBackground(async (given, caller, { host }) => {
  const { provider } = declaration(given, caller);
  const pending = host.kernel.actor.connection_acquire(frameOf(caller, false), provider);
  return { provider, credential: await whileConnected(provider, caller, answer(pending)) };
});

export const disconnect = forBackground(async (given, caller, bus, invocation) => {
  const connection = await find(declaration(given, caller).provider, caller, bus);
  const { app, provider } = connection;
  if (!hasKey(connection)) throw notConnected(provider.id);
  await (invocation ?? caller).ask({ kind: "disconnect", connection });
  const removing = bus.host.kernel.actor.connection_remove(app, provider.id, []);
  return summary(await whileConnected(provider.id, caller, answer(removing)));
});

async function signIn(
  connection: Connection,
  scopes: readonly string[],
  caller: Session,
  bus: Parts,
): Promise<Connection> {
  const { app, provider } = connection;
  const { kernel } = bus.host;
  caller.requireMayAsk("connect");
  if (provider.authorization_origin.length === 0) {
    throw new Error(`${provider.name} has no sign-in. Paste a key under Connections in Settings.`);
  }
  const flow = await whileCurrent(caller, flowFor(kernel, connection));

  const over = new AbortController();
  let wasLiveAtExchange = false;
  const stored = bus.signIns.wait(flow, over.signal, () => (wasLiveAtExchange = caller.isLive()));
  const open = (): void => sendToProvider(openPopup(), flow);
  const asked = caller.ask({ kind: "connect", connection, scopes, open }, over.signal);
  // A popup from before a reload, or from another tab, may finish while the prompt is still open.
  const made = await Promise.race([stored, asked.then(() => stored)]).finally(() => over.abort());

  if (wasLiveAtExchange && !caller.isLive())
    await kernel.actor.connection_remove(app, provider.id, []);
  caller.recheck();
  return made ?? find(provider.id, caller, bus);
}

function declaration(
  given: unknown,
  { app }: Session,
): { provider: string; scopes?: readonly string[] } {
  if (!matches(given, PROVIDER)) throw new Error("A provider must match [a-z][a-z0-9_]{1,31}.");
  const found = app.manifest.capabilities?.connections?.providers.find(
    ({ provider }) => provider === given,
  );
  if (!found) throw undeclared(`a connection to ${given}`);
  return found;
}

async function declared(caller: Session, { host }: Parts): Promise<Connection[]> {
  const all = await whileCurrent(caller, answer(host.kernel.actor.connection_list()));
  return all.filter(
    ({ app, installation, account, uses }) =>
      account.length === 0 &&
      app === caller.app.id &&
      installation === caller.app.installation &&
      uses.includes("connections"),
  );
}

async function find(provider: string, caller: Session, bus: Parts): Promise<Connection> {
  const found = (await declared(caller, bus)).find((it) => it.provider.id === provider);
  // The kernel has a newer release than the shell has heard of.
  if (!found) throw undeclared(`a connection to ${provider}`);
  return found;
}

function hasKey({ key_at_ms }: Connection): boolean {
  return key_at_ms.length > 0;
}

function summary({ app, installation, provider, key_at_ms }: Connection): ConnectionSummary {
  const [storedAt] = key_at_ms;
  if (storedAt === undefined) throw notConnected(provider.id);
  return {
    appId: app,
    installationUid: String(installation),
    provider: provider.id,
    createdAt: nanoseconds(storedAt),
  };
}

/** On the bus, a missing connection is an error without a code. */
async function whileConnected<T>(provider: string, caller: Session, reply: Promise<T>): Promise<T> {
  try {
    return await whileCurrent(caller, reply);
  } catch (error) {
    throw hasCode(error, "not_connected") ? notConnected(provider) : error;
  }
}

function notConnected(provider: string): Error {
  return new Error(`This app is not connected to ${provider}. Call requestConnection first.`);
}
