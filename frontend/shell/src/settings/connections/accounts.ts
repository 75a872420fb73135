// The apps' accounts at providers, read afresh whenever one may have changed.
import { useEffect } from "react";
import useSWR, { type SWRResponse } from "swr";

import { CHANNEL, type Message } from "../../connections/channel.ts";
import { answer, type Connection } from "../../kernel/client.ts";
import { useApps, useKernel } from "../../state.ts";

export function useConnections(): SWRResponse<Connection[], unknown> {
  const { actor } = useKernel();
  const releases = useApps().map(({ id, release }) => `${id} ${release}`);
  const read = useSWR<Connection[], unknown>(
    ["connections", ...releases],
    () => answer(actor.connection_list()),
    { keepPreviousData: true, dedupingInterval: 0 },
  );
  const { mutate } = read;
  // A sign-in may have begun in an app, in another tab, or before a reload.
  useEffect(() => {
    const channel = new BroadcastChannel(CHANNEL);
    channel.onmessage = ({ data }: MessageEvent<Message>) => {
      if (data.type === "neutron:connection:result") void mutate();
    };
    return () => channel.close();
  }, [mutate]);
  return read;
}

export function nameOf({ provider, account: [account], origin }: Connection): string {
  if (account === undefined) return provider.name;
  return origin.length > 0 ? account : `${provider.name} (${account})`;
}

/** Whether an owner gives each account a URL. */
export function isByUrl({ provider }: Connection): boolean {
  return provider.origins.length === 0;
}

/** Where a key goes, and who else can read it. */
export function exposure(origins: readonly string[], { uses }: Connection): string {
  const app = uses.includes("connections")
    ? "The app is given it, in an owner's browser."
    : `It goes only to ${origins.join(" and ")}, and neither the app nor an agent sees it.`;
  return `${app} Those who run this Neutron's nodes can read it, as can its controllers.`;
}
