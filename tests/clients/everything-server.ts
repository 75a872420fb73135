// The reference server, which takes no host or free port by itself. This prints the port.
import { Server } from "node:net";

const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(this.address().port));
};
await import("../harnesses/node_modules/@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
