// Which Neutron this page belongs to, and on which network.
import { canisterIdFromUrl } from "neutron-tools/src/runtime.js";

export const isLocal = (): boolean => location.hostname.endsWith(".localhost");

/**
 * Where a custom domain leads on to. The platform gives such a domain no subdomains, and each app's
 * frames need one, beside the shell. Undefined if the page is there already.
 */
export function ownAddress(): Promise<string> | undefined {
  if (canisterIdFromUrl(location.origin)) return undefined;
  const read = async <T>(path: string): Promise<T> => (await fetch(path)).json() as Promise<T>;
  return Promise.all([
    read<{ id: string }>("/pkg/id.json"),
    read<{ gateways: [string] }>("/system/gateways.json"),
  ]).then(([{ id }, { gateways }]) => `${gateways[0].replace("//", `//${id}.`)}/${location.hash}`);
}

export function kernelId(): string {
  // The origin alone: a link's `?canisterId=` must not point the owner's key at another canister.
  const id = canisterIdFromUrl(location.origin);
  if (!id)
    throw new Error("This address names no canister. Open the link that `neutron pair` prints.");
  return id;
}
