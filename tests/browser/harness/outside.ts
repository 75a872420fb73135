// Lets a test be the outside hosts that an instance's canisters call.
import { once } from "node:events";
import { createServer as createHttpServer, type RequestListener } from "node:http";
import { connect, createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { json } from "node:stream/consumers";

const HOSTS = [
  "openrouter.ai",
  "api.resend.com",
  "cloudflare-dns.com",
  "dns.google",
  "ntfy.example",
  "claude.ai",
  "shop.example",
  "id.example",
];

const socketIn = (scratch: string) => join(scratch, "outside.sock");

/** An instance outlives the tests' servers, so its hosts are mapped to a port that relays to them. */
export async function startRelay(scratch: string): Promise<{ options: string[]; stop(): void }> {
  const relay = createServer((caller) => {
    // With no server there the connection drops, which the canister sees as a failed outcall.
    pipeline(caller, connect(socketIn(scratch)), caller, () => {});
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const { port } = relay.address() as AddressInfo;
  return {
    options: HOSTS.flatMap((host) => ["--map-host", `${host}=http://127.0.0.1:${port}`]),
    stop: () => void relay.close(),
  };
}

/** Answers outcalls to `HOSTS` until it is stopped. The `host` header says which one was called. */
export async function serveOutside(
  { scratch }: { scratch: string },
  listener: RequestListener,
): Promise<() => Promise<void>> {
  const server = createHttpServer(listener);
  await once(server.listen(socketIn(scratch)), "listening");
  return async () => {
    const closed = once(server.close(), "close");
    server.closeAllConnections();
    await closed;
  };
}

/** A Resend that takes every letter, and lists the mail that a test puts in `received`. */
export async function serveResend(instance: { scratch: string }) {
  const [mails, received] = [[], []];
  const stopResend = await serveOutside(instance, async (request, response) => {
    const answer = (body: unknown) => response.end(JSON.stringify(body));
    if (request.headers.host !== "api.resend.com") return response.writeHead(503).end();
    if (request.method === "POST") return answer({ id: `mail-${mails.push(await json(request))}` });
    const [, , folder, id] = request.url.split("?")[0].split("/");
    if (id) return answer(received.find((mail) => mail.id === id));
    answer({ has_more: false, data: folder ? received : [] });
  });
  return { mails, received, stopResend };
}
