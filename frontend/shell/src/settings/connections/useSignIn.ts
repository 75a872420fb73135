// A sign-in that the owner starts in Settings. A closed popup cannot be told from one that the
// provider has cut off from its opener, so starting again is always allowed.
import { messageOf } from "neutron-ui";
import { hasCode } from "neutron-ui/errors";
import { useEffect, useRef, useState } from "react";

import { type Client, flowFor } from "../../connections/flows.ts";
import { openPopup, sendToProvider } from "../../connections/popup.ts";
import type { Connection } from "../../kernel/client.ts";
import { useBus, useKernel } from "../../state.ts";

interface SignIn {
  readonly isWaiting?: boolean;
  readonly failure?: string;
  /** The provider takes only a client that the owner has registered. */
  readonly lacksClient?: boolean;
  start(client?: Client): void;
  stop(): void;
}

export function useSignIn(connection: Connection): SignIn {
  const [kernel, { signIns }] = [useKernel(), useBus()];
  const [state, setState] = useState<Pick<SignIn, "isWaiting" | "failure" | "lacksClient">>({});
  const attempt = useRef<AbortController>(undefined);
  useEffect(() => () => attempt.current?.abort(), []);

  async function signIn(signal: AbortSignal, client?: Client): Promise<void> {
    const popup = openPopup();
    let flow;
    try {
      flow = await flowFor(kernel, connection, client);
      sendToProvider(popup, flow);
    } catch (error) {
      popup.close();
      throw error;
    }
    await signIns.wait(flow, signal);
  }

  function stop(): void {
    attempt.current?.abort();
    setState({});
  }

  function start(client?: Client): void {
    attempt.current?.abort();
    const { signal } = (attempt.current = new AbortController());
    setState({ isWaiting: true });
    signIn(signal, client).then(
      () => signal.aborted || setState({}),
      (error) =>
        signal.aborted ||
        setState({ failure: messageOf(error), lacksClient: hasCode(error, "not_connected") }),
    );
  }

  return { ...state, start, stop };
}
