// A session with the owner's Ethereum wallet, which stays in the shell.
import { demand, exactly, isText, matching, nullable } from "../json/shape.ts";
import type { EthereumProviderConnection } from "../types/shell.ts";
import { exec } from "./port.ts";

const REQUEST_SECONDS = 300;
const CLOSE_SECONDS = 10;

const isSession = exactly({
  sessionId: matching(/^[0-9a-f]{32}$/),
  provider: exactly({ name: matching(/^.{1,80}$/u), rdns: nullable(isText) }),
});

export async function connectEthereumProvider(timeout = 30): Promise<EthereumProviderConnection> {
  const { sessionId, provider: info } = demand(
    isSession,
    await exec("ethereum_provider.begin", {}, timeout),
    "The shell's wallet session is malformed",
  );
  let isOpen = true;
  return {
    info,
    provider: {
      async request({ method, params }) {
        if (!isOpen) throw new Error("The wallet session is closed. Connect again");
        return exec(
          "ethereum_provider.request",
          { sessionId, method, ...(params && { params }) },
          REQUEST_SECONDS,
        );
      },
    },
    async close() {
      if (!isOpen) return;
      isOpen = false;
      await exec("ethereum_provider.end", { sessionId }, CLOSE_SECONDS);
    },
  };
}
