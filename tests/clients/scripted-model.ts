// A model on loopback that makes the tool calls it is given, one each turn, and then stops.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export async function scriptedModel(provider, calls) {
  /** What the harness answered to each call. */
  const results = [];
  /** The other hosts that the harness asked for, with this as its proxy. None is reached. */
  const strays = [];
  /** The first request that offered tools, as text. */
  let opening = "";

  const server = createServer(async (request, response) => {
    if (!request.url.startsWith("/")) strays.push(request.url);
    if (!provider.path.test(request.url)) return response.writeHead(404).end();
    const asked = await json(request);
    const isMain = asked.tools?.length > 0;
    if (isMain) opening ||= JSON.stringify(asked);
    for (const [turn, result] of provider.results(asked)) results[turn] = result;
    const turn = results.length;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of provider.events(asked, turn, isMain ? calls[turn] : undefined)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  server.on("connect", (request, socket) => {
    strays.push(request.url);
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    proxy: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" },
    results,
    strays,
    opening: () => opening,
    close: () => server.close().closeAllConnections(),
  };
}
