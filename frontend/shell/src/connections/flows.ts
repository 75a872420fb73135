// Flows that the kernel has begun. A new one would cancel the one before it, and a background asks
// again in every tab and after every reload, so the browser's tabs share one while it is fresh.
import {
  answer,
  type Connection,
  type FlowRequest,
  type Kernel,
  optional,
} from "../kernel/client.ts";
import { SAVED_FLOW } from "./channel.ts";

const BEGUN = "neutron:connections:begun-flows:v1";
/** Time enough to answer the prompt and sign in. */
const FRESH_MS = 3 * 60_000;

export interface Flow {
  readonly id: string;
  /** Names the owner, the installation and the account. */
  readonly subject: string;
  readonly url: string;
  readonly expiresAt: number;
}

/** An OAuth client that the owner has registered at the provider. */
export type Client = NonNullable<FlowRequest["client"][0]>;

export async function flowFor(
  kernel: Kernel,
  connection: Connection,
  client?: Client,
): Promise<Flow> {
  const { app, installation, provider, account, since_ms } = connection;
  const principal = await kernel.agent.getPrincipal();
  const subject = [principal, app, installation, provider.id, ...account, ...since_ms].join(" ");
  return navigator.locks.request(`${BEGUN} ${subject}`, async () => {
    const shared = freshFlows().find((flow) => flow.subject === subject);
    if (shared && !client) return shared;
    if (shared) forgetFlow(shared.id);
    const begun = await answer(
      kernel.actor.connection_begin({
        app,
        provider: provider.id,
        account,
        callback_base: callbackUrl(),
        client: optional(client),
      }),
    );
    const url = checkedUrl(begun.authorization_url, connection);
    const flow = { id: begun.flow_id, subject, url, expiresAt: Number(begun.expires_at_ms) };
    localStorage.setItem(BEGUN, JSON.stringify([...freshFlows(), flow]));
    return flow;
  });
}

export function callbackUrl(): string {
  return `${location.origin}/connections/callback.html`;
}

export function forgetFlow(id: string): void {
  if (localStorage.getItem(SAVED_FLOW) === id) localStorage.removeItem(SAVED_FLOW);
  localStorage.setItem(BEGUN, JSON.stringify(freshFlows().filter((flow) => flow.id !== id)));
}

function freshFlows(): Flow[] {
  const flows = JSON.parse(localStorage.getItem(BEGUN) ?? "[]") as Flow[];
  return flows.filter(({ expiresAt }) => expiresAt - Date.now() > FRESH_MS);
}

function checkedUrl(text: string, { provider, origin }: Connection): string {
  const url = URL.parse(text);
  // A server that the owner named says for itself where its users sign in.
  const expected = provider.authorization_origin[0] ?? (origin.length > 0 && url?.origin);
  const isProviders = url?.protocol === "https:" && url.origin === expected;
  if (isProviders && !url.username && !url.password) return url.href;
  throw new Error(`The address for signing in is not that of ${provider.name}.`);
}
